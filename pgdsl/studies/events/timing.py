"""When each word begins and how long it lasts, checked against what a recording can be like."""

import math
from itertools import groupby

import numpy as np
import polars as pl

from pgdsl.compute.arrays import Floats, Integers
from pgdsl.errors import InputError
from pgdsl.io.tables import Table
from pgdsl.studies.events.options import SECONDS, EventOptions
from pgdsl.studies.run_tables import cells_of

#: Times are rounded to a microsecond, so that 0.1 + 0.2 is written as 0.3.
_DECIMALS = 6
#: Past these, the times are surely milliseconds.
_SLOWEST_WORD_SECONDS, _LONGEST_RECORDING_SECONDS = 10, 4 * 3600
_FASTEST_WORD_SECONDS = 0.01
#: An aligner may give a dash the onset of the next word, but not so many words.
_LARGEST_SHARE_OF_TIES = 0.2
_SEVERAL_RECORDINGS = (
    "if it has several recordings, name a file for each, as in run-{story}_events.tsv."
)


def word_times(table: Table, options: EventOptions) -> tuple[Floats, Floats, list[str]]:
    """Return the onsets and durations in seconds, and the columns that they come from."""
    used = [table.require(options.onset)]
    onsets = table.numbers(used[0])
    if options.soa:
        onsets += (_places_in_stimuli(table, onsets) - 1) * options.soa
    given = options.duration if options.duration is not None else table.find("duration")
    if options.end:
        used.append(table.require(options.end))
        ends = table.numbers(options.end)
        if options.soa:
            _refuse_shared_ends(table, ends)
        durations = ends - onsets
    elif isinstance(given, str) and not _is_number(given):
        used.append(table.require(given))
        durations = table.numbers(given)
        if options.soa and options.duration is None and (durations > options.soa).any():
            raise InputError(
                f"the column {given} of {table.name} is longer than the time between words",
                hint="if it is for whole stimuli, give a word's own time with --duration. "
                f"If the words do overlap, add --duration {given}.",
            )
    else:
        durations = np.full(len(table), float(given or 0))
    for index in np.flatnonzero(~((durations >= 0) & (durations < math.inf)))[:1].tolist():
        raise InputError(f"{table.place(index)}: the word would last {durations[index]:g}")
    scale = SECONDS[options.time_unit or "s"]
    onsets, durations = (np.round(times * scale, _DECIMALS) for times in (onsets, durations))
    _check_one_recording(table, onsets, options)
    _check_unit(table.name, onsets, durations, options)
    return onsets, durations, used


def _places_in_stimuli(table: Table, onsets: Floats) -> Integers:
    """Return each word's place from 1, having checked that *onsets* are those of whole stimuli."""
    places = table.integers("position" if "stimulus_id" in table.columns else "token_id")
    rows = pl.DataFrame({"stimulus": _stimuli(table), "onset": onsets, "place": places})
    rows = rows.with_columns(first=pl.min("place").over("stimulus", "onset"))
    is_late = pl.col("first") > pl.min("place").over("stimulus")
    if (late := rows.select(is_late).to_series()).any():
        raise InputError(
            f"{table.place(late.arg_true()[0])}: the onset changes within a stimulus",
            hint="with --soa, each stimulus has one onset. Number its parts as items of their own, "
            "or give each word's onset and leave out --soa.",
        )
    return places


def _refuse_shared_ends(table: Table, ends: Floats) -> None:
    """The end of a whole stimulus would make its first word last the longest."""
    is_shared = pl.DataFrame({"stimulus": _stimuli(table), "end": ends}).is_duplicated()
    if is_shared.any():
        raise InputError(
            f"{table.place(is_shared.arg_true()[0])}: several words of a stimulus have one end",
            hint="with --soa, leave out --end and give a word's own time with --duration.",
        )


def _stimuli(table: Table) -> pl.Series:
    return cells_of(table, "stimulus_id" if "stimulus_id" in table.columns else "sentence_id")


def _is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdecimal()


def _check_one_recording(table: Table, onsets: Floats, options: EventOptions) -> None:
    order = np.argsort(onsets, kind="stable")
    if len(onsets) - len(set(onsets.tolist())) > _LARGEST_SHARE_OF_TIES * len(onsets):
        soa = "if those are the onsets of whole stimuli, add --soa; " * (not options.soa)
        raise InputError(
            f"many words of {table.name} have the same onset", soa + _SEVERAL_RECORDINGS
        )
    seen = set()
    stimuli = cells_of(table, "stimulus_id").to_list()
    for stimulus, indices in groupby(order.tolist(), stimuli.__getitem__):
        if stimulus in seen:
            place = table.place(next(indices))
            raise InputError(f"{place}: two stimuli overlap in time", _SEVERAL_RECORDINGS)
        seen.add(stimulus)


def _check_unit(name: str, onsets: Floats, durations: Floats, options: EventOptions) -> None:
    if len(onsets) < 2:
        return
    pace = float(np.median(np.diff(np.sort(onsets))))
    slowest = max(pace, float(np.median(durations)))
    is_slow = slowest > _SLOWEST_WORD_SECONDS or np.ptp(onsets) > _LONGEST_RECORDING_SECONDS
    if is_slow and options.time_unit is None:
        hint = "add --time-unit ms or, if they are, --time-unit s."
        raise InputError(f"the times of {name} do not look like seconds", hint)
    if pace < _FASTEST_WORD_SECONDS:
        hint = "onsets, durations and --soa are all in the --time-unit."
        raise InputError(f"the words of {name} would come only {pace:g} s apart", hint)
