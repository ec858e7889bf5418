"""``pgdsl draw``: automata, frames, mobiles, slot tables and parse trees."""

import shutil
import sys
from pathlib import Path

import click

from pgdsl.cli.options import OUTPUT_FILE, load_model
from pgdsl.cli.output.destinations import write_lines
from pgdsl.model import DRAWINGS


@click.command()
@click.argument("grammar")
@click.argument("kind", type=click.Choice(DRAWINGS), metavar="KIND")
@click.argument("subject", required=False)
@click.option("--sentence", help="For slots: this order of the mobile, not the most probable.")
@click.option("--arrival", metavar="NAMES", help="For slots: the order of arrival, as in generate.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "svg", "dot"]),
    help="What to print, where there is no -o.  [default: text]",
)
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    help="Write the drawing to this .svg, .dot or .txt file.",
)
def command(
    grammar: str,
    kind: str,
    subject: str | None,
    sentence: str | None,
    arrival: str | None,
    form: str | None,
    output: Path | None,
) -> None:
    """Draw an automaton, a frame, a mobile, a slot table or a parse tree.

    \b
    pgdsl draw german automaton [CATEGORY]
    pgdsl draw german frame FRAME-OR-LEMMA
    pgdsl draw german mobile MOBILE
    pgdsl draw german slots MOBILE
    pgdsl draw coordination tree SENTENCE
    """
    from pgdsl.drawing.base import FORMATS, TEXT_WIDTH

    if subject is None and kind != "automaton":
        raise click.UsageError(f"say which {'sentence' if kind == 'tree' else 'one'} to draw.")
    if kind != "slots" and (sentence or arrival):
        raise click.UsageError("--sentence and --arrival go with slots.")
    if output and FORMATS.get(output.suffix.lower()) not in ([form] if form else FORMATS.values()):
        endings = [ending for ending, name in FORMATS.items() if form in (None, name)]
        raise click.UsageError(f"{output} must end in {' or '.join(endings)}.")

    model = load_model(grammar)
    if kind == "slots":
        drawing = model.draw_slots(subject or "", sentence, arrival=arrival)
    else:
        drawing = model.draw(kind, subject or "")
    if output:
        drawing.save(output)
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else TEXT_WIDTH
        write_lines([drawing.render(form or "text", width)])
