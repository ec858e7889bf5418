"""The distribution over what comes next: its entropy and its likeliest outcomes."""

import math
from typing import NamedTuple

import numpy as np
from numba import uint64

from pgdsl.compute.arrays import (
    Floats,
    Integers,
    rows_from_starts,
    starts_from_rows,
    sum_by,
    take_rows,
)
from pgdsl.compute.kernels import bare_kernel
from pgdsl.parsing.charts import aligned_empty
from pgdsl.parsing.exact.arithmetic import Probability, Ring, load, plus, store, times, zero_like
from pgdsl.parsing.scores import END_OF_SENTENCE
from pgdsl.parsing.token_vectors import Predictions
from pgdsl.pcfg.rule_table import RuleTable
from pgdsl.pcfg.tables.records import LANES, Tables

Outcomes = tuple[tuple[str, float], ...]


class Families(NamedTuple):
    """Terminals whose entries are multiples of one another, so that one logarithm serves them all.

    A terminal's probability is its family's times its *share*. Members are sorted by share.
    """

    entry_starts: Integers
    entry_categories: Integers
    entry_weights: Floats
    member_starts: Integers
    members: Integers
    shares: Floats
    share_entropies: Floats


class NextWords:
    """Reads the distribution off the predictions of all categories."""

    def __init__(self, rules: RuleTable, families: Families) -> None:
        self.names = [*rules.words, *(f"<{name}>" for name in rules.word_classes), END_OF_SENTENCE]
        self.families = families

    def at(self, predictions: Predictions, top: int) -> tuple[Floats, list[Outcomes]]:
        """Return for each column the entropy in bits, and the *top* likeliest outcomes.

        Outcomes that tie come in alphabetical order, then word classes, then the end.
        """
        predicted, endings, logarithmic = predictions
        if logarithmic:
            predicted, endings = np.exp(predicted), np.exp(endings)
        families, entropies = self.families, -endings * _log(endings)
        # Each row has one place more than *top*, into which an outcome is put before it moves up.
        best = np.zeros((len(endings), min(top, len(self.names)) + 1), np.int64)
        probabilities = np.zeros(best.shape)
        best[:, 0], probabilities[:, 0] = len(self.names) - 1, endings
        slots = aligned_empty((predicted.shape[1] + 1) * LANES, np.float64)
        for first in range(0, len(endings), LANES):
            own, count = slice(first, first + LANES), min(LANES, len(endings) - first)
            slots[:] = 0
            slots.reshape(-1, LANES)[:-1, :count] = predicted[own].T
            masses = np.empty((count, len(families.share_entropies)))
            _weigh(Probability(), families, slots, masses)
            for column, row in enumerate(masses, start=first):
                _rank(families, row, best[column], probabilities[column])
                entropies[column] += np.einsum("i,i", row, families.share_entropies - _log(row))
        entropies, best, probabilities = entropies.clip(0) + 0, best[:, :-1], probabilities[:, :-1]
        return entropies / math.log(2), [
            tuple((self.names[outcome], min(p, 1.0)) for outcome, p in zip(*row, strict=True) if p)
            for row in zip(best.tolist(), probabilities.tolist(), strict=True)
        ]


def find_families(tables: Tables) -> Families:
    starts, owners = tables.entry_starts, rows_from_starts(tables.entry_starts)
    sizes = sum_by(owners, tables.entry_weights, len(starts) - 1)
    profiles = tables.entry_weights / sizes[owners]
    # Dropping a float's last bits lets profiles match that differ only by rounding.
    keys = np.column_stack((tables.entry_categories, (profiles.view(np.int64) + 8) >> 4)).tobytes()
    # In the order of their entries' number, the processor foresees where each family's loop ends.
    terminals = np.flatnonzero(sizes)
    terminals = terminals[np.argsort(np.diff(starts)[terminals], kind="stable")]
    bounds = zip(
        (16 * starts[terminals]).tolist(), (16 * starts[terminals + 1]).tolist(), strict=True
    )
    numbers: dict[bytes, int] = {}
    families = np.array([numbers.setdefault(keys[a:b], len(numbers)) for a, b in bounds], np.int64)

    order = np.lexsort((-sizes[terminals], families))
    members, families = terminals[order], families[order]
    member_starts = starts_from_rows(families, len(numbers))
    family_sizes = sum_by(families, sizes[members], len(numbers))
    shares = sizes[members] / family_sizes[families]
    entry_starts, entries = take_rows(starts, members[member_starts[:-1]])
    return Families(
        entry_starts.astype(np.uint32),
        tables.entry_categories[entries],
        profiles[entries] * family_sizes[rows_from_starts(entry_starts)],
        member_starts,
        members,
        shares,
        sum_by(families, -shares * np.log(shares), len(numbers)),
    )


def _log(probabilities: Floats) -> Floats:
    """Return logarithms that are finite, so that an impossible outcome adds no entropy."""
    return np.asarray(np.log(np.maximum(probabilities, np.finfo(float).tiny)))


@bare_kernel
def _weigh(ring: Ring, families: Families, slots: Floats, masses: Floats) -> None:
    """Fill in each family's probability in each lane of *slots*: a block for each category."""
    spare = len(slots) - LANES
    for family in range(masses.shape[1]):
        mass = zero_like(ring, load(slots, 0))
        for entry in range(families.entry_starts[family], families.entry_starts[family + 1]):
            predicted = load(slots, families.entry_categories[entry] * LANES)
            mass = plus(ring, mass, times(ring, predicted, families.entry_weights[entry]))
        store(slots, spare, mass)
        for lane in range(len(masses)):
            masses[lane, family] = slots[uint64(spare + lane)]


@bare_kernel
def _rank(families: Families, masses: Floats, best: Integers, probabilities: Floats) -> None:
    """Add the likeliest terminals to a ranking of outcomes, whose last place is a spare one."""
    top = len(best) - 1
    for family in range(len(masses) if top else 0):
        if masses[family] < probabilities[top - 1] or not masses[family]:
            continue
        for at in range(families.member_starts[family], families.member_starts[family + 1]):
            place, outcome = top, families.members[at]
            probability = masses[family] * families.shares[at]
            while place > 0:
                above = probabilities[place - 1]
                if probability < above or (probability == above and outcome > best[place - 1]):
                    break
                best[place], probabilities[place] = best[place - 1], above
                place -= 1
            best[place], probabilities[place] = outcome, probability
            if place == top:
                break
