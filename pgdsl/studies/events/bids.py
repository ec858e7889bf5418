"""Writes the words of a run as BIDS task events: ``events.tsv`` with its JSON sidecar."""

import json
import math
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from pgdsl import __version__
from pgdsl.errors import InputError
from pgdsl.io.files import StrPath, write_text
from pgdsl.io.results import ResultTable, cell_text
from pgdsl.io.tables import Table, TableSource
from pgdsl.options import build
from pgdsl.prose import counted
from pgdsl.scoring.measures.catalogue import measure_of
from pgdsl.studies import run_tables
from pgdsl.studies.events.options import EventOptions
from pgdsl.studies.events.timing import word_times

MISSING = "n/a"
_SIGNATURE = "Written by pgdsl"
_FIELD = re.compile(r"\{([^{}]+)\}")
#: BIDS, MNE or nilearn would take a user's column of such a name for something else.
_RESERVED = {"onset", "duration", "word", "modulation", "value", "sample", "channel", "stim_type"}
_NO_VALUE = {"", "NA", "Inf", "-Inf", "NaN", "inf", "-inf"}
_DESCRIPTIONS = {
    "sentence_id": "The number of the word's sentence.",
    "token_id": "The word's place in its sentence, from 1.",
    "status": "Whether the model could score the word: ok, or why not.",
    "stimulus_id": "The number of the word's stimulus.",
    "position": "The word's place in its stimulus, from 1.",
    "final_stop": "Whether the word includes the punctuation that ends its sentence.",
    "added_stop": "Whether the model read a stop with the word, which was not presented.",
    "is_unknown": "Whether the word is not in the grammar's lexicon.",
    "is_mark": "Whether the word's tag is one of punctuation.",
}

Event = dict[str, Any]


def write_events(table: TableSource, path: StrPath, **options: Any) -> ResultTable:
    """Write the words of a run as a BIDS events file, and return a row for each file written.

    A ``{COLUMN}`` in *path* gives a file for each of that column's values. The *options* are those
    of ``pgdsl events``: *onset*, *duration*, *end*, *soa*, *time_unit* and *modulate*.
    """
    chosen, template = build(EventOptions, options), os.fspath(path)
    if not template.endswith("events.tsv"):
        hint = "a BIDS name is like sub-01_task-story_events.tsv."
        raise InputError(f"{template} does not end in events.tsv", hint)
    words = _word_rows(run_tables.read_run(table))
    is_timed = ~np.isnan(words.numbers(chosen.onset, allow_missing=True))
    is_timed &= np.array(words.texts(_word_column(words)), dtype=object) != ""
    if not is_timed.any():
        raise InputError(f"no word of {words.name} has an onset")
    notes = [
        f"left out {counted(n, 'row')} without a word or an onset" for n in [sum(~is_timed)] if n
    ]
    files = {
        path: _events(recording, chosen, notes)
        for path, recording in _recordings(words.filter(is_timed), template).items()
    }
    for target in files:
        _check_replaceable(target)
    rows = []
    for target, (events, sidecar) in files.items():
        lines = [list(sidecar), *([_cell(event[name]) for name in sidecar] for event in events)]
        write_text(target, "".join("\t".join(line) + "\n" for line in lines))
        write_text(target.with_suffix(".json"), json.dumps(sidecar, indent=2) + "\n")
        rows.append((str(target), len(events), events[0]["onset"], events[-1]["onset"]))
    written = ResultTable.from_rows(("file", "events", "first_onset", "last_onset"), rows)
    return ResultTable(written.columns, notes=tuple(dict.fromkeys(notes)))


def _word_rows(table: Table) -> Table:
    if run_tables.has_spans(table) or run_tables.has_tokens(table):
        raise InputError(f"{table.name} does not have a row for each word", "leave --by out.")
    if run_tables.cells_of(table, "beam").n_unique() > 1:
        raise InputError(f"{table.name} has each word under several beams", "run one at a time.")
    return run_tables.without_added_stops(table.filter(~run_tables.is_end(table)))


def _word_column(table: Table) -> str:
    return run_tables.word_column(table) or table.require(*run_tables.WORD_COLUMNS)


def _recordings(table: Table, template: str) -> dict[Path, Table]:
    """Return the rows of each file that *template* names."""
    columns = {name: table.texts(name) for name in _FIELD.findall(template)}
    rows: dict[str, list[int]] = defaultdict(list)
    for index in range(len(table)):
        path = template
        for name, cells in columns.items():
            if not re.fullmatch(r"[A-Za-z0-9+]+", cells[index]):
                raise InputError(
                    f"{table.place(index, name)}: '{cells[index]}' cannot be part of a BIDS name",
                    hint="use only letters and digits.",
                )
            path = path.replace(f"{{{name}}}", cells[index])
        rows[path].append(index)
    everything = np.arange(len(table))
    return {Path(path): table.filter(np.isin(everything, own)) for path, own in rows.items()}


