"""The probability of each function that one word's phrase may have, after each later word.

That is the lowest function on the way up from the word that is not the head's. So a tree has one
node that *decides* it, unless none has such a function. The inner weight of the subtrees in which
nothing below the top has decided, times the outer weight, is the probability that the top does.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from pgdsl.compute.arrays import Floats
from pgdsl.errors import InputError
from pgdsl.grammar.labels import is_head
from pgdsl.parsing.exact.chart import most_tokens
from pgdsl.parsing.structure.dependencies import ROOT_FUNCTION, require_functions
from pgdsl.parsing.structure.outer import OuterWeights, count_spans
from pgdsl.parsing.structure.paths import closed, in_lanes, write_paths
from pgdsl.parsing.structure.prefix_chart import (
    PrefixChart,
    Relations,
    batches,
    complete,
    sum_by_label,
)
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.tables.closures import factors_of
from pgdsl.pcfg.tables.records import LANES

MOST_READING_BYTES = 2 << 30
_TOO_LONG = "the sentence is too long to follow its readings with this grammar"


class FunctionFinder:
    """Several threads may use one of these at once."""

    def __init__(self, compiled: CompiledGrammar) -> None:
        require_functions(compiled.settings, "the probability of a reading")
        self.tables = tables = compiled.tables
        relations = Relations(compiled)
        functions = ["" if is_head(function) else function for function in relations.functions]
        self.names = sorted({"", *functions})
        #: Each category's number in *names*. Those with number 0 decide nothing.
        self.functions = np.searchsorted(self.names, functions)
        self.units_to_function = relations.upward(relations.units, self.functions == 0)
        self.corners_to_function = relations.upward(relations.corners, self.functions == 0)
        self.left_parents = write_paths(factors_of(tables.left_corners).reversed())
        arcs = tables.arc_groups, tables.arc_lefts[: len(tables.arc_groups)]
        shape = len(tables.group_targets), len(tables.node_heads)
        self.to_items = csr_array((tables.arc_weights, arcs), shape)
        self.outer = OuterWeights(tables)

    def probabilities(self, terminals: Sequence[int], word: int) -> list[dict[str, float]]:
        """Return the functions' probabilities after *word*, each later token, and the end.

        The list stops where the sentence fails.
        """
        if len(terminals) - 1 > (most := most_tokens(self.tables, expectations=True)):
            raise InputError(
                _TOO_LONG, f"it has {len(terminals) - 1:,} tokens; the limit is {most:,}."
            )
        chart, weights = self.outer.reader.read_one(terminals)
        possible = int(np.isfinite(weights).sum())
        if chart.ring.logarithmic or (possible < len(weights) and np.isnan(weights[possible])):
            raise InputError(_TOO_LONG)
        length = min(possible, len(terminals) - 1)
        if length <= word:
            return []
        prefix = PrefixChart(chart, length)
        later_items = sum(len(items.heads) for items in prefix.items[word + 1 :])
        if later_items * (word + 1) * LANES * chart.dtype.itemsize > MOST_READING_BYTES:
            raise InputError(_TOO_LONG)
        spans = _UndecidedSpans(self, prefix, word)
        shares = [each for lasts in batches(word, possible) for each in spans.shares(lasts)]
        return [self._named(each / each.sum()) for each in shares]

    def _named(self, shares: Floats) -> dict[str, float]:
        found: dict[str, float] = {}
        for name, share in zip(self.names, shares.tolist(), strict=True):
            if share:
                found[name or ROOT_FUNCTION] = found.get(name or ROOT_FUNCTION, 0) + share
        return found


class _UndecidedSpans:
    """The spans that hold *word*, with the weight of the subtrees that leave its function open."""

    def __init__(self, finder: FunctionFinder, prefix: PrefixChart, word: int) -> None:
        self.finder, self.prefix, self.word = finder, prefix, word
        #: Items that hold the word have only their undecided weight.
        self.items = prefix.items[: word + 1]
        #: By end, like the chart's rows: the weight with nothing decided below the node itself.
        self.inner: dict[int, Floats] = {}
        #: The share of the trees of the whole sentence in which no node decides.
        self.undecided_whole = 0.0
        for end in range(word + 1, prefix.length + 1):
            self._add_column(end)

    def _add_column(self, end: int) -> None:
        finder, prefix, word, size = self.finder, self.prefix, self.word, self.prefix.size
        (nodes, inner), node_count = prefix.rows(end), len(finder.tables.node_heads)
        sums, awaited = np.zeros((word + 1, node_count)), np.zeros(node_count)
        self.inner[end] = np.zeros((len(nodes), word + 1))
        if end == word + 1:
            sums[word, :size] = prefix.words[word]
        for start in reversed(range(end)):
            awaited[nodes] = inner[:, start]
            if start <= word:
                fits = awaited[:size] > 0
                sums[start, :size] = closed(finder.units_to_function, sums[start, :size], fits)
                self.inner[end][:, start] = sums[start, nodes]
                sums[start, :size] *= fits & (finder.functions == 0)
            items = self.items[start]
            complete(items, items.targets, sums[start] if start <= word else awaited, sums[:start])
        items = prefix.items[end]._replace(values=prefix.items[end].values.copy())
        items.values[:, : word + 1] = (finder.to_items @ sums.T)[items.groups]
        self.items.append(items)
        if whole := awaited[finder.tables.start]:
            self.undecided_whole = sums[0, finder.tables.start] / whole

    def shares(self, lasts: range) -> Floats:
        """Return each function's share of the trees that begin with the terminals up to *lasts*."""
        finder, prefix, word = self.finder, self.prefix, self.word
        shares, begins = np.zeros((len(finder.names), LANES)), prefix.last_words(lasts)
        for start in reversed(range(len(begins))):
            paths = finder.corners_to_function if start <= word else finder.left_parents
            prefix.close_predicted(paths, start, begins[start])
            if start <= word:
                shares += sum_by_label(finder.functions, prefix.predicted[start], begins[start])
                begins[start, finder.functions != 0] = 0
            complete(self.items[start], self.items[start].heads, begins[start], begins[:start])

        ended = in_lanes(len(finder.names) * (word + 1))
        for end, column in finder.outer.given_prefixes(prefix, lasts, begins, word + 1, word + 1):
            count_spans(
                prefix.chart.ring, column, self.inner[end], finder.functions, ended, word + 1
            )
        shares += ended.reshape(-1, word + 1, LANES).sum(axis=1)
        shares[0] = begins[0, finder.tables.start]
        if prefix.length in lasts:
            shares[0, len(lasts) - 1] = self.undecided_whole
        return shares.T[: len(lasts)]
