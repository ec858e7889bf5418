"""``pgdsl fit order``: order preferences from ratings, choices or corpus counts."""

import sys
from pathlib import Path
from typing import Any

import click

import pgdsl
from pgdsl.cli.options import OUTPUT_FILE
from pgdsl.cli.output.destinations import EXTENSIONS, write_result
from pgdsl.cli.output.messages import show_note

_READING_OPTIONS = ("values", "column", "scale", "shift", "unlisted")
_VALUES = click.Choice(["proportions", "counts", "ratings", "trials"])
_TABLES = ["parameters", "summary", "cells", "shifts", "prediction", "comparison"]


def _check_outputs(_context: object, _option: object, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    for path in paths:
        if path.suffix.lower() not in (".pg", *EXTENSIONS):
            raise click.BadParameter(f"{path} must end in one of .pg, {', '.join(EXTENSIONS)}.")
    return paths


@click.command("order")
@click.argument("table")
@click.option(
    "--model",
    type=click.Choice(["precedence", "constraints", "arrival"]),
    help="By default precedence, or constraints if you state some.",
)
@click.option(
    "--method",
    type=click.Choice(["least-squares", "likelihood"]),
    help="By default the likelihood for counts, and otherwise least squares.",
)
@click.option("--grid", type=float, metavar="STEP", help="Find the best multiples of STEP.")
@click.option("--constraints", metavar="FILE.pg", help="Read the constraints from this file.")
@click.option("-c", "--constraint", multiple=True, help='A constraint, such as "SUBJ before _".')
@click.option("--prior", type=float, metavar="SD", help="For counts: a normal prior's deviation.")
@click.option("--values", type=_VALUES, help="What the numbers are, if the table leaves a doubt.")
@click.option("--column", help="The column of a long table that holds the numbers.")
@click.option("--scale", metavar="WORST..BEST", help="The ratings' scale.")
@click.option("--shift", type=float, help="Add this to each rating, in place of a scale.")
@click.option(
    "--unlisted",
    type=click.Choice(["zero", "untested"]),
    help="What it means if the table lacks an order.",
)
@click.option("--names", metavar="S=SUBJ,...", help="A grammar's names for labels and values.")
@click.option("--predict", metavar="TABLE", help="Predict a second table from the fit.")
@click.option("--predict-values", type=_VALUES, help="What its numbers are, if not the same.")
@click.option("--compare", is_flag=True, help="Compare the models, allowing for their parameters.")
@click.option("--level", default=0.95, show_default=True, help="The intervals' confidence level.")
@click.option("--show", type=click.Choice(_TABLES), help="The table to print or to write.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
@click.option(
    "--plot", type=OUTPUT_FILE, help="Draw observed and predicted to a .png, .svg or .pdf."
)
@click.option(
    "-o",
    "--output",
    "outputs",
    type=OUTPUT_FILE,
    multiple=True,
    callback=_check_outputs,
    help="Write the fit as a .pg module, or the table to a .tsv, .csv or .xlsx file.",
)
def command(
    show: str | None, as_json: bool, plot: Path | None, outputs: tuple[Path, ...], **options: Any
) -> None:
    """Fit a model of constituent order to proportions, counts or ratings.

    TABLE is wide, with an order on each row and a column for each condition, or long, with the
    columns order, condition, and count, proportion or rating. Try the bundled
    kempen_harbusch_table1.
    """
    fitting = {name: options.pop(name) for name in ("method", "constraints", "prior")}
    reading = {name: options.pop(name) for name in _READING_OPTIONS}
    if fitting["constraints"] and options["constraint"]:
        raise click.UsageError("give --constraints or --constraint, not both.")
    if show == "prediction" and not options["predict"]:
        raise click.UsageError("--show prediction needs --predict TABLE.")
    from pgdsl.fitting.orders.observations.tables import read_orders
    from pgdsl.fitting.orders.report import OrderReport

    stated = fitting["constraints"] = fitting["constraints"] or options["constraint"] or None
    model = options["model"] or ("constraints" if stated else "precedence")
    data = read_orders(options["table"], names=options["names"], **reading)
    prediction = comparison = None
    if options["compare"] or show == "comparison":
        comparison = pgdsl.compare_order_models(data, **fitting)
        fitting["constraints"] = stated if model == "constraints" else None
    fit = pgdsl.fit_order(data, model, grid=options["grid"], level=options["level"], **fitting)
    if options["predict"]:
        values = options["predict_values"]
        prediction = fit.predict(options["predict"], **{"values": values} if values else reading)
    report = OrderReport(fit, prediction, comparison)
    if show and show not in report.tables:
        raise click.UsageError(f"only ratings have shifts, and {data.name} holds {data.values}.")
    if plot:
        pgdsl.plot_orders(plot, fit.agreement, *filter(None, [prediction]))
    asked = (name for name in ("comparison", "prediction", "parameters") if name in report.tables)
    chosen = show or next(asked)
    table_files = [path for path in outputs if path.suffix.lower() != ".pg"]
    for path in outputs:
        if path in table_files:
            write_result(report.tables[chosen], path)
        else:
            fit.save(path)
    if as_json:
        click.echo(report.as_json())
        return
    show_note("\n".join(report.opening))
    # A pipe gets one table and nothing else, so the rest of the report goes to standard error.
    for name in [show] if show else report.main_tables:
        show_note("")
        if (name == chosen and not table_files) or sys.stdout.isatty():
            write_result(report.tables[name])
            show_note(*report.tables[name].notes)
        else:
            show_note(repr(report.tables[name]))
