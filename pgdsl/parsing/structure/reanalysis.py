"""How far each word overturns what was believed about the words before it.

A *belief* is that a node with some label begins at some word. Its probability given a prefix is
the sum over all trees, which takes a pass backwards through the chart for each prefix.
"""

import math
from collections.abc import Sequence

import numpy as np

from pgdsl.compute.arrays import Floats
from pgdsl.parsing.structure.outer import OuterWeights, count_spans
from pgdsl.parsing.structure.paths import in_lanes, write_paths
from pgdsl.parsing.structure.prefix_chart import (
    PrefixChart,
    batches,
    complete,
    shown_labels,
    sum_by_label,
)
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.tables.closures import factors_of
from pgdsl.pcfg.tables.records import LANES

#: A node counts if it holds one of this many tokens before the word. That bounds each pass.
TOKENS_RECONSIDERED = 12
_ROUNDING_BITS = 1e-10


class BeliefChanges:
    """Several threads may use one of these at once."""

    def __init__(self, compiled: CompiledGrammar) -> None:
        self._outer = OuterWeights(compiled.tables)
        self._left_parents = write_paths(factors_of(compiled.tables.left_corners).reversed())
        # Number 0 takes the hidden categories.
        labels = ["", *(label or "" for label in shown_labels(compiled))]
        self._labels = np.unique(labels, return_inverse=True)[1][1:]
        self._label_count = self._labels.max() + 1

    def greatest(self, terminals: Sequence[int]) -> list[float]:
        """Return in bits the greatest rise in a belief at each terminal, until the sentence fails.

        There are no values for a sentence whose probabilities need the range of logarithms.
        """
        chart, weights = self._outer.reader.read_one(terminals)
        if chart.ring.logarithmic:
            return []
        possible = int(np.isfinite(weights).sum())
        prefix = PrefixChart(chart, min(possible, len(terminals) - 1))
        rises, before = [], np.zeros((self._label_count, 0))
        for lasts in batches(0, possible):
            after, remembered = self._beliefs(prefix, lasts)
            for lane, last in enumerate(lasts):
                rises.append(_greatest_rise(before[1:], after[1:, :last, lane]))
                before = remembered[:, : last + 1, lane]
        return rises

    def _beliefs(self, prefix: PrefixChart, lasts: range) -> tuple[Floats, Floats]:
        """Return the expected number of nodes by label and start, in a lane for each of *lasts*.

        The second array has only those nodes that the next word will still reconsider.
        """
        flat = in_lanes(self._label_count * lasts.stop)
        counts = flat.reshape(self._label_count, lasts.stop, LANES)
        begins = prefix.last_words(lasts)
        for start in reversed(range(len(begins))):
            prefix.close_predicted(self._left_parents, start, begins[start])
            counts[:, start] = sum_by_label(self._labels, prefix.predicted[start], begins[start])
            complete(prefix.items[start], prefix.items[start].heads, begins[start], begins[:start])

        # A node that ends at the oldest column is reconsidered by this word, and not by the next.
        oldest = np.arange(LANES) + lasts.start + 1 - TOKENS_RECONSIDERED
        after, remembered = counts.copy(), counts.copy()
        first_end = max(oldest[0], 1)
        for end, column in self._outer.given_prefixes(prefix, lasts, begins, first_end, lasts.stop):
            flat[:] = 0
            count_spans(prefix.chart.ring, column, column.inner, self._labels, flat, lasts.stop)
            after += counts * (end >= oldest)
            remembered += counts * (end > oldest)
        return after, remembered


def _greatest_rise(before: Floats, after: Floats) -> float:
    """A second node with the same label and start, as in adjunction, is no new belief."""
    before, after = np.minimum(before, 1), np.minimum(after, 1)
    rose = (after > before) & (before > 0)
    bits = (after[rose] * np.log(after[rose] / before[rose])).max(initial=0) / math.log(2)
    return float(bits) if bits > _ROUNDING_BITS else 0.0
