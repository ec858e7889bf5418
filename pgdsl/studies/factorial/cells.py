"""A cell is the measured rows of one item in one condition: how they combine, and their checks.

The rows are those that `designs` reads from a table.
"""

from collections.abc import Mapping, Sequence

import polars as pl

from pgdsl.errors import InputError
from pgdsl.io.tables import Table
from pgdsl.prose import list_some
from pgdsl.scoring.measures.measure import Combine
from pgdsl.studies.run_tables import POSITION_COLUMNS, has_spans, has_tokens, measure_of, word_keys

CELL = ["block", "item", "condition"]
STIMULUS = ("beam", "copy", "stimulus", "item")
#: The columns that place a row along its sentence, the most telling first.
PLACES = ("region", "offset", "position", "token_id")
#: The columns that tell one stimulus from another.
IDENTITIES = ("stimulus_id", "sentence_id", "sentence")

_MOST_LABELS = 64


def find_copies(table: Table, item: str, columns: Sequence[str]) -> pl.Series:
    """Return a label for each row that tells apart the runs or participants in one table.

    Those number their stimuli alike. The label is from the first of *columns* that separate rows
    at the same place of the same stimulus.
    """
    copies = pl.repeat("", len(table), eager=True)
    if not (places := _position_columns(table)) and not has_spans(table):
        return copies
    names = {item, *places, *filter(None, map(table.find, ("beam", "region", *IDENTITIES)))}
    keys = pl.DataFrame([table.keys(name) for name in names]).to_struct("place").to_frame()
    count = keys.n_unique()
    for column in columns:
        finer = copies + "\0" + table.keys(column)
        if count < len(table) and (more := keys.with_columns(copy=finer).n_unique()) > count:
            copies, count = finer, more
    return copies


def _position_columns(table: Table) -> set[str]:
    return set(filter(None, map(table.find, {*PLACES, *POSITION_COLUMNS} - {"region"})))


def choose_combination(
    table: Table, column: str, rows: pl.DataFrame, per_word: bool
) -> tuple[pl.Expr, str]:
    """Return what gives a cell's value, as ``run --by`` would, and its meaning in words.

    The value is NaN if a row that it needs has failed.
    """
    measure, value = measure_of(table, column), pl.col("value")
    scored = value.sort_by("order").filter(pl.col("is_scored").sort_by("order"))
    # Marks are no words, but where they are all that is measured they count as one.
    words = pl.max_horizontal(pl.sum("words"), pl.col("is_scored").any().cast(pl.Float64))
    if measure and column.startswith("mean_") and has_spans(table):
        return (value * pl.col("words").clip(1)).sum() / words, f"{column}, weighted by words,"
    if not measure and _is_repeated(rows):
        return value.first(), f"{column}, which is the same on every row and counts once,"
    if not measure and has_tokens(table):
        value = value * _once_a_word(table, rows)
    combine = measure.combine if measure else Combine.SUM
    if combine is Combine.SUM:
        total = value.sum()
        return (
            (total / words, f"the mean of {column}")
            if per_word
            else (total, f"the sum of {column}")
        )
    if per_word and combine is not Combine.SAME:
        if has_spans(table) or has_tokens(table):
            raise InputError(
                f"{column} does not add up, so its mean needs a row for each word",
                hint="leave out --mean, or run without --by.",
            )
        return value.filter(pl.col("words") > 0).mean(), f"the mean of {column}"
    if combine is Combine.FIRST:
        return scored.first(), f"the first value of {column}"
    return scored.last(), f"the last value of {column}"


def _is_repeated(rows: pl.DataFrame) -> bool:
    """Tell a column that belongs to a whole stimulus, such as its rating, from one of words."""
    cells = rows.filter("chosen", ~pl.col("end"), pl.col("status") != "skipped").group_by(CELL)
    sizes = cells.agg(rows=pl.len(), values=pl.col("value").n_unique())
    return bool((sizes["values"] == 1).all() and (sizes["rows"] > 1).sum() > 1)


