"""``pgdsl readings``: the probability of each function of a word's phrase."""

from pathlib import Path

import click

from pgdsl.cli.options import OUTPUT_FILE, load_model, options_of
from pgdsl.cli.output.destinations import output_option, write_result
from pgdsl.cli.output.messages import show_note
from pgdsl.scoring.readings.options import ReadingOptions, word_or_position
from pgdsl.scoring.stimuli.sources import file_source
from pgdsl.scoring.stimuli.values import Layout


@click.command()
@click.argument("grammar")
@click.argument("source", metavar="[INPUT]", default="-")
@click.option("-w", "--word", help="The word in question, or its position counted from 1.")
@options_of(ReadingOptions, "options")
@options_of(Layout, "layout")
@click.option("--plot", type=OUTPUT_FILE, help="Save a plot as .png, .svg or .pdf.")
@output_option
def command(
    grammar: str,
    source: str,
    word: str | None,
    options: ReadingOptions,
    plot: Path | None,
    output: Path | None,
    layout: Layout,
) -> None:
    """Follow what function a word's phrase has, as each later word is read.

    INPUT is text or stimuli, as for run. Name the word with --word, or a table's column with
    --critical.
    """
    from pgdsl.scoring.readings.table import follow_readings

    text, chosen = file_source(source, layout), word_or_position(word) if word else None
    readings = follow_readings(load_model(grammar).engine, text, chosen, options)
    if plot:
        readings.plot(plot)
    write_result(readings, output)
    show_note(*readings.notes)
