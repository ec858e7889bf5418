"""Finds the words of a table's rows in the whole text that another of its columns gives."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pgdsl.text.sentences import displayed_words

_NOT_SPELLING = re.compile(r"[\W_]+")


class Shown(NamedTuple):
    """A stretch of a text, and the index of its row. What only gives context has none."""

    text: str
    row: int | None


def spelling(text: str) -> str:
    """Return *text* without its punctuation, spaces and capitals."""
    return _NOT_SPELLING.sub("", text).casefold()


def place_in_text(
    text: str, rows: Sequence[Shown], positions: Sequence[int] | None
) -> list[Shown] | None:
    """Return all words of *text*, each with its row if it has one; None if the *rows* do not fit.

    Where a word could be in several places, its *positions* decide.
    """
    words = displayed_words(text)
    wanted, found = [spelling(row.text) for row in rows], list(map(spelling, words))
    if wanted != found and "".join(wanted) == "".join(found):
        return list(rows)  # All is there, in other pieces.
    places = _earliest(wanted, found)
    if places is None:
        return None
    latest = [len(found) - 1 - place for place in _earliest(wanted[::-1], found[::-1]) or ()][::-1]
    if places != latest:
        counted_from = ([place - first for place in positions or ()] for first in (1, 0))
        fitting = (
            places
            for places in counted_from
            if [found[place] for place in places if 0 <= place < len(found)] == wanted
        )
        if (places := next(fitting, None)) is None:
            return None
    owners = dict(zip(places, rows, strict=True))
    return [Shown(word, owners[n].row if n in owners else None) for n, word in enumerate(words)]


def _earliest(wanted: Sequence[str], found: list[str]) -> list[int] | None:
    places = [-1]
    try:
        for word in wanted:
            places.append(found.index(word, places[-1] + 1))
    except ValueError:
        return None
    return places[1:]
