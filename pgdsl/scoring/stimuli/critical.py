"""Reads the column that says which word is the critical one, and checks that it does."""

from collections.abc import Sequence
from itertools import accumulate, cycle

import attrs
import numpy as np

from pgdsl.errors import InputError
from pgdsl.io.tables import Table
from pgdsl.prose import list_some
from pgdsl.scoring.stimuli.columns import MISSING, is_blank
from pgdsl.scoring.stimuli.contexts import spelling
from pgdsl.scoring.stimuli.values import Stimuli, Stimulus
from pgdsl.text.sentences import displayed_words

_YES = ["1", "true", "t", "yes", "y", "x", "*", "critical", "crit", "target", "ja", "wahr", "waar"]
_NO = ["0", "false", "f", "no", "n", "-", "nein", "nee", "falsch", "onwaar"]


def critical_positions(table: Table, column: str | None, first: int | None) -> list[int | None]:
    """Return the positions in *column*, counted from 1. A filler's cell may be empty.

    *first* is the number of a stimulus's first word, if the user has stated it.
    """
    if column is None:
        return [None] * len(table)
    numbers = table.numbers(column, allow_missing=True)
    stated = numbers[~np.isnan(numbers)]
    says_whether = table.keys(column).str.to_lowercase().is_in(["true", "false"]).any()
    if says_whether or (first is None and len(stated) > 1 and set(stated) in ({1}, {0, 1})):
        raise InputError(
            f"{table.name}: the column {column} has only {'1' if stated.all() else '0 and 1'}, "
            "so it seems to say whether there is a critical word, and not where",
            hint="give the word's position. If these are positions, confirm with --critical-from.",
        )
    first = 1 if first is None else first
    for index in np.flatnonzero((numbers < first) | (numbers % 1 > 0))[:1].tolist():
        raise InputError(
            f"{table.place(index, column)}: {numbers[index]:g} is not a word's position",
            hint="if the first word is word 0, add --critical-from 0." if first else None,
        )
    return [None if n != n else int(n) - first + 1 for n in numbers.tolist()]


def holds_words(table: Table, column: str) -> bool:
    """Tell whether *column* has the critical words themselves, and not positions or flags."""
    cells = table.keys(column).filter(~is_blank(table.frame[table.require(column)]))
    are_words = cells.str.contains(r"\pL") & ~cells.str.to_lowercase().is_in([*_YES, *_NO])
    return 2 * are_words.sum() > len(cells)


def with_critical_words(stimuli: Stimuli, table: Table, columns: Sequence[str]) -> Stimuli:
    """Return *stimuli* with the words in *columns*, of which each condition column may have one."""
    places = [stimuli.columns.index(table.require(name)) for name in columns]
    items = []
    for item, place in zip(stimuli.items, cycle(places)):
        stated = {cell.values[place].strip() for cell in item.cells} - {"", *MISSING}
        if len(stated) > 1:
            raise InputError(
                f"{item.label}: the rows disagree on the critical word: {list_some(sorted(stated))}"
            )
        items.append(attrs.evolve(item, critical_word=min(stated, default="")))
    return attrs.evolve(stimuli, items=items, has_critical=True)


def find_critical_word(stimulus: Stimulus, words: Sequence[str]) -> int:
    """Return where among *words* the critical word stands, or a critical phrase begins."""
    wanted = list(map(spelling, displayed_words(stimulus.critical_word)))
    spelt = list(map(spelling, words))
    found = [at + 1 for at in range(len(spelt)) if spelt[at : at + len(wanted)] == wanted]
    if len(found) == 1:
        return found[0]
    word = f'{stimulus.label}: the critical word "{stimulus.critical_word}"'
    if found:
        hint = "add the words after it to that cell, or give positions in the whole column."
        raise InputError(f"{word} is at positions {list_some(found)}", hint)
    raise InputError(f"{word} is not in: {' '.join(words)[:200]}", "spell it as it is there.")


def check_not_regions(stimuli: Stimuli) -> None:
    """Refuse critical positions that fall inside regions, but would all do as regions' numbers."""
    inside = None
    for item in stimuli.items:
        if item.critical is None:
            continue
        if item.critical > len(item.cells):
            return
        starts = accumulate((len(displayed_words(cell.text)) for cell in item.cells), initial=1)
        inside = inside or (None if item.critical in starts else item)
    if inside and stimuli.has_regions:
        raise InputError(
            f"{inside.label}: the critical position {inside.critical} may count regions or words",
            hint="it must count words. If it does, confirm that with --critical-from 1.",
        )


def critical_flags(table: Table, column: str, texts: Sequence[Sequence[int]]) -> set[int] | None:
    """Return which rows of a table of words *column* flags; None if it holds positions instead."""
    cells = table.keys(column).str.to_lowercase()
    is_set = cells.is_in(_YES)
    if not (is_set | cells.is_in(_NO) | is_blank(table.frame[table.require(column)])).all():
        return None
    flags = set(is_set.arg_true())
    varies = any(len({index in flags for index in rows}) > 1 for rows in texts)
    return flags if varies else None
