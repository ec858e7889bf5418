"""The counts of `constituents`, averaged over all trees of all sentences that begin with a prefix.

A *context* gives, by position and category, the forward weight of a node of some kind beginning
there: any shown node, say, or a first child. Times the category's inner weight, that is the
expected number of such nodes over a span. Nodes that are still open are counted by handing their
context down to the next word, as prediction hands down forward weights (Stolcke 1995, 4.5.1).
"""

from collections.abc import Sequence

import numpy as np

from pgdsl.compute.arrays import Flags, Floats
from pgdsl.compute.kernels import bare_kernel
from pgdsl.errors import InputError
from pgdsl.grammar.labels import is_head
from pgdsl.parsing.exact.arithmetic import Probability, times
from pgdsl.parsing.exact.reader import Reader
from pgdsl.parsing.structure.constituents import NO_COUNTS, NodeCounts
from pgdsl.parsing.structure.paths import add, closed, in_lanes, read, write_paths
from pgdsl.parsing.structure.prefix_chart import Items, PrefixChart, Relations
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.tables.closures import factors_of

#: The counts are differences of sums, so later digits are rounding.
_DECIMALS = 11


class ExpectedCounts:
    """Several threads may use one of these at once."""

    def __init__(self, compiled: CompiledGrammar) -> None:
        tables, relations = compiled.tables, Relations(compiled)
        self._reader = Reader(tables, keeps_rows=True)
        self._left_corners = write_paths(factors_of(tables.left_corners))
        self._is_shown, is_hidden = relations.is_shown, ~relations.is_shown
        if is_hidden[tables.start]:
            raise InputError("expected counts need a start category that is not %intermediate")
        self._has_function = np.array(list(map(bool, relations.functions)))
        self._is_head = np.array(list(map(is_head, relations.functions)))
        self._to_corners = relations.matrix(relations.corners)
        self._to_units = relations.matrix(relations.units)
        self._hidden_corners = relations.downward(relations.corners, is_hidden)
        self._hidden_units = relations.downward(relations.units, is_hidden)
        self._unit_children = write_paths(factors_of(tables.unit_parents).reversed())
        self._to_tags = relations.upward(relations.units, is_hidden)
        self._from_heads = relations.upward(relations.units, is_hidden | self._is_head)

    def counts(self, terminals: Sequence[int]) -> tuple[NodeCounts, bool]:
        """Return the counts after each possible word, and whether they reach a sentence's end.

        There are none for a sentence whose probabilities need the range of logarithms.
        """
        chart, weights = self._reader.read_one(terminals)
        length = int(np.isfinite(weights[:-1]).sum())
        # What ends at a word is in the column after it, which a chart at its limits lacks.
        length -= bool(np.isnan(weights[length]))
        if chart.ring.logarithmic or length < 1:
            return NO_COUNTS, False
        prefix = PrefixChart(chart, length)
        shown = prefix.predicted * self._is_shown
        first = self._first_children(shown)
        # A phrase that begins a fragment counts while it is open and its first child is not.
        # Adding *shown*, to be taken off again, keeps that difference from being negative.
        apart = np.maximum(shown - self._awaited(prefix, shown), 0)
        deeper = np.maximum(shown + apart - self._first_children(apart) * self._is_shown, 0)

        ended, deeper_ended, first_ended = _ending(prefix, [shown, deeper, first * self._is_shown])
        begun = _scanned(prefix, closed(self._left_corners, shown))
        first_words = _scanned(prefix, np.where(self._is_shown, shown, first))
        spanning, deeper_spanning = self._spanning(prefix, [shown, deeper])
        still_open = spanning - ended
        depth = deeper_spanning - deeper_ended - still_open
        tags = self._tags(prefix)
        counts = begun - tags, ended - tags, first_ended + first_words - tags, still_open, depth
        rounded = (np.abs(each.round(_DECIMALS)).tolist() for each in counts)
        return NodeCounts(*rounded), bool(np.isfinite(weights[-1]))

    def _first_children(self, context: Floats) -> Floats:
        """Return the context of these nodes' first children, and of the hidden nodes on the way."""
        return closed(self._hidden_corners, np.asarray(self._to_corners @ context.T).T)

    def _awaited(self, prefix: PrefixChart, shown: Floats) -> Floats:
        """Return the context of last children that have a sister, and of their only children."""
        # What can be the parent of a last child: a shown node, or a hidden one at a node's end.
        parents, last = np.zeros_like(shown), np.zeros_like(shown)
        only_children = np.asarray(self._to_units @ shown.T).T
        for column, own in enumerate(prefix.items[: prefix.length]):
            _hand_down(own, own.targets == own.heads, parents[:column], last[column])
            at_end = closed(self._hidden_units, last[column] + only_children[column])
            parents[column] = np.where(self._is_shown, shown[column], at_end)
        return np.where(self._is_shown, closed(self._unit_children, last), 0)

    def _spanning(self, prefix: PrefixChart, contexts: list[Floats]) -> list[Floats]:
        """Return for each context the expected number of its nodes over each word."""
        below = in_lanes(prefix.length * prefix.size).reshape(prefix.length, prefix.size, -1)
        for lane, context in enumerate(contexts):
            below[:, :, lane] = context
        for column, own in enumerate(prefix.items[: prefix.length]):
            _hand_down(own, np.ones(len(own.heads), bool), below[:column], below[column])
            prefix.close_predicted(self._left_corners, column, below[column])
        return [_scanned(prefix, below[:, :, lane]) for lane in range(len(contexts))]

    def _tags(self, prefix: PrefixChart) -> Floats:
        """Return the expected number of nodes over each word that are no phrase."""
        tags = closed(self._to_tags, prefix.words) * self._is_shown
        heads = tags * self._is_head
        lone_heads = (closed(self._from_heads, heads) - heads) * self._has_function
        return np.asarray(np.einsum("pc,pc->p", prefix.predicted, tags + lone_heads))


def _scanned(prefix: PrefixChart, context: Floats) -> Floats:
    return np.asarray(np.einsum("pc,pc->p", context, prefix.words))


def _ending(prefix: PrefixChart, contexts: list[Floats]) -> Floats:
    """Return for each context the expected number of its nodes that end at each word."""
    by_category = np.ascontiguousarray(np.transpose(contexts, (2, 1, 0)))
    totals = np.zeros((prefix.length, len(contexts)))
    for end, total in enumerate(totals, 1):
        categories, inner = prefix.rows(end)
        total[:] = inner[:, :end].ravel() @ by_category[categories, :end].reshape(-1, len(contexts))
    return totals.T


@bare_kernel
def _hand_down(items: Items, chosen: Flags, context: Floats, demand: Floats) -> None:
    """Add to the *demand* for what the *chosen* items await, with *context* by origin."""
    ring = Probability()
    for item, head in enumerate(items.heads):
        for origin in range(len(context) if chosen[item] else 0):
            if items.values[item, origin]:
                handed = times(ring, read(context[origin], head), items.values[item, origin])
                add(ring, demand, items.awaited[item], handed)
