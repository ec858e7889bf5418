"""``pgdsl fit reading-times``."""

import sys
from pathlib import Path
from typing import Any

import click

import pgdsl
from pgdsl.cli.options import OUTPUT_FILE
from pgdsl.cli.output.destinations import (
    check_extension,
    output_option,
    write_frame,
    write_result,
)
from pgdsl.cli.output.messages import show_note

TABLES = ("gains", "comparisons")


@click.command("reading-times")
@click.argument("words")
@click.argument("times")
@click.option(
    "--predictor",
    "predictors",
    metavar="COLUMN",
    multiple=True,
    help="A column to test, from either table; repeat for more.  [default: surprisal]",
)
@click.option(
    "--subwords",
    metavar="NAME=FILE",
    multiple=True,
    help="Also test a neural model's tokens, summed into words.",
)
@click.option(
    "--control",
    "controls",
    metavar="COLUMN",
    multiple=True,
    help="Add this column to the baseline.",
)
@click.option(
    "--scramble",
    metavar="[PREDICTOR=]MODEL",
    multiple=True,
    help="As a control, let the predictor's model score the sentences scrambled.",
)
@click.option(
    "--negative",
    metavar="COLUMN",
    multiple=True,
    help="A predictor or response that should fall with difficulty, such as an N400.",
)
@click.option("--frequency", metavar="COLUMN", help="A column of word frequencies, on any scale.")
@click.option("--log-frequency", metavar="COLUMN", help="A column of log or Zipf frequencies.")
@click.option(
    "--frequency-list",
    metavar="SOURCE",
    help="A table of words and counts, or wordfreq:LANGUAGE.  [default: a bundled lexicon]",
)
@click.option(
    "--frequency-columns",
    metavar="WORD COUNT",
    nargs=2,
    help="That table's two columns: names or, with no header, numbers.",
)
@click.option(
    "--time",
    "--response",
    metavar="COLUMN",
    multiple=True,
    help="The reading times or another response; repeat for more.  [default: RT]",
)
@click.option(
    "--values",
    type=click.Choice(["durations", "any"]),
    help="Whether 0 is a skipped word, or a value like any other.  [default: as the data show]",
)
@click.option("--log-times", is_flag=True, help="Regress the logarithm of the times.")
@click.option(
    "--on",
    metavar="COLUMN[=THEIRS]",
    multiple=True,
    help="A key of the join; the last is the word's position.",
)
@click.option("--subject", metavar="COLUMN", help="The participant, in TIMES.")
@click.option("--word", metavar="COLUMN", help="The words, in TIMES, which check the join.")
@click.option("--shift", default=0, help="Add this to the positions in TIMES.")
@click.option("--drop-mismatches", is_flag=True, help="Leave out times whose word differs.")
@click.option("--drop-unknown", is_flag=True, help="Leave out words that the grammar lacks.")
@click.option("--drop-final", is_flag=True, help="Leave out the last word of each sentence.")
@click.option(
    "--baseline",
    type=click.Choice(["curves", "linear"]),
    default="curves",
    show_default=True,
    help="linear has only straight lines for length and frequency, and flatters predictors.",
)
@click.option("--lags", default=2, show_default=True, help="Earlier words that spill over.")
@click.option("--folds", default=10, show_default=True, help="Folds of cross-validation.")
@click.option(
    "--fold-by",
    type=click.Choice(["passage", "word"]),
    default="passage",
    show_default=True,
    help="What stays together in a fold, and counts as one observation for the errors.",
)
@click.option("--seed", default=0, show_default=True, help="Seeds the folds and the scrambling.")
@click.option(
    "--show",
    type=click.Choice(TABLES),
    help="The table to write.  [default: gains; on a terminal, both]",
)
@click.option(
    "--export",
    type=OUTPUT_FILE,
    callback=check_extension,
    help="Write the joined table, with lags, for lmer.",
)
@click.option("--plot", type=OUTPUT_FILE, help="Plot the gains to this .png, .svg or .pdf file.")
@output_option
def command(
    show: str | None, export: Path | None, plot: Path | None, output: Path | None, **options: Any
) -> None:
    """Measure how well surprisal predicts reading times.

    WORDS has a row for each word, as `pgdsl run` writes. TIMES has a row for each word, or for each
    word and participant. The result is each predictor's gain in held-out log-likelihood over
    length, frequency, punctuation and position, in nats a word.
    """
    for name in ("on", "subwords"):
        options[name] = {pair.split("=")[0]: pair.split("=", 1)[-1] for pair in options[name]}
    pairs = (each.rpartition("=") for each in options["scramble"])
    options["scramble"] = {name or "surprisal": model for name, _, model in pairs}
    fit = pgdsl.fit_reading_times(**options)
    for note in fit.notes:
        show_note(note)
    if export:
        write_frame(fit.joined(), export)
    if plot:
        fit.plot(plot)
    shows_all = not show and not output and sys.stdout.isatty()
    for name in TABLES if shows_all else (show or "gains",):
        write_result(getattr(fit, name), output)
