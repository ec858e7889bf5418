"""The tree with the most brackets that are expected to be right (Goodman 1996).

The likeliest derivation is a poor guide where one tree has many, as with latent subcategories.
"""

from collections.abc import Collection, Sequence

import numpy as np

from pgdsl.compute.arrays import Floats, Values
from pgdsl.parsing.dense.span_counts import DenseSpanCounts
from pgdsl.parsing.engine import Engine
from pgdsl.parsing.structure.outer import OuterWeights
from pgdsl.parsing.structure.prefix_chart import PrefixChart
from pgdsl.treebanks.evaluation.brackets import Bracket, plain_label

#: A bracket raises F1 if it is likelier than half of F1.
_LEAST_PROBABILITY = 0.4


class Bracketer:
    """Proposes brackets in the grammar's shown labels. Several threads may use one at once."""

    def __init__(self, engine: Engine, treebank_labels: Collection[str]) -> None:
        rules, settings = engine.compiled.rules, engine.compiled.settings
        is_phrase = rules.lexical_masses() <= 0.5
        labels = {"": 0}
        numbers = np.zeros(rules.category_count, np.int64)
        for number in np.flatnonzero(is_phrase).tolist():
            label = rules.categories[number]
            if settings.intermediate_mark and label.startswith(settings.intermediate_mark):
                continue
            if settings.annotation_mark:
                label = label.partition(settings.annotation_mark)[0]
            if label not in treebank_labels:
                # The part of a mixture has a prefix.
                label = label.rpartition(".")[2]
            numbers[number] = labels.setdefault(plain_label(label), len(labels))
        self._labels = list(labels)[1:]
        tables, self._engine, self._dense = engine.compiled.tables, engine, None
        self._numbers, self._outer = numbers[tables.categories], OuterWeights(tables)
        if engine.reader.is_dense:
            self._dense = DenseSpanCounts(tables, self._numbers, engine.prepared.head_ranks())

    def propose(
        self, sentences: Sequence[Sequence[int]]
    ) -> list[tuple[Values, list[Bracket] | None]]:
        """Return each sentence's weights, and its brackets unless it is rejected or too long.

        The weights add up to the sentence's, but need not be its terminals' own: the dense counts
        find no prefix's weight, and a second parse for those would add a third to the time.
        """
        return list(map(self._propose, sentences))

    def _propose(self, terminals: Sequence[int]) -> tuple[Values, list[Bracket] | None]:
        if not (found := self._dense and self._dense.read(terminals)):
            return self._propose_sparsely(terminals)
        weights = np.append(np.zeros(len(terminals) - 1), found.log_weight)
        return weights, self._brackets(found.counts)

    def _propose_sparsely(self, terminals: Sequence[int]) -> tuple[Values, list[Bracket] | None]:
        """This chart has the weights too, but it keeps more than theirs and may not fit."""
        chart, weights = self._outer.reader.read_one(terminals)
        if not np.isfinite(weights.real.sum()):
            return self._engine.reader.read([terminals])[0], None
        counts = self._outer.span_counts(PrefixChart(chart, len(terminals) - 1), self._numbers)
        return weights, self._brackets(counts)

    def _brackets(self, counts: Floats) -> list[Bracket]:
        gains = np.maximum(np.minimum(counts[:, :, 1:], 1) - _LEAST_PROBABILITY, 0)
        return [
            Bracket(self._labels[label], start, end)
            for start, end in best_spans(gains.sum(axis=2))
            for label in np.flatnonzero(gains[start, end])
        ]


def best_spans(gains: Floats) -> list[tuple[int, int]]:
    """Return the spans of the binary tree with the greatest total of ``gains[start, end]``."""
    size = len(gains)
    totals, cuts = gains.copy(), np.zeros(gains.shape, np.int64)
    for length in range(2, size + 1):
        starts = np.arange(size - length + 1)
        middles = starts[:, None] + np.arange(1, length)
        sums = totals[starts[:, None], middles] + totals[middles, starts[:, None] + length]
        totals[starts, starts + length] += sums.max(axis=1)
        cuts[starts, starts + length] = starts + 1 + sums.argmax(axis=1)
    spans = [(0, size)]
    for start, end in spans:
        if end - start > 1:
            spans += [(start, int(cuts[start, end])), (int(cuts[start, end]), end)]
    return spans
