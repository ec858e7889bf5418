"""``pgdsl analyse``."""

import sys
from pathlib import Path
from typing import Any

import click

import pgdsl
from pgdsl.cli.options import OUTPUT_FILE
from pgdsl.cli.output.destinations import output_option, write_result
from pgdsl.cli.output.messages import show_note

TABLES = ("means", "anova", "contrasts", "items", "human")
PLOTS = ("profile", "interaction", "items", "beam")


def _with_levels(specifications: tuple[str, ...]) -> dict[str, list[str]]:
    """Read each ``COLUMN`` or ``COLUMN=LEVEL,LEVEL``."""
    columns: dict[str, list[str]] = {}
    for specification in specifications:
        name, _, levels = specification.partition("=")
        columns.setdefault(name.strip(), []).extend(filter(None, map(str.strip, levels.split(","))))
    return columns


@click.command("analyse")
@click.argument("table", default="-")
@click.option(
    "-f",
    "--factor",
    "factors",
    metavar="COLUMN[=LEVELS]",
    multiple=True,
    default=["condition"],
    show_default=True,
    help="A factor, and perhaps its levels in order. Contrasts are of the first factor.",
)
@click.option("--region", metavar="NAMES", multiple=True, help="Measure these regions.")
@click.option(
    "--offset",
    metavar="NUMBERS",
    multiple=True,
    help="Measure the words this far from the critical word, as in 0,1,2.",
)
@click.option("--where", metavar="COLUMN=VALUES", multiple=True, help="Keep only these rows.")
@click.option(
    "--measure", metavar="COLUMN", default="surprisal", show_default=True, help="What to analyse."
)
@click.option("--mean", is_flag=True, help="Take the mean per word instead of the sum.")
@click.option("--eos", is_flag=True, help="Add the cost of ending the sentence.")
@click.option(
    "--per",
    metavar="COLUMN",
    multiple=True,
    help="Analyse each level of this column by itself, like each beam width.",
)
@click.option("--item", metavar="COLUMN", help="The column of items.  [default: item]")
@click.option("--drop-unknown", is_flag=True, help="Drop items that have an unknown word.")
@click.option("--human", metavar="FILE", help="Join a table of human effects by item.")
@click.option("--human-effect", metavar="COLUMN", help="Its effects.  [default: effect or mean]")
@click.option("--match", metavar="OURS=THEIRS", multiple=True, help="Its name for a column.")
@click.option(
    "--show",
    type=click.Choice(TABLES),
    help="The table to write.  [default: means; on a terminal, all but items]",
)
@click.option(
    "--plot",
    "plots",
    type=(click.Choice(PLOTS), OUTPUT_FILE),
    metavar="KIND FILE",
    multiple=True,
    help=f"Save a plot ({', '.join(PLOTS)}) as .png, .svg or .pdf.",
)
@output_option
def command(show: str | None, plots: Any, output: Path | None, **options: Any) -> None:
    """Compare conditions: means, ANOVA, contrasts and plots.

    TABLE has a row for each word or region, as `pgdsl run` writes; by default it is read from
    standard input. The analysis is by items.
    """
    if show == "human" and not options["human"]:
        raise click.UsageError("--show human needs --human FILE.")
    for column in ("region", "offset"):
        options["where"] += tuple(f"{column}={level}" for level in options.pop(column))
    options |= {name: _with_levels(options[name]) for name in ("factors", "where")}
    options["match"] = {pair.split("=")[0]: pair.split("=", 1)[-1] for pair in options["match"]}
    analysis = pgdsl.analyse(**options)
    show_note(*analysis.notes)
    for kind, path in plots:
        analysis.plot(kind, path)
    shows_all = not show and not output and sys.stdout.isatty()
    for name in ("means", "anova", "contrasts", "human") if shows_all else (show or "means",):
        if (table := getattr(analysis, name)) is not None:
            write_result(table, output)
