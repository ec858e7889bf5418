"""From a table of words or regions to one value for each item in each condition."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import prod
from typing import Literal

import attrs
import numpy as np
import polars as pl

from pgdsl.compute.arrays import Floats
from pgdsl.errors import InputError, suggest_name
from pgdsl.io.tables import Table, as_keys
from pgdsl.parsing.scores import END_OF_SENTENCE
from pgdsl.prose import counted, list_some
from pgdsl.scoring.stimuli.values import ITEM_COLUMNS
from pgdsl.studies.factorial.cells import (
    CELL,
    IDENTITIES,
    PLACES,
    STIMULUS,
    choose_combination,
    find_copies,
    find_gaps,
    refuse_shared_cells,
)
from pgdsl.studies.run_tables import (
    POSITION_COLUMNS,
    are_marks,
    cells_of,
    has_spans,
    has_tokens,
    is_end,
    is_true,
    is_unknown,
    model_of,
    unit_of,
    word_column,
    word_keys,
)

MAX_CONDITIONS = 64
_FAILURES = ["impossible", "unknown_word", "lost_to_beam", "too_long", "unfinished"]


@attrs.frozen(kw_only=True)
class Design:
    """What to compare. `pgdsl.analyse` describes the fields."""

    factors: Mapping[str, Sequence[str]]
    item: str | None = None
    measure: str = "surprisal"
    aggregate: Literal["sum", "mean"] = "sum"
    where: Mapping[str, Sequence[str]] = attrs.field(factory=dict)
    per: Sequence[str] = ()
    eos: bool = False
    drop_unknown: bool = False


@attrs.frozen(eq=False)
class Block:
    """One analysis: the items that have a value in every condition, at one beam width, say.

    *values* has a row for each item and a column for each condition. So have the unknown counts.
    """

    labels: Mapping[str, str]
    items: list[str]
    values: Floats
    unknown_in_measure: Floats
    unknown_in_stimuli: Floats


@attrs.frozen(eq=False)
class Measurements:
    """A design's values. *rows* keeps the table's own rows, for the profile along the sentence."""

    design: Design
    factors: Mapping[str, Sequence[str]]
    blocks: list[Block]
    rows: pl.DataFrame
    #: What *rows* are placed by along the sentence, if anything: region, offset or position.
    axis: str | None
    unit: str | None
    #: What gives the value of a group of *rows*.
    combination: pl.Expr
    notes: list[str]

    @property
    def conditions(self) -> list[tuple[str, ...]]:
        """Each combination of the factors' levels, in the order of a block's columns."""
        return list(product(*self.factors.values()))


def measure_design(table: Table, design: Design) -> Measurements:
    """Return the values that *design* asks of *table*, with notes on what is in and what is out."""
    if not len(table):
        raise InputError(f"{table.name} has no rows")
    advice = "name the column of items with --item;"
    item = (
        table.require(design.item) if design.item else table.require(*ITEM_COLUMNS, advice=advice)
    )
    per = list(
        dict.fromkeys(map(table.require, [*filter(None, [table.find("beam")]), *design.per]))
    )
    axis = next(filter(None, map(table.find, PLACES)), None)
    for name in design.factors:
        advice = "name the column of conditions with --factor;"
        table.require(name, advice=advice if name == "condition" else None)
    rows = _read_rows(table, design, item, per, axis)
    factors = _read_factors(table, design, rows["chosen"])
    if repeated := [c for c in factors if c in (item, *per)]:
        raise InputError(f"{repeated[0]} cannot be a factor and also tell items or analyses apart")
    condition = pl.lit(0)
    for column, levels in factors.items():
        index = table.keys(column).replace_strict(levels, range(len(levels)), default=None)
        condition = condition * len(levels) + index
    rows = rows.with_columns(condition=condition).drop_nulls("condition")
    rows = rows.filter(pl.col("chosen").any().over(STIMULUS))
    if design.eos and not (rows["chosen"] & rows["end"]).any():
        raise InputError(
            f"no {END_OF_SENTENCE} row follows the measured words",
            hint="give --eos to pgdsl run too, and measure the last word or region.",
        )
    if design.eos:
        _refuse_pooled_ends(table, rows)
    refuse_shared_cells(table, rows)
    measure = table.require(design.measure)
    unit = unit_of(table, measure)
    combination, meaning = choose_combination(table, measure, rows, design.aggregate == "mean")
    notes = list(_describe_measure(table, design, rows, meaning, unit))
    blocks, conditions = [], [" ".join(levels) for levels in product(*factors.values())]
    where = {table.require(c): _checked_levels(table, c, each) for c, each in design.where.items()}
    gaps = find_gaps(table, rows, where)
    if meaning.startswith("the sum") and (has_spans(table) or word_column(table)):
        notes += _describe_lengths(rows.join(gaps, on=["block", "item"], how="anti"), conditions)
    all_cells = _cells(rows, combination, gaps)
    for (labels,), cells in all_cells.group_by("block", maintain_order=True):
        names = dict(zip(per, labels.split("\0"), strict=False))
        blocks.append(_complete_items(names, cells, conditions, design, notes))
    if not any(block.items for block in blocks):
        raise InputError(
            "no item has a value in every condition",
            hint=f"{notes[-1]} {_how_to_choose(factors)}",
        )
    return Measurements(design, factors, blocks, rows, axis, unit, combination, notes)


def _refuse_pooled_ends(table: Table, rows: pl.DataFrame) -> None:
    """The ends of a stimulus's sentences share one region, which goes with all the rest or none."""
    is_pooled = pl.col("end") & (pl.col("shown").str.count_matches(END_OF_SENTENCE) > 1)
    is_split = (~pl.col("chosen")).any() | (pl.col("block").n_unique() > 1)
    pooled = rows.filter(~pl.col("is_blank")).filter(is_pooled & is_split.over(STIMULUS))
    if len(pooled):
        raise InputError(
            f"item {pooled['item'][0]} has several sentences, "
            f"and its region {END_OF_SENTENCE} holds the ends of them all",
            hint="run without --by region, so that each end has a row, or leave out --eos.",
        )