def _once_a_word(table: Table, rows: pl.DataFrame) -> pl.Expr:
    """Return 0 for a word's later tokens if they only repeat its value, and otherwise 1."""
    words = word_keys(table)[rows["row"]].hstack(rows.select("copy", "item"))
    if words.with_columns(rows["value"]).n_unique() > words.n_unique():
        return pl.lit(1)
    return pl.col("row").is_in(rows["row"].filter(words.to_struct().is_first_distinct()).to_list())


def find_gaps(table: Table, rows: pl.DataFrame, where: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Return the cells that lack some of the rows that *where* asks for, each with its ``gap``.

    Their sums would be over fewer words. A region that a condition never has is no gap: there the
    difference is the design's.
    """
    measured = rows.filter("chosen", ~pl.col("end"))
    is_empty = pl.col("is_blank").all().over(CELL)
    gaps = [measured.filter(is_empty).select(*CELL, gap=pl.lit("no words"))]
    measured = measured.filter(~pl.col("is_blank"))
    for column, levels in where.items():
        found = measured.with_columns(level=table.keys(column).gather(measured["row"]))
        cells = found.group_by(CELL).agg(pl.col("level").unique())
        if not (cells["level"].list.len() > 1).any():
            continue  # The column tells stimuli or analyses apart.
        is_position = column != table.find("region") and all(
            n.lstrip("-").isdigit() for n in levels
        )
        for level in levels:
            has = pl.col("level").list.contains(level)
            is_due = has.any().over("block", "item") & has.any().over("block", "condition")
            lacking = cells.filter(~has & (is_due | is_position))
            gaps.append(lacking.select(*CELL, gap=pl.lit(f"no {column} {level}")))
    return pl.concat(gaps).unique(CELL, keep="first", maintain_order=True)


def refuse_shared_cells(table: Table, rows: pl.DataFrame) -> None:
    """Two stimuli for one item and condition mean a forgotten factor, never something to add up.

    So do two rows for one word: of two participants, say, or of two runs in one table.
    """
    rows = rows.filter("chosen", ~pl.col("end"))
    rows = rows.with_columns(stimulus=pl.struct("stimulus", copy=_repetitions(table, rows)))
    shared = rows.filter(pl.col("stimulus").n_unique().over(CELL) > 1)
    if shared.is_empty():
        return
    first = shared.join(shared.head(1), on=CELL, how="semi")
    stimuli = shared.unique([*CELL, "stimulus"], keep="first").select(*CELL, "row")
    labels = [
        column.name
        for column in table.frame
        if column.n_unique() <= _MOST_LABELS
        and not column.name.endswith("_id")
        and stimuli.with_columns(row=column.gather(stimuli["row"])).is_unique().all()
    ]
    raise InputError(
        f"item {first['item'][0]} has {first['stimulus'].n_unique()} stimuli in one condition",
        hint="name the column that tells them apart with --factor, --per or --where"
        + (f": perhaps {list_some(labels)}." if labels else ", or remove the repeated rows."),
    )


def _repetitions(table: Table, rows: pl.DataFrame) -> pl.Expr:
    """Count how often each row's place has come up in its stimulus."""
    positions = _position_columns(table)
    if table.find("token", "word") and not positions:
        return pl.lit(1)  # Nothing says where these words stand.
    # Where stimuli have names, different texts at one place are pieces of one word or region.
    texts = ("token", "word", "text") if table.find(*IDENTITIES) else ()
    names = positions | set(filter(None, map(table.find, ("region", "sentence_id", *texts))))
    keys = {
        name: pl.lit(table.keys(name).gather(rows["row"])).alias(f"at_{name}") for name in names
    }
    counts = pl.col("row").cum_count().over(*CELL, "stimulus", *keys.values())
    is_placed = [~keys[name].is_in(["", "NA"]) for name in positions]
    return pl.when(pl.any_horizontal(is_placed or [pl.lit(True)])).then(counts).otherwise(1)
