"""``pgdsl export``"""

from pathlib import Path

import click

from pgdsl.cli.options import OUTPUT_FILE, load_model
from pgdsl.cli.output.destinations import write_lines


@click.command("export")
@click.argument("grammar")
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    metavar="FILE",
    help="Write to this .pg or .pcfg file.",
)
@click.option(
    "--format",
    "notation",
    type=click.Choice(["pg", "pcfg"]),
    help="pgdsl's notation or NLTK's [by the file's name, else pg].",
)
def command(grammar: str, output: Path | None, notation: str | None) -> None:
    """Write the weighted rules that GRAMMAR compiles to."""
    text = load_model(grammar).export(output, notation=notation)
    if output is None:
        write_lines([text.removesuffix("\n")])
