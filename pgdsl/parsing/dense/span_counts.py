"""Expected counts of labelled spans from the dense kernels, the quicker on a broad grammar."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import Floats, Integers
from pgdsl.parsing.dense.chart import DenseChart
from pgdsl.parsing.dense.programs import write_outer_program
from pgdsl.parsing.dense.reader import LIGHTEST_PREFIX, MOST_SENTENCE_BYTES, scaled
from pgdsl.parsing.dense.schedule import IDLE, find_columns, plan_steps
from pgdsl.parsing.dense.tables import (
    MOST_DENSE_TOKENS_FOR_DERIVATIONS,
    group_order,
    write_dense_tables,
)
from pgdsl.parsing.exact.arithmetic import Probability
from pgdsl.parsing.token_vectors import look_up_tokens
from pgdsl.pcfg.tables.records import Tables


class SpanCounts(NamedTuple):
    #: The natural logarithm of the sentence's probability.
    log_weight: float
    #: The expected number of nodes by start, end and label, given the whole sentence.
    counts: Floats


class DenseSpanCounts:
    """Counts nodes by the *labels* of their categories, but for label 0. Threads may share one."""

    def __init__(self, tables: Tables, labels: Integers, ranks: Integers | None = None) -> None:
        given = np.append(tables.start, np.flatnonzero(labels))
        self._tables, self._labels, self._label_count = tables, labels[given], labels.max() + 1
        self._dense = write_dense_tables(tables, ranks, given)
        self._outer = write_outer_program(tables, group_order(tables, ranks), given)
        self._span_bytes = 8 * (3 * len(tables.group_targets) + len(given))
        self._charts = threading.local()

    def read(self, terminals: Sequence[int]) -> SpanCounts | None:
        """Return None for a sentence that is empty, impossible, too long, or close to underflow."""
        length = len(terminals) - 1
        is_short = (
            length <= MOST_DENSE_TOKENS_FOR_DERIVATIONS
            and length**2 // 2 * self._span_bytes <= MOST_SENTENCE_BYTES
        )
        if min(terminals[:-1], default=-1) < 0 or not is_short:
            return None
        if not hasattr(self._charts, "chart"):
            self._charts.chart = DenseChart(Probability(), self._tables, self._dense)
        tokens, scales = scaled(look_up_tokens(self._tables, [terminals]), None)
        columns = find_columns(tokens)
        steps = plan_steps(columns).keeping_rows()
        spans = self._charts.chart.find_inner(tokens, columns, steps)
        if not spans.wholes[length] > LIGHTEST_PREFIX:
            return None
        by_step = self._charts.chart.find_counts(
            self._outer, spans, self._labels, self._label_count
        )

        turns, lanes = np.nonzero(steps.columns != IDLE)
        ends = steps.columns[turns, lanes]
        counts = np.zeros((length, length + 1, self._label_count))
        counts[ends - steps.lengths[turns, lanes], ends] = by_step[turns, :, lanes]
        return SpanCounts(float(np.log(spans.wholes[length]) + np.log(scales).sum()), counts)