def _events(
    table: Table, options: EventOptions, notes: list[str]
) -> tuple[list[Event], dict[str, Any]]:
    """Return one recording's events by onset, and the description of each of their columns."""
    onsets, durations, used = word_times(table, options)
    if not durations.any():
        notes.append("every duration is 0, an impulse; --duration or --end gives others")
    word, kind = _word_column(table), table.find("trial_type")
    texts = table.texts(word)
    kinds = table.texts(kind) if kind else ["word"] * len(table)
    if set(kinds) & {MISSING, *_NO_VALUE}:  # MNE and nilearn would drop those words.
        raise InputError(f"some words of {table.name} have no {kind}", "fill them in.")
    levels = dict.fromkeys(kinds, "A word is presented.")
    columns: dict[str, Any] = {"onset": onsets.tolist(), "duration": durations.tolist()}
    columns |= {"trial_type": kinds, "word": texts}
    sidecar: dict[str, Any] = {
        "onset": {"Description": "When the word begins.", "Units": "s"},
        "duration": {"Description": "How long the word lasts.", "Units": "s"},
        "trial_type": {"Description": "The kind of event.", "Levels": levels},
        "word": {"Description": f"The word as it was presented. {_SIGNATURE} {__version__}."},
    }
    for column in table.columns:
        cells = table.texts(column)
        if column in (*used, kind) or (column in run_tables.WORD_COLUMNS and cells == texts):
            continue
        name = " ".join(column.replace('"', "'").split())
        while name in _RESERVED or name in columns:
            name = f"input_{name}"
        if name != column:
            notes.append(f"your column {column} is called {name}")
        sidecar[name] = _description(table, column)
        columns[name] = _values(table, column, is_measure="Units" in sidecar[name])
    words = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    events = [event | {"modulation": 1.0} for event in words]
    for name in dict.fromkeys(map(table.require, options.modulate)):
        if name in levels:
            raise InputError(f"{name} is both a modulator and a trial_type")
        levels[name] = f"The same word, modulated by its {name} less this file's mean of that."
        events += _modulated(words, table, name, notes)
    if options.modulate:
        sidecar["modulation"] = {"Description": "The event's amplitude in a linear model."}
    return sorted(events, key=lambda event: event["onset"]), sidecar


def _values(table: Table, column: str, *, is_measure: bool) -> list[Any]:
    """Return a column's cells, with decimal points where a spreadsheet has left commas."""
    cells = [None if cell in _NO_VALUE else cell for cell in table.texts(column)]
    numerals = [re.fullmatch(r"-?\d+(,\d+)?", cell) for cell in cells if cell]
    if not (is_measure or (all(numerals) and any(found and found[1] for found in numerals))):
        return cells
    numbers = table.numbers(column, allow_missing=True, allow_infinite=True).tolist()
    return [number if math.isfinite(number) else None for number in numbers]


def _modulated(words: list[Event], table: Table, name: str, notes: list[str]) -> list[Event]:
    values = table.numbers(name, allow_missing=True, allow_infinite=True)
    finite = values[np.isfinite(values)]
    if not len(finite):
        raise InputError(f"no word of {table.name} has a finite {name}")
    if lacking := len(values) - len(finite):
        notes.append(f"{counted(lacking, 'word')} without a finite {name} will count as average")
    return [
        word | {"trial_type": name, "modulation": value}
        for word, value in zip(words, (values - finite.mean()).tolist(), strict=True)
        if math.isfinite(value)
    ]


def _description(table: Table, column: str) -> dict[str, str]:
    measure = measure_of(column)
    model = column.removeprefix(measure.name).lstrip("_") if measure else ""
    if not measure or (model and f"status_{model}" not in table.columns):
        return {"Description": _DESCRIPTIONS.get(column, f"The column {column} of the run.")}
    plain = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", measure.help)
    description = {"Description": plain + f" Under the model {model}." * bool(model)}
    unit = run_tables.unit_of(table, measure.name)
    return description | ({"Units": str(unit)} if unit else {})


def _cell(value: object) -> str:
    """Return a cell that needs no quoting: pandas, and so nilearn, undoes it, but MNE does not."""
    text = " ".join(cell_text(value).split())
    return MISSING if value is None or not text else re.sub('^"', "“", text)


def _check_replaceable(path: Path) -> None:
    """A dataset's own events are the only record of what happened, and are never replaced."""
    sidecar = path.with_suffix(".json")
    is_ours = sidecar.is_file() and _SIGNATURE.encode() in sidecar.read_bytes()
    for file in (path, sidecar):
        if file.exists() and not is_ours:
            raise InputError(f"{file} exists, and was not written by pgdsl", "name another file.")
