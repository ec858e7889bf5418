"""The best trees of a sentence and of its prefixes, and their number."""

import math
from typing import TYPE_CHECKING

from pgdsl.grammar.trees import Tree
from pgdsl.scoring.measures.measure import Combine, Needs, Ranked, measure

if TYPE_CHECKING:
    from pgdsl.parsing.sentence import ParsedSentence


@measure(Needs.DERIVATIONS, Combine.LAST)
def partial_analysis(sentence: "ParsedSentence") -> list[Tree | None]:
    """The best [analysis of the prefix](trees.md#partial-analyses)."""
    return sentence.padded(sentence.partial_trees, None)


@measure(Needs.EXPECTATIONS, Combine.SUM, logarithm=True)
def reanalysis(sentence: "ParsedSentence") -> list[float]:
    """How far the token [overturns](trees.md#reanalysis) the structure of earlier words."""
    rises = sentence.engine.structure.belief_changes.greatest(sentence.terminals.numbers)
    return sentence.padded(rises, math.nan)


@measure(Needs.DERIVATIONS, Combine.SAME)
def best_tree(sentence: "ParsedSentence") -> list[Tree | None]:
    """The whole sentence's [best tree](trees.md)."""
    return sentence.padded([], sentence.best_tree)


@measure(Needs.DERIVATIONS, Combine.SAME)
def best_trees(sentence: "ParsedSentence") -> list[Ranked | None]:
    """Its `--top` (5) best trees, each with its share of the probability."""
    return sentence.padded([], Ranked(sentence.best_trees()) or None)


@measure(Needs.DERIVATIONS, Combine.SAME)
def parse_count(sentence: "ParsedSentence") -> list[float | None]:
    """The number of its trees."""
    return sentence.padded([], sentence.parse_count())
