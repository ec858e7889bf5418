"""Reads a table that has one stimulus in each row, or one for each condition column."""

from pgdsl.errors import InputError
from pgdsl.io.tables import Table
from pgdsl.prose import the_columns
from pgdsl.scoring.stimuli import columns
from pgdsl.scoring.stimuli.cells import displayed_or_empty, fill_down, note_empty_rows
from pgdsl.scoring.stimuli.critical import critical_positions
from pgdsl.scoring.stimuli.values import ITEM_COLUMNS, Cell, Layout, Stimuli, Stimulus


def read_sentence_rows(table: Table, layout: Layout, notes: list[str]) -> Stimuli:
    """Return the stimuli in the columns that *layout* names."""
    named = [table.require(name) for name in layout.text_columns]
    if len(set(named)) < len(named):
        raise InputError("a column is named twice")
    parts_read = "regions" if layout.region_columns else "sentences"
    notes.insert(0, f"read the {parts_read} from {the_columns(named)}")
    texts = {name: displayed_or_empty(table, name, notes) for name in named}
    # A row gives one stimulus for each of these lists of columns.
    versions = [named] if layout.region_columns else [[name] for name in named]
    critical_names = layout.critical * len(versions) or (None,) * len(versions)
    criticals = [
        critical_positions(table, name, layout.critical_from)
        for name in critical_names[: len(versions)]
    ]
    item, condition = table.find(*ITEM_COLUMNS), table.find(*columns.CONDITION)
    if item and condition and _is_typed_once(table, item, condition):
        table = fill_down(table, [item], notes)
    item_labels = columns.labels(table, [item] if item else [])
    labels = columns.labels(table, [item, condition]) if item and condition else item_labels
    items, empty_rows = [], []
    for index, row in enumerate(table.frame.iter_rows()):
        for version, critical in zip(versions, criticals, strict=True):
            parts = [texts[name][index] for name in version]
            values, label = row, labels[index]
            if layout.condition_columns:
                values, label = (version[0], *row), f"{label}, {version[0]}"
            if layout.region_mark:
                parts = [part.strip() for part in parts[0].split(layout.region_mark)]
                parts = ["" if part in columns.MISSING else part for part in parts]
            names = named if layout.region_columns else map(str, range(1, len(parts) + 1))
            cells = (Cell(text, name, values) for text, name in zip(parts, names, strict=True))
            items.append(Stimulus(tuple(cells), label, critical[index], item_labels[index]))
            if not "".join(parts).strip():
                empty_rows.append(index)
    note_empty_rows(table, empty_rows, notes)
    added = [_free_name(table, notes)] if layout.condition_columns else []
    return Stimuli(
        items,
        (*added, *table.columns),
        has_regions=bool(layout.region_columns or layout.region_mark),
        has_critical=bool(layout.critical),
        notes=tuple(notes),
    )


def _is_typed_once(table: Table, item: str, condition: str) -> bool:
    """Tell whether each item stands on its first row only, over the same set of conditions."""
    sets: list[list[str]] = []
    for is_blank, name in zip(
        columns.is_blank(table.frame[item]), table.texts(condition), strict=True
    ):
        if not (is_blank and sets):
            sets.append([])
        sets[-1].append(name)
    distinct = {frozenset(names) for names in sets}
    return len(distinct) == 1 and all(1 < len(names) == len(set(names)) for names in sets)


def _free_name(table: Table, notes: list[str]) -> str:
    name = "condition"
    while table.find(name):
        name += "_column"
    if name != "condition":
        notes.append(f"{name} says which column each sentence is from")
    return name
