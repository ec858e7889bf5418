"""Observations of orders, and the shares that a model is fitted to.

A *condition* is one set of constituents, a *cell* one order in one condition, and an
*observation* one number of the user's table.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property

import attrs
import numpy as np

from pgdsl.compute.arrays import Flags, Floats, Integers
from pgdsl.grammar.orders import Kind, exchanges

#: Orders that were never observed get cells of their own in conditions with at most this many.
MAX_FILLED_ORDERS = 720

KindOrder = tuple[Kind, ...]


class ValueKind(StrEnum):
    """What a table's numbers are."""

    PROPORTIONS = "proportions"
    COUNTS = "counts"
    RATINGS = "ratings"


def distinct_orders(kinds: Sequence[Kind]) -> Iterator[KindOrder]:
    """Yield each order of *kinds* once, though some may be alike."""
    if not kinds:
        yield ()
    for first in dict.fromkeys(kinds):
        rest = list(kinds)
        rest.remove(first)
        yield from ((first, *order) for order in distinct_orders(rest))


def count_distinct_orders(kinds: Sequence[Kind]) -> int:
    """Return how many orders `distinct_orders` yields."""
    return math.factorial(len(kinds)) // exchanges(kinds)


@attrs.frozen
class Condition:
    """The *orders* of one set of constituents, and how the table spells them.

    The orders listed share all the probability, unless the condition *is_sparse*: then there are
    others, which were never observed and are too many to list.
    """

    name: str
    orders: tuple[KindOrder, ...]
    spellings: tuple[str, ...]
    is_sparse: bool = False

    @property
    def kinds(self) -> KindOrder:
        return self.orders[0]


@attrs.frozen(eq=False)
class Shares:
    """For each cell: its *observed* share, and its condition's *total* of counts or ratings.

    A cell that is not *included* takes no part, and the others of its condition share 1.
    """

    observed: Floats
    totals: Floats
    included: Flags
    #: How much its condition weighs: its total count, or else 1.
    sizes: Floats


@attrs.frozen(eq=False, slots=False)
class OrderData:
    """A table of orders, read and checked. Observation i is *numbers[i]*, in cell *cells[i]*."""

    name: str
    values: ValueKind
    conditions: tuple[Condition, ...]
    cells: Integers
    numbers: Floats
    #: For ``participant`` and ``item``, where given: the group of each observation, from 0.
    groups: Mapping[str, Integers]
    #: Every kind of constituent, by label in the table's order, with the table's name for it.
    kinds: Mapping[Kind, str]
    #: The table's labels and values that stand for others in a grammar.
    names: Mapping[str, str]
    #: What is added to each rating.
    shift: float = 0.0
    notes: tuple[str, ...] = ()

    @cached_property
    def orders(self) -> list[KindOrder]:
        """The order of each cell."""
        return [order for condition in self.conditions for order in condition.orders]

    @cached_property
    def condition_of(self) -> Integers:
        """The number of each cell's condition."""
        sizes = [len(condition.orders) for condition in self.conditions]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def starts(self) -> Integers:
        """The first cell of each condition."""
        return np.flatnonzero(np.diff(self.condition_of, prepend=-1))

    @property
    def is_sparse(self) -> bool:
        return any(condition.is_sparse for condition in self.conditions)

    def condition_sums(self, by_cell: Floats) -> Floats:
        """Return for each cell the sum of *by_cell* over its condition."""
        return np.add.reduceat(by_cell, self.starts)[self.condition_of]

    def cell_values(self, kept: Flags | None = None) -> tuple[Floats, Floats]:
        """Return each cell's total count or mean rating, and how many observations it has."""
        weights = np.ones(len(self.cells)) if kept is None else kept.astype(float)
        sizes = np.bincount(self.cells, weights, len(self.orders))
        sums = np.bincount(self.cells, weights * (self.numbers + self.shift), len(self.orders))
        if self.values is ValueKind.RATINGS:
            return np.maximum(sums, 0) / np.maximum(sizes, 1), sizes.astype(float)
        return sums.astype(float), sizes.astype(float)

    def shares(self, kept: Flags | None = None, included: Flags | None = None) -> Shares:
        """Return the shares according to the observations *kept*, among the cells *included*."""
        amounts, sizes = self.cell_values(kept)
        is_whole = included is None
        if included is None:
            included = sizes > 0 if self.values is ValueKind.RATINGS else np.ones(len(sizes), bool)
        totals = self.condition_sums(amounts * included)
        if self.values is ValueKind.PROPORTIONS and is_whole:
            totals = totals.round()  # Printed proportions are fitted as printed.
        included = included & (totals > 0)
        weights = np.where(included, totals if self.values is ValueKind.COUNTS else 1.0, 0)
        return Shares(amounts * included / np.where(included, totals, 1), totals, included, weights)