def describe_labels(labels: Mapping[str, str]) -> str:
    """Return the name of a block, such as ``beam 16``."""
    return ", ".join(f"{column} {label}" for column, label in labels.items())


def _read_rows(
    table: Table, design: Design, item: str, per: list[str], axis: str | None
) -> pl.DataFrame:
    measure = table.require(design.measure)
    if design.aggregate == "mean" and has_spans(table) and measure.startswith("mean_"):
        raise InputError(f"{measure} is a mean already", hint="leave out --mean.")
    identity = table.find(*IDENTITIES)
    model = model_of(table, measure)
    copies = find_copies(table, item, [*per, *design.factors, *design.where])
    owners = pl.DataFrame({"copy": copies, "item": table.keys(item)})
    sizes = _span_sizes(table, model) if has_spans(table) else _word_sizes(table, model, owners)
    rows = pl.DataFrame(
        {
            **owners.to_dict(),
            "value": table.numbers(measure, allow_missing=True, allow_infinite=True),
            "order": _reading_order(table),
            **sizes,
            "status": cells_of(table, f"status{model}"),
            "end": is_end(table),
            "final_stop": is_true(table, "final_stop"),
            "stimulus": table.keys(identity) if identity else "",
            "beam": cells_of(table, "beam"),
            "place": table.keys(axis) if axis else "",
            "shown": _shown_text(table),
        }
    ).with_row_index("row")
    if (unnamed := (rows["item"] == "").arg_true()).len():
        raise InputError(f"{table.place(unnamed[0], item)}: the item is missing")
    chosen = pl.repeat(True, len(table), eager=True)
    for column, wanted in design.where.items():
        chosen &= table.keys(column).is_in(_checked_levels(table, column, wanted))
    block = pl.concat_str([pl.lit(table.keys(name)) for name in per] or pl.lit(""), separator="\0")
    end, skipped = pl.col("end"), pl.col("status") == "skipped"
    # The end of a sentence goes with the word or region before it. An empty one is no obstacle.
    is_blank = (cells_of(table, "text") == "") & has_spans(table)
    spoken = pl.when(pl.col("chosen") | ~pl.col("is_blank")).then(pl.col("chosen", "block"))
    before = spoken.forward_fill().shift().over(STIMULUS)
    return (
        rows.with_columns(chosen=chosen, block=block, is_blank=is_blank)
        .sort("order")
        .with_columns(pl.when(end).then(before).otherwise(pl.col("chosen", "block")))
        .with_columns(
            chosen=pl.col("chosen").fill_null(False) & (~end | design.eos),
            value=pl.when(skipped).then(pl.col("value").fill_nan(0)).otherwise("value"),
            words=pl.when(skipped | end).then(0.0).otherwise("words"),
        )
        .sort("row")
    )


