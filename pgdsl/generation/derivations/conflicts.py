"""Says why a node of a mobile could not be unified."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations, product
from operator import or_
from typing import NamedTuple

from pgdsl.errors import InputError
from pgdsl.frames.checks.findings import suggest_among
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.variants import Segment
from pgdsl.generation.derivations.addresses import name_node
from pgdsl.generation.derivations.unification import (
    Sense,
    UnifiedPhrase,
    VariantDemand,
    find_segments,
    list_demands,
)
from pgdsl.grammar.mobiles import Mobile
from pgdsl.language.format.declaration_printer import print_features


class UnificationError(InputError):
    """Two *nodes* of a mobile, given by their lemmas, cannot agree in *feature*."""

    def __init__(self, message: str, hint: str, nodes: tuple[str, str], feature: str) -> None:
        super().__init__(message, hint)
        self.nodes = nodes
        self.feature = feature


class _Party(NamedTuple):
    """A node, the ties that it belongs to, and each set of features that it could have."""

    node: int
    ties: int
    options: list[int]


class Conflict:
    """The failure of one node, whose *children* (by their numbers) were unified."""

    def __init__(
        self,
        compiled: CompiledProduction,
        mobile: Mobile,
        node: int,
        senses: Sequence[Sense],
        children: Mapping[int, tuple[UnifiedPhrase, ...]],
    ) -> None:
        self._compiled = compiled
        self._space = compiled.space
        self._mobile = mobile
        self._node = node
        self._senses = senses
        self._children = children
        self._functions = [mobile.nodes[child].function for child in children]
        self._name = name_node(mobile, node)

    def explain(self, demands: Sequence[VariantDemand]) -> InputError:
        """Return the error of the demand that came nearest."""
        if not demands:
            features = print_features(self._mobile.nodes[self._node].features)
            if not features:
                return InputError(f"the weights of this grammar rule out {self._name}")
            return InputError(f"{self._name} cannot be {features}", "no frame or form of it is.")
        departures = self._space.departures
        ranked = sorted(demands, key=lambda d: (departures(d.variant.features), -d.variant.weight))
        errors = [
            self._compare(demand, segments)
            for demand in ranked
            if (segments := find_segments(demand.variant, self._functions)) is not None
        ]
        return max(errors, key=lambda each: each[0])[1] if errors else self._miscount(ranked)

    def _miscount(self, demands: Sequence[VariantDemand]) -> InputError:
        offers = [demand.variant.phrase_segments for demand in demands]
        known = dict.fromkeys(function for offer in offers for function in offer)
        for function, count in Counter(self._functions).items():
            if function not in known:
                hint = suggest_among(function, known) or "it takes no branches."
                return InputError(f"{self._name} takes no {function}", hint)
            if count > 1 and all(o[function].again is None for o in offers if function in o):
                return InputError(f"{self._name} takes only one {function}")
        shortfalls = [
            [
                name
                for name, each in offer.items()
                if each.again is None and name not in self._functions
            ]
            for offer in offers
            if offer.keys() >= set(self._functions)
        ]
        if missing := min(shortfalls, key=len, default=None):
            hint = f"add {', '.join(f'{function}: ...' for function in missing)} in its brackets"
            hint += self._suggest_stating() + "."
            return InputError(f"{self._name} lacks its {' and '.join(missing)}", hint)
        return InputError(f"no frame of {self._name} takes {', '.join(self._functions)} together")

    def _suggest_stating(self) -> str:
        """Return the features with which the node would do without more branches, if any."""
        for variant in (v for sense in self._senses for v in sense.word_class.frame.variants):
            if variant.to_state and find_segments(variant, self._functions) is not None:
                values = self._space.describe(variant.features, variant.to_state)
                return f", or write {self._mobile.nodes[self._node].lemma}[{values}]"
        return ""

    def _compare(self, demand: VariantDemand, segments: list[Segment]) -> tuple[int, InputError]:
        """Return how far *demand* gets, and what stops it."""
        variant, space = demand.variant, self._space
        forms = (cell.features & demand.anchor for cell in self._senses[demand.sense][0].cells)
        parties = [
            _Party(self._node, variant.anchor.ties, list(filter(space.is_possible, forms))),
            _Party(self._node, variant.root_ties, [variant.features & demand.root]),
        ]
        for segment, (child, phrases) in zip(segments, self._children.items(), strict=True):
            pairs = [(o, p) for o in segment.options for p in phrases if o.name == p.category]
            if not pairs:
                wanted = " or ".join(option.name for option in segment.options)
                title = f"the {segment.function} of {self._name} must be {wanted or 'absent'}"
                found = f"{self._mobile.nodes[child].lemma} is {phrases[0].category}"
                return len(parties), InputError(f"{title}, but {found}")
            fitting = [*filter(space.is_possible, (o.features & p.features for o, p in pairs))]
            if not fitting:
                if incomplete := self._incomplete(child, segment):
                    return len(parties), incomplete
                foot = _Party(self._node, 0, [option.features for option, _ in pairs])
                filler = _Party(child, 0, [phrase.features for _, phrase in pairs])
                return len(parties), self._clash(foot, filler, space.anything)
            parties.append(_Party(child, variant.ties_of(segment, fitting[0]), fitting))
        for one, other in combinations(parties, 2):
            fields = variant.fields_of(one.ties & other.ties)
            pairings = product(one.options, other.options)
            if not any(space.is_possible(space.keep(a & b, fields)) for a, b in pairings):
                return len(parties) + 1, self._clash(one, other, fields)
        title = f"{self._name} and its branches agree in pairs, but not all together"
        return len(parties), InputError(title, "state fewer features.")

    def _incomplete(self, child: int, segment: Segment) -> InputError | None:
        """Return what *child* lacks, if it would fit *segment* with other branches."""
        classes = (each.word_class for phrase in self._children[child] for each in phrase.instances)
        senses = [Sense(word_class, 1) for word_class in dict.fromkeys(classes)]
        stated = self._space.resolve_stated(self._mobile.nodes[child].features)
        demands = [
            demand
            for demand in list_demands(self._compiled, senses, stated, False)
            if any(demand.variant.begin(demand.root & foot.features) for foot in segment.options)
        ]
        below = dict.fromkeys(self._mobile.children()[child], ())
        lower = Conflict(self._compiled, self._mobile, child, senses, below)
        if all(find_segments(each.variant, lower._functions) is None for each in demands):
            return lower._miscount(demands) if demands else None
        return None

    def _clash(self, one: _Party, other: _Party, fields: int) -> UnificationError:
        """Blame a feature of the nearest options: one that parts all, or else the fewest."""
        space = self._space
        masks = {name: space.fields[name] for name in space.names_of(fields)}
        clashes = {
            (a, b): [name for name, mask in masks.items() if not a & b & mask]
            for a, b in product(one.options, other.options)
        }
        nearest = min(map(len, clashes.values()))
        counts = Counter(name for names in clashes.values() for name in names)
        suspects = (name for names in clashes.values() if len(names) == nearest for name in names)
        feature = min(suspects, key=lambda name: (counts[name] < len(clashes), counts[name]))
        pairs = [p for p, names in clashes.items() if len(names) == nearest and feature in names]
        facts = [
            " or ".join(space.values_of(reduce(or_, options) & masks[feature]))
            for options in zip(*pairs, strict=True)
        ]
        first, second = (self._mobile.nodes[party.node].lemma for party in (one, other))
        names = " and ".join(name_node(self._mobile, party.node) for party in (one, other))
        hint = f"{first} needs {facts[0]} here, but {second} can only be {facts[1]}."
        return UnificationError(f"{names} disagree in {feature}", hint, (first, second), feature)
