"""The checked join of reading times to the words that were read."""

from collections.abc import Mapping

import attrs
import numpy as np
import polars as pl

from pgdsl.compute.arrays import Flags, Integers
from pgdsl.errors import InputError
from pgdsl.io.tables import Table, fold_name
from pgdsl.prose import counted, list_some
from pgdsl.scoring.stimuli.values import ITEM_COLUMNS, SUBJECT_COLUMNS
from pgdsl.studies.run_tables import POSITION_COLUMNS, WORD_COLUMNS, is_text, word_column

_ITEM_COLUMNS = (*ITEM_COLUMNS, "story", "text_id")
_TEXT_COLUMNS = (*_ITEM_COLUMNS, "stimulus_id", "sentence_id")
#: What eye trackers' reports and corpora call these.
_WORD_COLUMNS = (*WORD_COLUMNS, "ia", "ia_label")
_SUBJECT_COLUMNS = (*SUBJECT_COLUMNS, "recording_session_label", "sub_id", "pp_nr")
_SAMPLE_ROWS = 2000
#: A column with another name holds the words if this share of its cells agree with them.
_LEAST_AGREEMENT = 0.8


@attrs.frozen(eq=False)
class Join:
    """Which word each reading time is for. Among indices, -1 means none."""

    #: For each word, the labels of its text and then its position.
    keys: pl.DataFrame
    #: The columns of *keys* that hold those labels, with the item's first.
    labels: list[str]
    word_of_time: Integers
    previous_word: Integers
    notes: list[str]

    def reading_order(self) -> Integers:
        """Return the words by text and position. Texts go by number, or as they first occur."""
        *texts, position = self.keys.columns
        rows = self.keys.with_row_index("row")
        numbers = [pl.col(name).cast(pl.Int64, strict=False) for name in texts[:1]]
        first = [pl.first("row").over(texts)] if texts else []
        return rows.sort(*numbers, *first, position)["row"].cast(pl.Int64).to_numpy()


def join_times(
    words: Table,
    times: Table,
    on: Mapping[str, str],
    subject: str | None,
    word: str | None,
    shift: int,
    drop_mismatches: bool,
) -> Join:
    """Return the join of *times* to *words*, having checked both the keys and the words' text.

    *on* maps columns of *words* to those of *times*. The last is the word's position, and *shift*
    is added to it in *times*, whose words are in the column *word*.
    """
    on = {words.require(ours): times.require(theirs) for ours, theirs in on.items()}
    on = on or _usual_keys(words, times)
    word_keys, time_keys = _keys(words, list(on), 0), _keys(times, list(on.values()), shift)
    subject = times.require(subject) if subject else times.find(*_SUBJECT_COLUMNS)
    _refuse_repeats(words, word_keys, list(on), "add the column that tells them apart with --on.")
    _refuse_repeats(
        times,
        time_keys.with_columns(subject=times.keys(subject)) if subject else time_keys,
        [*on.values(), *filter(None, [subject])],
        "remove the extra rows, or name what tells them apart with --subject or --on.",
    )
    # Each time's word: by the keys as they are, and if the two tables count from different numbers.
    places = time_keys.unique()
    place_of_time = _look_up(time_keys, places)
    candidates = {s: _look_up(_shifted(places, s), word_keys)[place_of_time] for s in (0, 1, -1)}
    word_of_time = candidates[0]
    if all((found < 0).all() for found in candidates.values()):
        raise InputError(f"no row of {times.name} matches {words.name} on {', '.join(on)}")
    letters = _letters(shown_words(words))
    column = times.require(word) if word else _find_words(times, letters, candidates)
    if column:
        theirs = _letters(times.frame[column])
        wrong = {step: _differs(letters, theirs, found) for step, found in candidates.items()}
        faults = {step: (wrong[step] | (found < 0)).sum() for step, found in candidates.items()}
    else:
        faults = {step: (found < 0).sum() for step, found in candidates.items()}
    mismatches = np.flatnonzero(wrong[0]) if column else np.empty(0, int)
    fault = f"{counted(faults[0], 'row')} of {times.name} have a position that no word has"
    if column and mismatches.size:
        fault = _describe_mismatches(words, times, column, word_of_time, mismatches)
    # Times for texts that are not among the words fit no shift, so they say nothing of one.
    hopeless = np.all([found < 0 for found in candidates.values()], axis=0).sum()
    for step in (1, -1) if mismatches.size or not column else ():
        if 2 * (faults[step] - hopeless) < faults[0] - hopeless:
            raise InputError(fault, f"the positions are one apart: give --shift {shift + step}.")
    if not column:
        _refuse_renumbered_texts(word_keys, time_keys, on)
    if 2 * mismatches.size > (word_of_time >= 0).sum():
        raise InputError(fault, "most differ, so check the keys with --on and the column --word.")
    if mismatches.size and not drop_mismatches:
        raise InputError(fault, "correct them, or leave them out with --drop-mismatches.")

    pairs = (ours if ours == theirs else f"{ours} = {theirs}" for ours, theirs in on.items())
    check = f"the words agree with {column}" if column else "no column has the words to check that"
    each = f", with a time for each {subject}" * bool(subject)
    notes = [f"joined on {', '.join(pairs)}{each}; {check}."]
    if (unmatched := np.flatnonzero(word_of_time < 0)).size:
        rows = list_some(np.asarray(times.row_numbers)[unmatched].tolist())
        notes.append(f"no word for {counted(unmatched.size, 'row')} of {times.name}: {rows}.")
    if (untimed := np.setdiff1d(np.arange(len(words)), word_of_time)).size:
        rows = list_some(np.asarray(words.row_numbers)[untimed].tolist())
        notes.append(f"no reading time for {counted(untimed.size, 'row')} of {words.name}: {rows}.")
    notes += [f"left out, since {fault}."] if mismatches.size else []
    word_of_time[mismatches] = -1
    previous_word = _look_up(_shifted(word_keys, -1), word_keys)
    return Join(word_keys, _item_first(word_keys, on), word_of_time, previous_word, notes)


