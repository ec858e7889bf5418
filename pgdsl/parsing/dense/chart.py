"""The memory of the dense kernels, and their calls for one batch of sentences."""

import numpy as np

from pgdsl.compute.arrays import Integers, Values
from pgdsl.parsing.charts import aligned_empty
from pgdsl.parsing.dense.forward import Prefixes, find_prefix_weights
from pgdsl.parsing.dense.inner import STEPS_A_ROUND, Spans, Splits, find_inner_weights
from pgdsl.parsing.dense.outer import Counts, find_counts
from pgdsl.parsing.dense.programs import STRETCH, Program
from pgdsl.parsing.dense.rows import Rows, Workspace
from pgdsl.parsing.dense.schedule import ROOT, Columns, Steps, plan_passes
from pgdsl.parsing.dense.tables import DenseTables
from pgdsl.parsing.exact.arithmetic import LOG_ZERO, Ring
from pgdsl.parsing.token_vectors import Tokens
from pgdsl.pcfg.tables.records import LANES, Tables


class DenseChart:
    """For one thread at a time. What it returns is valid until it is asked again."""

    def __init__(self, ring: Ring, tables: Tables, dense: DenseTables) -> None:
        self.ring, self.tables, (self._programs, self._prediction) = ring, tables, dense
        self.dtype, self.width = tables.entry_weights.dtype, len(dense.prediction.head_slots)
        self._memory: dict[str, Values] = {}
        # The forward kernel uses a slot beyond those of the categories.
        slot_count = 1 + max(
            self._programs.for_words.slot_count, self._programs.for_phrases.slot_count
        )
        self._work = Workspace(
            slots=self._array("slots", slot_count * LANES),
            sums=self._array("sums", STEPS_A_ROUND * LANES * (self.width + STRETCH)),
            filled=np.zeros(STRETCH // LANES, np.uint8),
            lane_rows=np.zeros((2, LANES), np.int64),
            floor=self.dtype.type(LOG_ZERO if ring.logarithmic else 0),
        )
        self._work.sums[:] = self._work.floor

    def find_inner(
        self, tokens: Tokens, columns: Columns, steps: Steps, floor: float | None = None
    ) -> Spans:
        """Return the inner weights of all spans. They have all categories if the programs do."""
        given = len(self._programs.for_words.category_slots)
        most_splits = STEPS_A_ROUND * LANES * columns.lengths.max()
        chart = Spans(
            columns,
            steps,
            items=self._rows("items", columns.span_starts[-1]),
            awaited=self._rows("awaited", steps.awaited_rows.max() + 1),
            wholes=np.zeros(len(columns.lengths), self.dtype),
            categories=self._array("inner", (given > 1) * given * steps.columns.size),
            splits=Splits(
                lefts=np.zeros(most_splits, np.int64),
                rights=np.zeros(most_splits, np.int64),
                places=np.zeros(most_splits, np.int64),
                blocks=self._bits(most_splits),
                done=np.zeros(STEPS_A_ROUND * LANES, np.int64),
            ),
        )
        chart.wholes[ROOT] = self.tables.empty_sentence[0]
        find_inner_weights(self.ring, self._programs, chart, self._workspace(floor), tokens)
        return chart

    def find_prefixes(
        self, tokens: Tokens, chart: Spans, floor: float | None = None, *, all_categories: bool
    ) -> Prefixes:
        passes = plan_passes(chart.columns, tokens.sentence_starts)
        kept = all_categories * len(self.tables.categories) * passes.columns.size
        found = Prefixes(
            passes,
            heads=self._rows("heads", len(chart.wholes) + 1),
            weights=np.zeros(len(tokens.keys), self.dtype),
            categories=self._array("predicted", kept),
        )
        work = self._workspace(floor)
        find_prefix_weights(self.ring, self._prediction, chart, found, work, tokens)
        return found

    def find_counts(
        self, program: Program, chart: Spans, labels: Integers, label_count: int
    ) -> Values:
        """Return by step, label and lane the expected number of nodes in one sentence's *chart*."""
        values = np.zeros((len(chart.steps.columns), label_count * LANES))
        found = Counts(self._rows("outer", chart.columns.span_starts[-1]), labels, values)
        work = self._work._replace(slots=self._array("outer slots", program.slot_count * LANES))
        find_counts(self.ring, program, chart, found, work)
        return values.reshape(-1, label_count, LANES)

    def _workspace(self, floor: float | None) -> Workspace:
        return self._work._replace(floor=self.dtype.type(floor)) if floor else self._work

    def _rows(self, name: str, count: int) -> Rows:
        return Rows(self.width, self._array(name, count * self.width), self._bits(count))

    def _bits(self, count: int) -> Integers:
        return np.zeros((count, -(-self.width // STRETCH)), np.int64)

    def _array(self, name: str, length: int) -> Values:
        """Return unfilled memory. It is kept, since fresh pages cost more than their use does."""
        if name not in self._memory or len(self._memory[name]) < length:
            self._memory[name] = aligned_empty(length + length // 2, self.dtype)
        return self._memory[name][:length]