def _shown_text(table: Table) -> pl.Series:
    column = table.find("text") if has_spans(table) else word_column(table)
    if column and has_tokens(table):
        column = table.find("token") or column
    return table.frame[column].str.strip_chars() if column else cells_of(table, "text")


def _reading_order(table: Table) -> pl.Series:
    """Rank the rows by their place in the text, however the table was sorted."""
    names = filter(
        None, [table.find("sentence_id"), table.find("token_id", *POSITION_COLUMNS, "offset")]
    )
    places = pl.DataFrame([table.keys(name).cast(pl.Float64, strict=False) for name in names])
    if places.is_empty():
        return pl.int_range(len(table), eager=True)
    if has_spans(table) and "stimulus_id" in table.columns:
        # A region of several words has no one position, and then the run's own order holds.
        marks = places.with_columns(_stimulus=table.keys("stimulus_id"), _end=is_end(table))
        places = marks.select(
            pl.when((place.is_not_null() | pl.col("_end")).all().over("_stimulus")).then(place)
            for place in map(pl.col, places.columns)
        )
    order = pl.arg_sort_by(places.columns, nulls_last=True, maintain_order=True)
    return places.select(order.arg_sort()).to_series()


def _span_sizes(table: Table, model: str) -> dict[str, pl.Series]:
    """Return each region's or sentence's words and unknown words, and whether it has tokens."""
    names = "words", table.find(f"unknown_words{model}") or "unknown_words"
    words, unknown = (pl.Series(table.numbers(name, allow_missing=True)) for name in names)
    has_mean = ~cells_of(table, f"mean_surprisal{model}").is_in(["", "NA"])
    return {"words": words, "unknown": unknown.fill_nan(0), "is_scored": (words > 0) | has_mean}


def _word_sizes(table: Table, model: str, owners: pl.DataFrame) -> dict[str, pl.Series]:
    """Return what `_span_sizes` does, for words or tokens. A word goes with its first token.

    *owners* has each row's copy and item, since the sentences of several runs share their numbers.
    """
    is_scored = cells_of(table, f"status{model}") != "skipped"
    is_word = is_scored & ~are_marks(table)
    if has_tokens(table):
        tokens = word_keys(table).hstack(owners).with_columns(is_scored=is_scored)
        is_word = is_word & tokens.to_struct().is_first_distinct()
    unknown = is_unknown(table, model).cast(pl.Float64)
    return {"words": is_word.cast(pl.Float64), "unknown": unknown, "is_scored": is_scored}


def _checked_levels(table: Table, column: str, wanted: Sequence[str]) -> list[str]:
    present = table.keys(column).unique(maintain_order=True).to_list()
    levels = as_keys(pl.Series(wanted, dtype=pl.String)).unique(maintain_order=True).to_list()
    for level in levels:
        if level not in present:
            raise InputError(
                f"no row of {table.name} has {level} in column {column}",
                hint=suggest_name(level, present) or f"it has {list_some(present)}.",
            )
    return levels


def _read_factors(table: Table, design: Design, chosen: pl.Series) -> dict[str, list[str]]:
    if not chosen.any():
        raise InputError(f"no row of {table.name} meets all the restrictions")
    factors = {}
    for name, wanted in design.factors.items():
        column = table.require(name)
        present = table.keys(column).filter(chosen).unique(maintain_order=True).to_list()
        levels = factors[column] = _checked_levels(table, column, wanted) or present
        if "" in levels:
            row = (table.keys(column) == "").arg_true()[0]
            raise InputError(
                f"{table.place(row, column)}: the condition is missing",
                hint=_how_to_choose({column: [level for level in levels if level]}),
            )
        if len(levels) < 2:
            raise InputError(f"the factor {column} has only one level, {levels[0]}")
    if (count := prod(map(len, factors.values()))) > MAX_CONDITIONS:
        raise InputError(f"the factors make {count:,} conditions; the limit is {MAX_CONDITIONS}")
    return factors


def _how_to_choose(factors: Mapping[str, Sequence[str]]) -> str:
    for column, levels in factors.items():
        for first, second in combinations(levels, 2):
            if first.casefold() == second.casefold():
                return f"{column} has both {first} and {second}: spell each level in one way."
    column, levels = max(factors.items(), key=lambda factor: len(factor[1]))
    return (
        f"To leave out fillers, name the levels to keep, as in --factor {column}=A,B: "
        f"it has {list_some(levels)}."
    )


