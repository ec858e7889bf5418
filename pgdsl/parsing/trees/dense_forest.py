"""The forests of whole sentences from the dense kernel, which is quicker on a broad grammar."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pgdsl.compute.arrays import Floats, Integers
from pgdsl.parsing.dense.chart import DenseChart
from pgdsl.parsing.dense.reader import MOST_SENTENCE_BYTES
from pgdsl.parsing.dense.schedule import IDLE, find_columns, plan_steps
from pgdsl.parsing.dense.tables import (
    MOST_DENSE_TOKENS_FOR_DERIVATIONS,
    DenseTables,
    write_dense_tables,
)
from pgdsl.parsing.exact.arithmetic import LOG_ZERO, Best
from pgdsl.parsing.prepared import Prepared
from pgdsl.parsing.token_vectors import look_up_tokens
from pgdsl.parsing.trees.forest import Forest
from pgdsl.parsing.trees.forest_kernel import NO_ROW, Spans
from pgdsl.parsing.trees.rule_index import RuleIndex
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.tables.records import LANES, Tables, map_weights


class DenseForests:
    """Several threads may use one of these."""

    def __init__(self, index: RuleIndex, compiled: CompiledGrammar, prepared: Prepared) -> None:
        self._index, self._charts = index, threading.local()
        self._tables, self._dense = prepared.kept("best", lambda: _best_tables(compiled, prepared))
        categories = self._tables.categories
        in_use = np.flatnonzero(categories >= 0)
        self._rows = np.full(index.table.category_count, NO_ROW)
        self._rows[categories[in_use]] = in_use * LANES

    def forest(self, terminals: Sequence[int]) -> Forest | None:
        """Return a forest that is valid until this thread asks for another.

        There is none for a sentence that is empty, impossible or too long.
        """
        count, size = len(terminals) - 1, len(self._tables.categories)
        is_short = (
            count <= MOST_DENSE_TOKENS_FOR_DERIVATIONS
            and 8 * size * count**2 // 2 <= MOST_SENTENCE_BYTES
        )
        if min(terminals[:-1], default=-1) < 0 or not is_short:
            return None
        if not hasattr(self._charts, "chart"):
            self._charts.chart = DenseChart(Best(), self._tables, self._dense)
        tokens = look_up_tokens(self._tables, [terminals])
        steps = plan_steps(columns := find_columns(tokens))
        chart = self._charts.chart.find_inner(tokens, columns, steps)

        # In one sentence, a column's number is its length.
        turns, lanes = np.nonzero(steps.columns != IDLE)
        ends, offsets = steps.columns[turns, lanes], np.zeros((count + 1, count + 1), np.int64)
        offsets[ends, ends - steps.lengths[turns, lanes]] = turns * size * LANES + lanes
        if chart.categories[offsets[count, 0] + self._tables.start * LANES] < LOG_ZERO / 2:
            return None
        rows: Integers = np.repeat(self._rows[:, None], count + 1, axis=1)
        spans = Spans(rows, offsets, chart.categories, self._index.weights.empty)
        return _DenseForest(self._index, terminals, np.zeros(count + 1), spans)


def _best_tables(compiled: CompiledGrammar, prepared: Prepared) -> tuple[Tables, DenseTables]:
    """Return tables that have the logarithms of best weights, in both forms."""
    tables = compiled.weightings.best_tables(predicts=False)
    # Programs are written for sums and products, and serve for maxima as they are.
    plain = map_weights(tables, np.exp)
    dense = write_dense_tables(plain, prepared.head_ranks(), np.arange(len(tables.categories)))
    return tables, map_weights(dense, np.log)


class _DenseForest(Forest):
    def __init__(
        self, index: RuleIndex, terminals: Sequence[int], scales: Floats, spans: Spans
    ) -> None:
        super().__init__(index, terminals, scales)
        self._given = spans

    @cached_property
    def _spans(self) -> Spans:
        return self._given
