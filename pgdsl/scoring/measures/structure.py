"""The work of building a tree: that of the best one, and that which the words so far foretell."""

from typing import TYPE_CHECKING

from pgdsl.scoring.measures.measure import Combine, Needs, measure

if TYPE_CHECKING:
    from pgdsl.parsing.sentence import ParsedSentence

_added_up = measure(Needs.DERIVATIONS, Combine.SUM)
_held = measure(Needs.DERIVATIONS, Combine.LAST)


@_added_up
def nodes_top_down(sentence: "ParsedSentence") -> list[float]:
    """The [phrases](structure.md#counting-phrases) of the best tree that begin at the token."""
    return sentence.structure.counts.top_down


@_added_up
def nodes_bottom_up(sentence: "ParsedSentence") -> list[float]:
    """Those that end at it."""
    return sentence.structure.counts.bottom_up


@_added_up
def nodes_left_corner(sentence: "ParsedSentence") -> list[float]:
    """Those whose first child ends at it."""
    return sentence.structure.counts.left_corner


@_held
def open_nodes(sentence: "ParsedSentence") -> list[float]:
    """Those that have begun and not ended."""
    return sentence.structure.counts.open_nodes


@_held
def embedding_depth(sentence: "ParsedSentence") -> list[float]:
    """The unconnected fragments that a left-corner parser holds."""
    return sentence.structure.counts.embedding_depth


@measure(Needs.DERIVATIONS, Combine.FIRST)
def stack_size(sentence: "ParsedSentence") -> list[float]:
    """The words and phrases that are not yet merged as the token arrives."""
    return sentence.structure.stack_sizes()


@_added_up
def dependency_length(sentence: "ParsedSentence") -> list[float]:
    """The length of the token's [dependencies](structure.md#dependencies) with earlier words."""
    return sentence.structure.dependency_lengths()


@_added_up
def integration_cost(sentence: "ParsedSentence") -> list[float]:
    """The nouns and verbs that those dependencies cross, and 1 if it is one (Gibson 2000)."""
    return sentence.structure.integration_costs()


@_held
def storage_cost(sentence: "ParsedSentence") -> list[float]:
    """The heads that are still awaited (Gibson 2000)."""
    return sentence.structure.storage_costs()


@measure(Needs.EXPECTATIONS, Combine.SUM)
def expected_nodes_top_down(sentence: "ParsedSentence") -> list[float]:
    """`nodes_top_down`, as [the words so far](structure.md#given-only-the-words-so-far) expect."""
    return sentence.expected_counts.top_down


@measure(Needs.EXPECTATIONS, Combine.SUM)
def expected_nodes_bottom_up(sentence: "ParsedSentence") -> list[float]:
    """The same for `nodes_bottom_up`."""
    return sentence.expected_counts.bottom_up


@measure(Needs.EXPECTATIONS, Combine.SUM)
def expected_nodes_left_corner(sentence: "ParsedSentence") -> list[float]:
    """The same for `nodes_left_corner`."""
    return sentence.expected_counts.left_corner


@measure(Needs.EXPECTATIONS, Combine.LAST)
def expected_open_nodes(sentence: "ParsedSentence") -> list[float]:
    """The same for `open_nodes`."""
    return sentence.expected_counts.open_nodes


@measure(Needs.EXPECTATIONS, Combine.LAST)
def expected_embedding_depth(sentence: "ParsedSentence") -> list[float]:
    """The same for `embedding_depth`."""
    return sentence.expected_counts.embedding_depth
