"""``pgdsl fit weights``"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import click

from pgdsl.cli.options import OUTPUT_FILE, jobs_option, load_model, options_of, scheduler_option
from pgdsl.cli.output.destinations import write_result
from pgdsl.cli.output.messages import progress, show_note
from pgdsl.fitting.weights.options import SHARE, FitOptions

if TYPE_CHECKING:
    from pgdsl.fitting.weights.checkpoint import Pass


@click.command("weights")
@click.argument("grammar")
@click.argument("text", default="-", type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE.pg",
    type=OUTPUT_FILE,
    help="The module of weights to write.",
)
@click.option("--held-out", metavar="FILE|10%", help="Keep the weights that predict this best.")
@options_of(FitOptions, "options")
@click.option("--tokenized", is_flag=True, help="Split at spaces only; a line is a sentence.")
@click.option("--relations", metavar="NAME|FILE", help="For parsed text: its table of relations.")
@click.option(
    "--order",
    metavar="FILE.pg",
    type=OUTPUT_FILE,
    help="For parsed text: also write the order of arguments that it shows.",
)
@click.option(
    "--defaults",
    is_flag=True,
    help="For parsed text: let the weights give way to any that a grammar writes.",
)
@jobs_option
@scheduler_option
def command(
    grammar: str,
    text: Path,
    output: Path,
    held_out: str | None,
    tokenized: bool,
    relations: str | None,
    order: Path | None,
    defaults: bool,
    options: FitOptions,
) -> None:
    """Re-estimate GRAMMAR's weights from the sentences in TEXT, plain or in a table.

    If it is interrupted, the same command goes on from the last whole pass. If TEXT is a
    CoNLL-U file or a folder of them, the weights of a grammar with frames are counted in it.
    """
    model = load_model(grammar)
    if not re.search(r"\.pg(\.gz|\.xz)?$", output.name):
        raise click.UsageError(f"{output} does not end in .pg")
    if text.is_dir() or ".conll" in text.name.lower():
        if held_out or tokenized:
            raise click.UsageError("--held-out and --tokenized are for plain text.")
        with progress("sentences") as advance:
            counted = model.count_weights(
                text,
                relations=relations,
                defaults=defaults,
                advance=advance,
                **attrs.asdict(options),
            )
        counted.save(output)
        if order and counted.order:
            counted.order.save(order)
        show_note(*counted.notes, f'wrote {output}; a grammar takes it with: use "{output}"')
        return
    if relations or order or defaults:
        raise click.UsageError("--relations, --order and --defaults are for parsed text (.conllu).")
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    if checkpoint.exists():
        show_note(f"going on from {checkpoint}")

    def show_pass(done: "Pass") -> None:
        held = "" if done.held_out_bits is None else f", held out {done.held_out_bits:.4f}"
        show_note(f"iteration {done.iteration}: {done.training_bits:.4f} bits a token{held}")

    try:
        with progress("sentences") as advance:
            fit = model.fit_weights(
                text,
                held_out=Path(held_out) if held_out and not SHARE.fullmatch(held_out) else held_out,
                checkpoint=checkpoint,
                on_pass=show_pass,
                advance=advance,
                tokenized=tokenized,
                **attrs.asdict(options),
            )
    except KeyboardInterrupt:
        if checkpoint.exists():
            show_note(f"interrupted: the same command goes on from {checkpoint}")
        raise
    fit.save(output)
    checkpoint.unlink(missing_ok=True)
    write_result(fit.history, None)
    show_note("\n".join([*fit.notes, f'wrote {output}; a grammar takes it with: use "{output}"']))
