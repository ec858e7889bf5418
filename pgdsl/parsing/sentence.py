"""One sentence under a grammar: what measures read, each part worked out once when it is needed."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from pgdsl.compute.arrays import Values
from pgdsl.grammar.trees import Tree
from pgdsl.parsing.engine import Engine, in_bits, surprisals
from pgdsl.parsing.exact.next_words import Outcomes
from pgdsl.parsing.exact.reader import Reader, widen
from pgdsl.parsing.structure.constituents import NodeCounts
from pgdsl.parsing.structure.measuring import TreeStructure
from pgdsl.parsing.token_vectors import Predictions

if TYPE_CHECKING:
    from pgdsl.parsing.trees.forest import Forest

Value = TypeVar("Value")


class ParsedSentence:
    """A list has a value for each token and one for the end. *top* is the length of rankings.

    Charts are used again, so this is valid only until its thread goes on to another sentence.
    """

    def __init__(self, engine: Engine, reader: Reader, tokens: Sequence[str], top: int) -> None:
        self.engine, self.reader, self.tokens, self.top = engine, reader, tokens, top
        self.terminals = engine.lexicon.look_up(tokens)

    def padded(self, values: Sequence[Value], rest: Value) -> list[Value]:
        """Return *values*, and *rest* for each position after them."""
        return [*values, *[rest] * (len(self.tokens) + 1 - len(values))]

    @cached_property
    def _reading(self) -> tuple[Values, Predictions]:
        """The natural logarithm of each terminal's probability, and what is predicted before it."""
        return self.reader.predict(self.terminals.numbers)

    @cached_property
    def surprisal(self) -> list[float]:
        return surprisals([self._reading[0]], [self.terminals])[0]

    def predictions(self, top: int) -> tuple[list[float], list[Outcomes | None]]:
        """Return the entropy and the *top* outcomes of the distribution before each token."""
        entropies, outcomes = self.engine.next_words.at(self._reading[1], top)
        return self.padded(entropies.tolist(), math.nan), self.padded(outcomes, None)

    @cached_property
    def syntactic_surprisal(self) -> list[float]:
        """The surprisal of any word of each token's categories: no lexical step is taken."""
        (weights, predictions), engine = self._reading, self.engine
        log_weights = weights.real.copy()
        count = int(np.count_nonzero(np.isfinite(log_weights[:-1])))
        columns, tags = engine.tags.of_terminals(np.array(self.terminals.numbers[:count], np.int64))
        places = engine.places[tags]
        predicted = predictions.categories[columns, places]
        predicted = predicted if predictions.logarithmic else widen(predicted)
        terms = np.where(places < 0, -np.inf, predicted + np.log(engine.tags.masses[tags]))
        log_weights[:count] = np.logaddexp.reduceat(terms, np.searchsorted(columns, range(count)))
        return in_bits(log_weights)

    @cached_property
    def entropies(self) -> list[float]:
        """The entropy over derivations before the first token, and after each."""
        return list(self.engine.derivation_entropy.entropies([self.terminals.numbers])[0].tolist())

    @cached_property
    def forest(self) -> "Forest":
        return self.engine.analyses.forest(self.terminals.numbers)

    @cached_property
    def best_tree(self) -> Tree | None:
        best = self.engine.analyses.best_trees(self.forest, self.tokens, 1)
        return best[0][0] if best else None

    def best_trees(self) -> list[tuple[Tree, float]]:
        """Return the *top* best trees, each with its share of the sentence's probability."""
        total = sum(self.terminals.spelling_costs.values()) - math.fsum(self.surprisal)
        return [
            (tree, min(1.0, math.exp2(derivation.log_probability() - total)))
            for tree, derivation in self.engine.analyses.best_trees(
                self.forest, self.tokens, self.top
            )
        ]

    @cached_property
    def partial_trees(self) -> list[Tree]:
        """The best analysis after each token and after the end, as far as there are any."""
        trees = self.engine.analyses.prefix_trees(self.tokens)
        return [*trees, self.best_tree] if self.best_tree else trees

    @cached_property
    def is_word(self) -> list[bool]:
        """For each token alone, whether it is no punctuation."""
        return [not self.engine.is_mark(token) for token in self.tokens]

    @cached_property
    def structure(self) -> TreeStructure:
        return TreeStructure(self.engine.structure, self.is_word, self.best_tree)

    @cached_property
    def expected_counts(self) -> NodeCounts:
        return self.engine.structure.expected_counts(self.terminals.numbers)

    def parse_count(self) -> int | float | None:
        """Return the number of derivations, or None if the sentence is too long to count them."""
        if self.forest.is_whole:
            return self.engine.analyses.count_in(self.forest, self.tokens)
        return None if self.forest.is_cut_short else 0
