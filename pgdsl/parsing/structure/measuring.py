"""One sentence's structural measures, each with a value for every token and for the end."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pgdsl.errors import InputError
from pgdsl.grammar.labels import shown_label, split_function
from pgdsl.grammar.trees import Tree
from pgdsl.parsing.structure import constituents, dependencies
from pgdsl.parsing.structure.constituents import NodeCounts
from pgdsl.pcfg.compiled import CompiledGrammar

if TYPE_CHECKING:
    from pgdsl.parsing.structure.expectations import ExpectedCounts
    from pgdsl.parsing.structure.readings import FunctionFinder
    from pgdsl.parsing.structure.reanalysis import BeliefChanges


class GrammarStructure:
    """What the structural measures need to know of a grammar, worked out when first needed."""

    def __init__(self, compiled: CompiledGrammar) -> None:
        self.compiled, self.settings = compiled, compiled.settings

    @cached_property
    def expectations(self) -> "ExpectedCounts":
        from pgdsl.parsing.structure.expectations import ExpectedCounts

        return ExpectedCounts(self.compiled)

    @cached_property
    def functions(self) -> "FunctionFinder":
        from pgdsl.parsing.structure.readings import FunctionFinder

        return FunctionFinder(self.compiled)

    @cached_property
    def belief_changes(self) -> "BeliefChanges":
        from pgdsl.parsing.structure.reanalysis import BeliefChanges

        return BeliefChanges(self.compiled)

    @cached_property
    def referent_tags(self) -> frozenset[str]:
        patterns = self.settings.referents or dependencies.USUAL_REFERENTS
        labels = {shown_label(name, self.settings) or "" for name in self.compiled.rules.categories}
        tags = (split_function(label, self.settings.function_mark)[0] for label in labels)
        if found := frozenset(
            filter(dependencies.name_pattern(patterns).match, filter(None, tags))
        ):
            return found
        raise InputError(
            f"integration_cost counts nouns and verbs, but no tag is one of {patterns}",
            "name the grammar's own, as in %referents 'Noun Verb*'.",
        )

    def expected_counts(self, terminals: Sequence[int]) -> NodeCounts:
        """Return the counts that the words so far lead to expect, and NaN where they fail."""
        counts, is_sentence = self.expectations.counts(terminals)
        rest = 0.0 if is_sentence else math.nan
        return NodeCounts(*([*each, *[rest] * (len(terminals) - len(each))] for each in counts))


class TreeStructure:
    """The measures of the best *tree* of some words and marks. Without a tree, all are NaN."""

    def __init__(self, grammar: GrammarStructure, is_word: list[bool], tree: Tree | None) -> None:
        self._grammar, self._settings, self._is_word = grammar, grammar.settings, is_word
        self._root = tree and constituents.read_constituents(tree, self._settings.function_mark)
        self._at_end = 0.0 if tree else math.nan

    @cached_property
    def counts(self) -> NodeCounts:
        counts = constituents.count_nodes(self._root) if self._root else constituents.NO_COUNTS
        return NodeCounts(*map(self._padded, counts))

    def stack_sizes(self) -> list[float]:
        return self._padded(constituents.stack_sizes(self._root) if self._root else [])

    def dependency_lengths(self) -> list[float]:
        dependencies.require_functions(self._settings, "dependency_length")
        return self._padded(dependencies.intervening(self._links, self._is_word, self._is_word, 1))

    def integration_costs(self) -> list[float]:
        dependencies.require_functions(self._settings, "integration_cost")
        tags = self._grammar.referent_tags
        is_referent = [link.tag in tags for link in self._links]
        costs = dependencies.intervening(self._links, self._is_word, is_referent, 0)
        return self._padded([cost + own for cost, own in zip(costs, is_referent, strict=True)])

    def storage_costs(self) -> list[float]:
        dependencies.require_functions(self._settings, "storage_cost")
        pattern = dependencies.name_pattern(
            self._settings.arguments or dependencies.USUAL_ARGUMENTS
        )
        return self._padded(dependencies.awaited_heads(self._links, pattern))

    @cached_property
    def _links(self) -> list[dependencies.Dependency]:
        return dependencies.find_dependencies(self._root) if self._root else []

    def _padded(self, values: list[float]) -> list[float]:
        return values + [self._at_end] * (len(self._is_word) + 1 - len(values))
