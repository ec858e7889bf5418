"""A mobile as its user would write it: with just the features that its sentence needs stated."""

import logging
from collections.abc import Iterator, Sequence

from pgdsl.errors import InputError
from pgdsl.frames.features import FeatureSpace, bits_of
from pgdsl.generation.derivations.forest import Decision
from pgdsl.generation.orders.distribution import Orders
from pgdsl.grammar.features import Features
from pgdsl.grammar.mobiles import Mobile, MobileNode
from pgdsl.mobiles.linking import Linked
from pgdsl.mobiles.weighing import Piece, restriction

#: A node's number in its piece, and the bit of a value.
_Stated = tuple[int, int]


def write_mobile(top: Linked, pieces: Sequence[Piece]) -> Mobile:
    """Return the mobile *top*, which is made of *pieces* and perhaps of rules between them."""
    stated = {id(piece.nodes[0]): _needed(piece) for piece in pieces}
    nodes: list[MobileNode] = []
    # Nodes come in the order in which their piece lists them, so each takes its next features.
    pending: list[tuple[int, Linked, Iterator[Features] | None]] = [(-1, top, None)]
    for parent, node, features in pending:
        features = features or iter(stated.get(id(node), ()))
        nodes.append(
            MobileNode(parent, node.function * bool(nodes), node.lemma, next(features, ()))
        )
        pending += ((len(nodes) - 1, b, None if node.is_ruled else features) for b in node.branches)
    return Mobile(tuple(nodes))


def _needed(piece: Piece) -> list[Features]:
    """Return what to state of each node, for generating to give the likeliest derivation."""
    space, analyser = piece.compiled.space, piece.analyser(is_exhaustive=False)
    decisions = piece.orders.derivation(piece.sentence).decisions

    def features(values: list[_Stated]) -> list[Features]:
        numbers = range(len(piece.nodes))
        return [tuple(restriction(space, bit) for n, bit in values if n == at) for at in numbers]

    def suffice(values: list[_Stated]) -> bool:
        try:
            found = Orders(analyser, piece.mobile(features(values))).derivation(piece.sentence)
        except InputError:
            return False
        return _operators(found.decisions) == _operators(decisions)

    if suffice([]):
        return features([])
    stated = [(n, bit) for n in sorted(decisions) for bit in _departures(space, decisions[n])]
    if not suffice(stated):
        # A frame that leaves a stated value open can still win, so more must tell the two apart.
        fixed = [(n, bit) for n in sorted(decisions) for bit in _fixed(space, decisions[n])]
        if suffice(fuller := list(dict.fromkeys(fixed + stated))):
            stated = fuller
        else:
            logging.getLogger("pgdsl").warning(
                'note: generate may not give "%s" for its mobile, since other forms or frames '
                "keep more defaults",
                piece.sentence,
            )
    roots = {
        phrase.node: phrase.features
        for decision in decisions.values()
        for _, _, phrase in decision.instance.branches
    }

    def has_it(value: _Stated) -> bool:
        node, bit = value
        root = roots.get(node, decisions[node].instance.variant.features)
        return not root & space.fields_of(bit) & ~bit

    # A value is best left on the noun that has it, and not on the words that agree with it.
    for value in sorted(stated, key=lambda each: (has_it(each), -each[0])):
        fewer = [each for each in stated if each != value]
        stated = fewer if suffice(fewer) else stated
    return features(stated)


def _operators(decisions: dict[int, Decision]) -> set[tuple[int, int]]:
    return {
        (constituent.node, item.marks)
        for decision in decisions.values()
        for constituent, item in zip(decision.constituents, decision.items, strict=True)
        if item.marks
    }


def _departures(space: FeatureSpace, decision: Decision) -> list[int]:
    """Return a value for each default that a node's root or form rules out."""
    both, values = _root_and_form(decision), []
    for default in bits_of(space.defaults):
        left = [each & space.fields_of(default) for each in both if not each & default]
        values += [next(bits_of(left[0]))] if left else []
    return values


def _fixed(space: FeatureSpace, decision: Decision) -> list[int]:
    """Return the values that a node's root or form leaves no choice about."""
    left = (each & field for each in _root_and_form(decision) for field in space.fields.values())
    return [bits for bits in left if bits.bit_count() == 1]


def _root_and_form(decision: Decision) -> tuple[int, int]:
    instance = decision.instance
    return instance.variant.features, instance.word_class.cells[instance.cell].features
