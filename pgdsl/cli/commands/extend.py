"""``pgdsl extend``: more words for a grammar, from a list or from text."""

from pathlib import Path
from typing import Any

import click

from pgdsl.cli.commands.induce import check_grammar_name
from pgdsl.cli.options import OUTPUT_FILE, load_model
from pgdsl.cli.output.messages import show_note


@click.command("extend")
@click.argument("grammar")
@click.option(
    "--words",
    type=click.Path(path_type=Path),
    help="A word a line, with a count and a tag if you like; or a table with those columns.",
)
@click.option(
    "--text",
    type=click.Path(path_type=Path, allow_dash=True),
    help="Plain text, or a table of stimuli, as run reads them.",
)
@click.option(
    "--at-least",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Leave out the words with a lower count [1].",
)
@click.option("--tokenized", is_flag=True, help="Split at spaces only.")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE.pg",
    type=OUTPUT_FILE,
    help="The grammar to write; .pg.gz and .pg.xz are compressed.",
)
def command(
    grammar: str, words: Path | None, text: Path | None, output: Path, **options: Any
) -> None:
    """Write GRAMMAR with the words of a list or a text added to its lexicon."""
    if not (words or text):
        raise click.UsageError("give --words, --text or both.")
    model = load_model(grammar)
    check_grammar_name(output)
    extension = model.extend(words=words or (), text=text, **options)
    extension.save(output)
    show_note("\n".join(extension.notes))
