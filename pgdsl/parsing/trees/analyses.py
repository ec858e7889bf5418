"""Trees for sentences of a grammar's own tokens: the best ones, the partial ones, their number."""

import math
import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pgdsl.errors import InputError
from pgdsl.grammar.settings import Settings
from pgdsl.grammar.trees import Parse, Tree
from pgdsl.parsing.exact.arithmetic import Best
from pgdsl.parsing.exact.chart import Chart
from pgdsl.parsing.exact.kernel import END
from pgdsl.parsing.exact.reader import Reader
from pgdsl.parsing.prepared import Prepared
from pgdsl.parsing.scores import MAX_TOP
from pgdsl.parsing.terminals import TerminalLookup, Terminals
from pgdsl.parsing.trees.counting import count_derivations
from pgdsl.parsing.trees.dense_forest import DenseForests
from pgdsl.parsing.trees.derivations import Derivation, best_derivations
from pgdsl.parsing.trees.display import TreeDisplay
from pgdsl.parsing.trees.distinct import DistinctSearch
from pgdsl.parsing.trees.forest import Forest, Node, Prefix, Span, SparseForest
from pgdsl.parsing.trees.rule_index import RuleIndex
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.from_frames.glosses import glossed_rules
from pgdsl.pcfg.tables.records import Tables


class Analyses:
    """Reads trees off a chart of best weights. Several threads may use one of these at once.

    Lists of trees have the best first, and are empty for words that the grammar rejects.
    """

    def __init__(
        self, compiled: CompiledGrammar, lexicon: TerminalLookup, reader: Reader, prepared: Prepared
    ) -> None:
        self._compiled, self._lexicon, self._reader = compiled, lexicon, reader
        self._index = RuleIndex(compiled.weightings)
        self._weightings = compiled.weightings
        self._display = TreeDisplay(self._index, compiled.settings)
        self._charts = threading.local()
        self._dense = None
        if reader.is_dense:
            self._dense = DenseForests(self._index, compiled, prepared)

    def derivations(self, tokens: Sequence[str], top: int = 1) -> list[Derivation]:
        """Return the *top* best derivations of a sentence, in the rule table's numbers."""
        top, forest = _checked(top), self._forest_of_all(self._lexicon.look_up(tokens).numbers)
        return list(best_derivations(forest, self._root(tokens), top)) if forest else []

    def parses(
        self, tokens: Sequence[str], top: int = 1, *, annotated: bool = False
    ) -> list[Parse]:
        """Return the *top* best trees of a sentence; if *annotated*, with all labels and nodes."""
        terminals = self._lexicon.look_up(tokens)
        return self._parses(tokens, terminals, self._root(tokens), top, annotated)

    def partial_parses(
        self, tokens: Sequence[str], top: int = 1, *, annotated: bool = False
    ) -> list[Parse]:
        """Return the *top* best analyses of the beginning of a sentence."""
        if not tokens:
            raise InputError("a partial analysis needs at least one word")
        numbers, spelling_costs = self._lexicon.look_up(tokens)
        prefix = Terminals(numbers[:-1], spelling_costs)
        return self._parses(tokens, prefix, Prefix(len(tokens)), top, annotated)

    def count(self, tokens: Sequence[str]) -> int | float:
        """Return the number of derivations of a sentence, which a cycle makes ``math.inf``."""
        forest = self._forest_of_all(self._lexicon.look_up(tokens).numbers)
        return self.count_in(forest, tokens) if forest else 0

    def count_in(self, forest: Forest, tokens: Sequence[str]) -> int | float:
        """Return the number of derivations in a whole *forest*."""
        return count_derivations(forest, self._root(tokens))

    def best_trees(
        self, forest: Forest, tokens: Sequence[str], top: int
    ) -> list[tuple[Tree, Derivation]]:
        """Return the *top* best trees of the sentence in *forest*, each with its derivation."""
        root = self._root(tokens)
        return _best_trees(forest, root, top, self._display, tokens) if forest.is_whole else []

    def prefix_trees(self, tokens: Sequence[str]) -> list[Tree]:
        """Return the best analysis of each prefix of *tokens* that is possible."""
        forest = self._forest_with_prefixes(self._lexicon.look_up(tokens).numbers)
        return [
            self._display.tree(next(best_derivations(forest, Prefix(length), 1)), tokens)
            for length in range(1, min(forest.possible_count, len(tokens)) + 1)
        ]

    def _parses(
        self, tokens: Sequence[str], terminals: Terminals, root: Node, top: int, annotated: bool
    ) -> list[Parse]:
        top, forest = _checked(top), self._forest_of_all(terminals.numbers)
        if forest is None:
            return []
        display = self._annotated_display if annotated else self._display
        total = float(self._reader.read([terminals.numbers])[0].real.sum()) / math.log(2)
        spelling = sum(terminals.spelling_costs.values())
        parses = []
        for tree, derivation in _best_trees(forest, root, top, display, tokens):
            own = derivation.log_probability()
            parses.append(Parse(tree, own - spelling, _share(own, total)))
        return parses

    def _root(self, tokens: Sequence[str]) -> Span:
        return Span((self._index.table.start,), 0, len(tokens))

    def forest(self, terminals: Sequence[int]) -> Forest:
        """Return the forest of *terminals*, which is valid until this thread asks for another."""
        dense = self._dense.forest(terminals) if self._dense and terminals[-1] == END else None
        return dense or self._forest_with_prefixes(terminals)

    def _forest_with_prefixes(self, terminals: Sequence[int]) -> Forest:
        if not hasattr(self._charts, "chart"):
            self._charts.chart = Chart(Best(), self._tables, keeps_rows=True)
        return SparseForest(self._index, self._charts.chart, terminals)

    def _forest_of_all(self, terminals: Sequence[int]) -> Forest | None:
        """Return the forest if all *terminals* are possible."""
        forest = self.forest(terminals)
        if forest.is_cut_short:
            raise InputError("the sentence is too long to find its trees with this grammar")
        return forest if forest.is_whole else None

    @cached_property
    def _tables(self) -> Tables:
        return self._weightings.best_tables()

    @cached_property
    def _annotated_display(self) -> TreeDisplay:
        return TreeDisplay(self._index, Settings(), glossed_rules(self._compiled))


def _best_trees(
    forest: Forest, root: Node, top: int, display: TreeDisplay, tokens: Sequence[str]
) -> list[tuple[Tree, Derivation]]:
    """Return the *top* best trees that look different, each with its best derivation."""
    derivations = best_derivations(forest, root, top)
    if top == 1 or not display.hides_anything:
        return [(display.tree(derivation, tokens), derivation) for derivation in derivations]
    found: dict[Tree, Derivation] = {}
    for derivation in derivations:
        if found.setdefault(display.tree(derivation, tokens), derivation) is not derivation:
            for other in DistinctSearch(forest, display.brackets, top).derivations(root):
                found.setdefault(display.tree(other, tokens), other)
            break
    return list(found.items())[:top]


def _checked(top: int) -> int:
    if not (isinstance(top, int | np.integer) and 1 <= top <= MAX_TOP):
        raise InputError(f"top must be from 1 to {MAX_TOP:,}, not {top!r}")
    return int(top)


def _share(log_probability: float, log_total: float) -> float:
    return min(1.0, math.exp2(log_probability - log_total))
