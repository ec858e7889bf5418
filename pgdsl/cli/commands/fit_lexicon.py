"""``pgdsl fit lexicon``"""

from pathlib import Path

import click

from pgdsl.cli.options import OUTPUT_FILE, load_model
from pgdsl.cli.output.messages import progress, show_note


@click.command("lexicon")
@click.argument("grammar")
@click.argument("parsed", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE.pg",
    type=OUTPUT_FILE,
    help="The module to write.",
)
@click.option(
    "--at-least",
    type=click.IntRange(min=1),
    default=2,
    metavar="N",
    help="Leave out the lemmas with a lower count [2].",
)
@click.option(
    "--parts",
    metavar="NAME|FILE",
    help="Principal parts that hold whatever the text shows: german, dutch, english or a table.",
)
@click.option(
    "--frequencies",
    metavar="LANGUAGE",
    default="none",
    help="Keep a rare word only if wordfreq's list for this code, such as de, has it [none].",
)
@click.option("--relations", metavar="NAME|FILE", help="The table of relations [the best fit].")
def command(
    grammar: str,
    parsed: tuple[Path, ...],
    output: Path,
    at_least: int,
    parts: str | None,
    frequencies: str,
    relations: str | None,
) -> None:
    """Write word lines for GRAMMAR's frames, from the CoNLL-U files at or under PARSED."""
    model = load_model(grammar)
    with progress("sentences") as advance:
        fit = model.fit_lexicon(
            parsed,
            at_least=at_least,
            parts=parts,
            frequencies=frequencies,
            relations=relations,
            advance=advance,
        )
    fit.save(output)
    show_note(*fit.notes, f'wrote {output}; a grammar takes it with: use "{output}"')