def _item_first(keys: pl.DataFrame, on: Mapping[str, str]) -> list[str]:
    """Folds go by item, whichever key was named first."""
    names = {
        key: set(map(fold_name, pair))
        for key, pair in zip(keys.columns[:-1], on.items(), strict=False)
    }
    usual = set(map(fold_name, _ITEM_COLUMNS))
    return sorted(names, key=lambda key: (not names[key] & usual, "condition" in names[key]))


def _refuse_renumbered_texts(
    ours: pl.DataFrame, theirs: pl.DataFrame, on: Mapping[str, str]
) -> None:
    """With no words to compare, only their numbers show that one table counts texts from 0."""
    for key, (our_name, their_name) in zip(ours.columns[:-1], on.items(), strict=False):
        own, other = (set(keys[key].cast(pl.Int64, strict=False)) for keys in (ours, theirs))
        if (
            None not in own | other
            and own != other
            and other in ({n + s for n in own} for s in (1, -1))
        ):
            raise InputError(
                f"the words' {our_name} counts from {min(own)}, and the times' {their_name} "
                f"from {min(other)}",
                hint="number them alike, or give the times a column with the words.",
            )


def _usual_keys(words: Table, times: Table) -> dict[str, str]:
    on = {}
    for names in (_TEXT_COLUMNS, ("condition",), POSITION_COLUMNS):
        shared = [name for name in names if words.find(name) and times.find(name)]
        ours, theirs = (table.find(*(shared or names)) for table in (words, times))
        if ours and theirs:
            # A run may write a column of this name too. The user's comes later, perhaps renamed.
            spellings = (fold_name(theirs), fold_name(f"input_{theirs}"))
            on[[ours, *(c for c in words.columns if fold_name(c) in spellings)][-1]] = theirs
        elif names is POSITION_COLUMNS:
            in_both = [name for name in times.columns if words.find(name)]
            raise InputError(
                f"{(times if ours else words).name} has no column for the word's position",
                hint="name the keys with the position last, as in --on item --on position=WordNr."
                + f" Both tables have {list_some(in_both)}." * bool(in_both),
            )
    return on


def _keys(table: Table, columns: list[str], shift: int) -> pl.DataFrame:
    labels = {f"text_{index}": table.keys(name) for index, name in enumerate(columns[:-1])}
    return pl.DataFrame({**labels, "position": table.integers(columns[-1]) + shift})


def _shifted(keys: pl.DataFrame, shift: int) -> pl.DataFrame:
    return keys.with_columns(pl.col("position") + shift)


def _look_up(wanted: pl.DataFrame, keys: pl.DataFrame) -> Integers:
    found = wanted.join(keys.with_row_index(), on=keys.columns, how="left", maintain_order="left")
    return found["index"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def _refuse_repeats(table: Table, keys: pl.DataFrame, columns: list[str], hint: str) -> None:
    if keys.n_unique() == len(keys):
        return
    repeated = keys.with_row_index().filter(keys.is_duplicated())
    groups = repeated.group_by(keys.columns, maintain_order=True).agg("index")["index"]

    def describe(indices: list[int]) -> str:
        key = ", ".join(f"{name} {table.frame[name][indices[0]].strip()}" for name in columns)
        return f"{key} (rows {list_some([table.row_numbers[index] for index in indices])})"

    shown = "; ".join(map(describe, groups.head(5).to_list()))
    more = f"; and {len(groups) - 5:,} more" if len(groups) > 5 else ""
    raise InputError(f"{table.name} has more than one row for {shown}{more}", hint)


def shown_words(table: Table) -> pl.Series:
    """Return the words as they were displayed."""
    return table.frame[word_column(table) or table.require(*_WORD_COLUMNS)].str.strip_chars()


def _letters(words: pl.Series) -> pl.Series:
    """Return *words* without case and punctuation, which experiment software often changes."""
    forms = words.unique()
    return words.replace_strict(forms, forms.str.to_lowercase().str.replace_all(r"%2c|[\W_]", ""))


def _differs(ours: pl.Series, theirs: pl.Series, word_of_time: Integers) -> Flags:
    differs: Flags = (ours.gather(word_of_time) != theirs).to_numpy()
    return differs & (word_of_time >= 0)


def _find_words(times: Table, letters: pl.Series, joins: Mapping[int, Integers]) -> str | None:
    """Return the column of *times* that has the words: by its name, or else by its cells."""
    for column in (word_column(times), *map(times.find, _WORD_COLUMNS)):
        if column and is_text(times, column):
            return column
    for word_of_time in joins.values():
        rows = np.flatnonzero(word_of_time >= 0)[:_SAMPLE_ROWS]
        for cells in times.frame[rows] if rows.size else ():
            if 1 - _differs(letters, _letters(cells), word_of_time[rows]).mean() > _LEAST_AGREEMENT:
                return cells.name
    return None


def _describe_mismatches(
    words: Table, times: Table, column: str, word_of_time: Integers, wrong: Integers
) -> str:
    ours, theirs = shown_words(words).to_list(), times.texts(column)
    rows = [
        f"row {times.row_numbers[index]} has '{theirs[index]}' for '{ours[word_of_time[index]]}'"
        for index in wrong
    ]
    return f"{times.name} and {words.name} differ in their words: {list_some(rows)}"
