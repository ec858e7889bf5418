"""A table of words with its reading times: columns by word, their lags, and the export."""

from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np
import polars as pl

from pgdsl.compute.arrays import Flags, Floats
from pgdsl.errors import InputError
from pgdsl.io.tables import Table, unique_names
from pgdsl.studies.factorial.statistics import ROUNDING
from pgdsl.studies.reading_times.joins import Join, shown_words
from pgdsl.studies.run_tables import has_tokens, is_end, is_text, without_added_stops, word_keys

MAX_CATEGORIES = 64
#: The export's own columns, which leave a user's column of the same name in place.
_BUILT_IN = {"length", "log_frequency", "in_fit"}


def split_by_beam(table: Table) -> dict[str, Table]:
    """Return the words of a run once for each beam width, without the ends of sentences."""
    table = table.filter(~is_end(table))
    if not len(table):
        raise InputError(f"{table.name} has no words")
    if has_tokens(table) and word_keys(table).n_unique() < len(table):
        raise InputError(
            f"{table.name} has a row for each token, and reading times are for words",
            hint="run without --by token.",
        )
    table = without_added_stops(table)
    if "beam" not in table.columns:
        return {"": table}
    beams = table.keys("beam")
    sweep = {beam: table.filter(beams == beam) for beam in beams.unique(maintain_order=True)}
    if len({tuple(shown_words(own)) for own in sweep.values()}) > 1:
        raise InputError(f"{table.name} does not have the same words, in order, for every beam")
    return sweep


@attrs.frozen(eq=False)
class TimedWords:
    """*words* joined to the table *times*. *sweep* has the words for each beam width."""

    words: Table
    sweep: Mapping[str, Table]
    times: Table
    responses: Sequence[pl.Series]
    join: Join

    def mean_by_word(self, values: Floats) -> Floats:
        """Return the mean for each word of *values*, which go with the reading times."""
        usable = (self.join.word_of_time >= 0) & np.isfinite(values)
        word = self.join.word_of_time[usable]
        counts = np.bincount(word, minlength=len(self.words))
        return np.bincount(word, values[usable], len(counts)) / np.where(counts, counts, np.nan)

    def column(self, name: str) -> dict[str, Floats]:
        """Return a column of either table by word; once for each beam width if that changes it.

        A column of labels gives an indicator for each but the commonest.
        """
        if not self.words.find(name) and (column := self.times.find(name)):
            return {n: self.mean_by_word(v) for n, v in _coded(self.times, column).items()}
        column = self.words.require(name)
        if all(own.frame[column].equals(self.words.frame[column]) for own in self.sweep.values()):
            return _coded(self.words, column)
        return {
            f"{coded}_beam_{beam}": values
            for beam, own in self.sweep.items()
            for coded, values in _coded(own, column).items()
        }

    def note_untimed_rows(self, names: Sequence[str]) -> Iterator[str]:
        """Yield a note for each column whose means are changed by rows that have no response.

        Those rows belong in a rate of skipping, but not in a participant's speed.
        """
        for column in filter(None, (self.times.find(n) for n in names if not self.words.find(n))):
            coded = _coded(self.times, column).values()
            for response in self.responses:
                is_timed = response.is_not_null().to_numpy()
                shifts = (
                    self.mean_by_word(values)
                    - self.mean_by_word(np.where(is_timed, values, np.nan))
                    for values in coded
                )
                if any((np.abs(shift) > ROUNDING).any() for shift in shifts):
                    yield (
                        f"{column}: a word's mean includes its rows with no {response.name}; "
                        "remove those rows to leave them out."
                    )

    def numbers(self, name: str) -> Floats:
        """Return a column of either table that must hold numbers, by word."""
        if not self.words.find(name) and (column := self.times.find(name)):
            return self.mean_by_word(_finite(self.times, column))
        return _finite(self.words, self.words.require(name))

    def with_lags(self, values: Floats, lags: int) -> Floats:
        """Return columns with the value of each word, of the word before it, and so on."""
        columns = [values]
        for _ in range(lags):
            columns.append(np.append(columns[-1], np.nan)[self.join.previous_word])
        return np.column_stack(columns)

    def export(self, computed: pl.DataFrame) -> pl.DataFrame:
        """Return each matched reading time with its word's columns and those *computed* by word."""
        is_matched = self.join.word_of_time >= 0
        word = self.join.word_of_time[is_matched]
        times = self.times.frame.with_columns(self.responses).filter(is_matched)
        computed = computed[word]
        # A predictor's numbers take the place of the text that they were read from.
        replaced = set(computed.columns) - _BUILT_IN
        columns = [
            column
            for column in times
            if column.name not in replaced or _differ(self.times, column.name, is_matched, computed)
        ]
        for column in self.words.frame:
            # Of a sweep, only what the beams share belongs to the word.
            is_shared = all(own.frame[column.name].equals(column) for own in self.sweep.values())
            if is_shared and column.name not in replaced:
                own = column.gather(word)
                if column.name not in times.columns or not own.equals(times[column.name]):
                    columns.append(own)
        names = unique_names([*computed.columns, *(column.name for column in columns)])
        own_columns = dict(zip(names[computed.width :], columns, strict=True))
        return pl.DataFrame(own_columns).hstack(computed)


def _differ(times: Table, column: str, is_matched: Flags, computed: pl.DataFrame) -> bool:
    if is_text(times, column):
        return True
    read, numbers = _finite(times, column)[is_matched], computed[column].to_numpy()
    return not np.allclose(read, numbers, rtol=ROUNDING, atol=0, equal_nan=True)


def _coded(table: Table, column: str) -> dict[str, Floats]:
    if not is_text(table, column):
        return {column: _finite(table, column)}
    labels = table.keys(column).alias("label")
    counts = labels.value_counts().sort("count", "label", descending=[True, False])
    if len(counts) > MAX_CATEGORIES:
        raise InputError(
            f"{column} holds text, with {len(counts):,} different values",
            hint=f"a regression takes numbers, TRUE and FALSE, or up to {MAX_CATEGORIES} labels.",
        )
    levels = counts["label"][1:] if len(counts) > 1 else counts["label"]
    return {f"{column}_{level}": (labels == level).to_numpy().astype(float) for level in levels}


def _finite(table: Table, column: str) -> Floats:
    values = table.numbers(column, allow_missing=True, allow_infinite=True)
    return np.where(np.isfinite(values), values, np.nan)
