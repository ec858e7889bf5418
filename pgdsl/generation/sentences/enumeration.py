"""Lists a grammar's sentences, the shortest first, working out no more than is asked for."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cache
from heapq import merge
from itertools import groupby, tee
from typing import Any

import numpy as np

from pgdsl.errors import InputError
from pgdsl.language.checks.names import reachable_from
from pgdsl.pcfg.expansions import Expansions
from pgdsl.pcfg.masses.totals import empty_masses
from pgdsl.pcfg.rule_table import RuleTable

Tokens = tuple[str, ...]
Body = tuple[int, ...]


def shortest_sentences(table: RuleTable, most_words: int) -> Iterator[Tokens]:
    """Yield each sentence of up to *most_words* tokens once: by length, then alphabetically."""
    strings = _Strings(table)
    try:
        for length in range(most_words + 1):
            yield from strings.of_category(table.start, length)
    except RecursionError:
        message = f"this grammar's sentences of {length} words are nested too deeply to list"
        raise InputError(message) from None


def _replayed(produce: Callable[..., Iterable[Tokens]]) -> Callable[..., Iterator[Tokens]]:
    """Return *produce* with each of its streams computed once, and only as far as it is read."""

    @cache
    def stream(*arguments: Any) -> Iterator[Tokens]:
        return tee(produce(*arguments), 1)[0]

    return lambda *arguments: copy(stream(*arguments))


def _union(streams: Iterable[Iterable[Tokens]]) -> Iterator[Tokens]:
    for tokens, _ in groupby(merge(*streams)):
        yield tokens


class _Strings:
    """Sorted streams of the strings of one length."""

    def __init__(self, table: RuleTable) -> None:
        self._expansions = expansions = Expansions(table)
        self._bodies = {
            head: [body for body, weight in expansions.bodies(head) if weight]
            for head in range(table.category_count)
        }
        self._nullable = set(np.flatnonzero(empty_masses(table)).tolist())
        self._unit_children = {head: self._list_unit_children(head) for head in self._bodies}
        self.of_category = _replayed(self._list_category)
        self._branching = _replayed(self._list_branching)
        self._of_body = _replayed(self._list_body)

    def _list_unit_children(self, category: int) -> set[int]:
        """Return the children that can hold all of a category's words."""
        children: set[int] = set()
        for body in self._bodies[category]:
            solid = [child for child in body if child not in self._nullable]
            if len(solid) <= 1:
                children.update(solid or body)
        return children

    def _list_category(self, category: int, length: int) -> Iterable[Tokens]:
        if not length:
            return [()] if category in self._nullable else []
        # Chains of only children are followed here, so that no stream waits for itself.
        reached = reachable_from(category, self._unit_children)
        return _union(self._branching(each, length) for each in reached)

    def _list_branching(self, category: int, length: int) -> Iterable[Tokens]:
        """Return the strings of a category that no one child holds all of."""
        if length == 1:
            return sorted((word,) for word, weight in self._expansions.words(category) if weight)
        return _union(self._of_body(body, length, length - 1) for body in self._bodies[category])

    def _list_body(self, body: Body, length: int, most_each: int) -> Iterable[Tokens]:
        if not body:
            return [] if length else [()]
        sizes = range(0 if body[1:] else length, most_each + 1)
        return _union(self._joined(body, size, length - size, most_each) for size in sizes)

    def _joined(self, body: Body, size: int, rest: int, most_each: int) -> Iterator[Tokens]:
        for first in self.of_category(body[0], size):
            others = None
            for others in self._of_body(body[1:], rest, min(rest, most_each)):
                yield first + others
            if others is None:
                return