def _describe_measure(
    table: Table, design: Design, rows: pl.DataFrame, meaning: str, unit: str | None
) -> Iterator[str]:
    chosen = rows.filter("chosen")
    scope = "; ".join(f"{name} {', '.join(levels)}" for name, levels in design.where.items())
    scope = scope or "the whole stimulus"
    yield f"measure: {meaning} over {scope}{f', in {unit}' if unit else ''}."
    marks = chosen.group_by("copy", "stimulus").agg(pl.col("final_stop", "end").any())
    # The column is the first model's, and another may score a stop that this one skips.
    if (
        "final_stop" in table.columns
        and unit
        and not model_of(table, table.require(design.measure))
    ):
        yield f"final stop: {_inclusion(marks['final_stop'])}."
    else:
        yield "final stop: the table does not say whether it is included."
    if has_spans(table) and "sentence_id" in table.columns and not design.eos:
        yield "end of the sentence: included only if the run had --eos."
    else:
        yield f"end of the sentence: {_inclusion(marks['end'])}."


def _describe_lengths(rows: pl.DataFrame, conditions: Sequence[str]) -> Iterator[str]:
    cells = rows.filter("chosen").group_by(CELL).agg(pl.sum("words"))
    if cells.select((pl.col("words").n_unique().over("block", "item") > 1).any()).item():
        means = cells.group_by("condition").agg(pl.mean("words")).sort("condition").rows()
        sizes = list_some([f"{conditions[index]} {words:.3g}" for index, words in means])
        yield f"the sums are over different numbers of words; on average: {sizes}."


def _inclusion(by_stimulus: pl.Series) -> str:
    if by_stimulus.n_unique() > 1:
        return f"in {by_stimulus.sum():,} of {len(by_stimulus):,} stimuli"
    return "included" if by_stimulus.any() else "not included"


def _cells(rows: pl.DataFrame, combination: pl.Expr, gaps: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each block, item and condition."""
    failure = pl.col("status").filter(pl.col("status").is_in(_FAILURES)).first()
    return (
        rows.with_columns(
            failure=failure.over(STIMULUS), unknown_in_stimuli=pl.sum("unknown").over(STIMULUS)
        )
        .filter("chosen")
        .group_by(CELL, maintain_order=True)
        .agg(
            combination.alias("value"),
            pl.first("failure", "unknown_in_stimuli"),
            unknown_in_measure=pl.sum("unknown"),
        )
        .join(gaps, on=CELL, how="left", maintain_order="left")
        .with_columns(value=pl.when(pl.col("gap").is_null()).then("value").fill_null(np.nan))
    )


def _complete_items(
    labels: Mapping[str, str],
    cells: pl.DataFrame,
    conditions: list[str],
    design: Design,
    notes: list[str],
) -> Block:
    """Return the items that have a value in all *conditions*, and note the others."""
    items = cells["item"].unique(maintain_order=True).to_list()
    rows = cells["item"].replace_strict(items, range(len(items))).to_numpy()
    index = np.full((len(items), len(conditions)), -1)
    index[rows, cells["condition"].to_numpy()] = range(len(cells))
    values, in_measure, in_stimuli = (
        np.append(cells[name].to_numpy(), np.nan)[index]
        for name in ("value", "unknown_in_measure", "unknown_in_stimuli")
    )
    faulty = ~np.isfinite(values) | (design.drop_unknown & (in_stimuli > 0))
    kept = ~faulty.any(axis=1)
    prefix = f"{describe_labels(labels)}: " if labels else ""
    dropped: dict[str, list[str]] = {}
    for row in np.flatnonzero(~kept):
        column = faulty[row].argmax()
        if index[row, column] < 0:
            cause = "absent"
        elif np.isfinite(values[row, column]):
            cause = "unknown words"
        else:
            gap, failure = cells.select("gap", "failure").row(int(index[row, column]))
            cause = gap or failure or "no value"
        dropped.setdefault(f"{cause} in {conditions[column]}", []).append(items[row])
    if dropped:
        causes = "; ".join(f"{', '.join(names)} ({cause})" for cause, names in dropped.items())
        notes.append(f"{prefix}dropped {(~kept).sum()} of {counted(len(items), 'item')}: {causes}.")
    if failing := cells["failure"].is_not_null().to_numpy()[index[kept]].sum():
        notes.append(
            f"{prefix}stimuli that fail after the measured words, and are kept: {failing}."
        )
    names = [item for item, is_kept in zip(items, kept, strict=True) if is_kept]
    return Block(labels, names, values[kept], in_measure[kept], in_stimuli[kept])
