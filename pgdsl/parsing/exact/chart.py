"""The chart of the fast kernel."""

import copy
from typing import Any

import numpy as np

from pgdsl.compute.arrays import Integers, Values
from pgdsl.parsing.charts import KernelChart, bit_set, resized
from pgdsl.parsing.dense.tables import (
    MOST_DENSE_TOKENS,
    MOST_DENSE_TOKENS_FOR_DERIVATIONS,
    MOST_DENSE_TOKENS_FOR_EXPECTATIONS,
    suits_dense_kernels,
)
from pgdsl.parsing.exact.arithmetic import Expectation, Ring
from pgdsl.parsing.exact.kernel import Columns, Scratch, read_sentences
from pgdsl.parsing.token_vectors import Predictions
from pgdsl.pcfg.tables.records import KEYS_AT_ONCE, LANES, Tables

MOST_TOKENS = 2_000
MOST_CHART_BYTES = 4 << 30
_COLUMNS_TO_JUDGE_BY = 40


def most_tokens(tables: Tables, *, derivations: bool = False, expectations: bool = False) -> int:
    """Return the length of the longest sentence that is read, or that has these further answers."""
    bytes_a_column = len(tables.node_heads) * tables.entry_weights.itemsize
    most = min(MOST_TOKENS, MOST_CHART_BYTES // (4 * bytes_a_column) - 1)
    if not suits_dense_kernels(tables):
        return most
    if expectations:
        return min(most, MOST_DENSE_TOKENS_FOR_EXPECTATIONS)
    return min(most, MOST_DENSE_TOKENS_FOR_DERIVATIONS if derivations else MOST_DENSE_TOKENS)


class Chart(KernelChart):
    """Exact weights for all origins at once.

    Unless *filtered*, columns hold all that could come next. With *keeps_rows*, the inner
    weights of categories stay, and with *keeps_states* those of the automata's states too.
    """

    def __init__(
        self,
        ring: Ring,
        tables: Tables,
        *,
        filtered: bool = True,
        keeps_rows: bool = False,
        keeps_states: bool = False,
    ) -> None:
        super().__init__(ring, tables)
        self.filtered = filtered
        self.kept_nodes = keeps_rows * len(tables.node_heads if keeps_states else tables.categories)
        self._holds_derivations = keeps_rows or isinstance(ring, Expectation)
        self._allocate(4 * LANES)

    def fork(self) -> "Chart":
        """Return an independent chart with the same columns."""
        twin = copy.copy(self)
        twin._allocate(len(self.columns.keys))
        used = self._used()
        twin.columns = self.columns._replace(
            **{
                name: resized(array, len(array), used.get(name, len(array)))
                for name, array in self.columns._asdict().items()
                if isinstance(array, np.ndarray)
            }
        )
        return twin

    def predicted(self, column_count: int) -> Values:
        """Return the forward weight of each category, one row for each of the first columns."""
        size, block_count = len(self.tables.categories), -(-column_count // LANES)
        blocks = self.columns.predicted[: block_count * size * LANES].reshape(-1, size, LANES)
        return blocks.transpose(0, 2, 1).reshape(-1, size)[:column_count]

    def predictions(self, columns: slice) -> Predictions:
        categories, endings = self.predicted(columns.stop)[columns], self.columns.endings[columns]
        if self.ring.logarithmic:
            return Predictions(
                self.log_weights(categories), self.log_weights(endings), logarithmic=True
            )
        return Predictions(categories, endings)

    def inner(self, column: int, values: Values | None = None) -> tuple[Integers, Values]:
        """Return the categories that end at *column*, and their inner weights by origin.

        Each is divided by the conditional weights of the words that it spans. Needs *keeps_rows*.
        Other *values* that are laid out like the rows, such as outer weights, can be read instead.
        """
        columns = self.columns
        nodes = columns.row_nodes[columns.row_starts[column] : columns.row_starts[column + 1]]
        start, stop = columns.row_value_starts[column : column + 2]
        values = columns.row_values if values is None else values
        rows = values[start:stop].reshape(len(nodes), -(-column // LANES) * LANES)
        is_category = nodes < len(self.tables.categories)
        return nodes[is_category], rows[is_category, :column]

    def _make_room(self, lengths: Integers) -> int:
        most = most_tokens(self.tables, derivations=self._holds_derivations) + 1
        longest = max((length for length in lengths.tolist() if length <= most), default=0)
        if longest > len(self.columns.keys):
            self._allocate(max(longest, 2 * len(self.columns.keys)))
        return most

    def _run_kernel(self, *work: Any) -> int:
        context = self.tables, self.scratch, self.filtered
        return read_sentences(self.ring, self.columns, *work, context)

    def _allocate(self, column_count: int) -> None:
        tables = self.tables
        column_count = -(-column_count // LANES) * LANES
        size, node_count = len(tables.categories), len(tables.node_heads)
        self.scratch = Scratch(
            lookahead=bit_set(node_count),
            wanted=_flags(node_count),
            vector=self._vector(),
            rows=self._zeros(node_count * column_count),
            has_row=_flags(node_count),
            work=np.zeros(np.diff(tables.arc_starts).max() + KEYS_AT_ONCE, np.uint32),
        )
        self.columns = Columns(
            built=np.zeros(1, np.int64),
            keys=np.zeros(column_count, np.int64),
            weights=self._zeros(column_count),
            endings=self._zeros(column_count),
            near_underflow=np.zeros(column_count, bool),
            predicted=self._zeros(column_count * size),
            predicted_bits=np.tile(bit_set(size), (column_count, 1)),
            segment_starts=np.zeros(column_count + 1, np.int64),
            segment_awaited=np.zeros(1, np.uint32),
            segment_item_starts=np.zeros(1, np.uint32),
            item_groups=np.zeros(0, np.uint32),
            item_targets=np.zeros(0, np.uint32),
            item_value_starts=np.zeros(column_count + 1, np.int64),
            item_values=self._zeros(0),
            kept_nodes=self.kept_nodes,
            row_starts=np.zeros(column_count + 1, np.int64),
            row_nodes=np.zeros(0, np.uint32),
            row_value_starts=np.zeros(column_count + 1, np.int64),
            row_values=self._zeros(0),
        )

    def _used(self) -> dict[str, int]:
        """Return how much of each growing array the built columns take."""
        columns, count = self.columns, self.columns.built[0]
        segments = int(columns.segment_starts[count])
        items = int(columns.segment_item_starts[segments])
        return {
            "segment_awaited": segments + 1,
            "segment_item_starts": segments + 1,
            "item_groups": items,
            "item_targets": items,
            "item_values": int(columns.item_value_starts[count]),
            "row_nodes": int(columns.row_starts[count]),
            "row_values": int(columns.row_value_starts[count]),
        }

    def _grow(self, length: int) -> bool:
        tables, used = self.tables, self._used()
        width = int(self.columns.built[0]) + LANES
        filled = (used["item_values"] + used["row_values"]) * self.dtype.itemsize
        # A chart grows with the square of its length, so its start shows if the whole will fit.
        growth = max(1, length / width) ** 2 if width > _COLUMNS_TO_JUDGE_BY else 1
        if filled * growth > MOST_CHART_BYTES / 2:  # Growing holds two copies at once.
            return False
        groups, nodes, size = len(tables.group_targets), self.kept_nodes, len(tables.categories)
        items = groups + KEYS_AT_ONCE
        one_column = (size, size, items, items, groups * width, nodes, nodes * width)
        grown = {}
        for (name, taken), more in zip(used.items(), one_column, strict=True):
            array = getattr(self.columns, name)
            if len(array) < taken + more:
                grown[name] = resized(array, 2 * taken + 2 * more, taken)
        self.columns = self.columns._replace(**grown)
        return True


def _flags(count: int) -> Integers:
    return np.zeros(64 * len(bit_set(count)), np.uint8)
