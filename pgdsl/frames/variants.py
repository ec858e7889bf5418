"""Frames with nothing left to decide, and unification within one.

A frame has a *variant* for each combination of its optional branches and of the root features
that its own lines or a linearizer depend on. All other features stay sets.
"""

from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import attrs

from pgdsl.frames.features import FeatureSpace
from pgdsl.grammar.frames import (
    Role,
)

#: A frame part of the way through unification: for the root, and then for each set of ties
#: (as bits) that some branches belong to, the features that are still possible.
Unified = tuple[tuple[int, int], ...]


class Option(NamedTuple):
    """One of a branch's alternative feet."""

    name: str
    features: int
    share: float


class Segment(NamedTuple):
    """A branch of a variant. A particle's is there only for the words that have one."""

    function: str
    role: Role
    options: tuple[Option, ...]
    #: For a repeated branch, the probability of one more; otherwise None.
    again: float | None
    #: The ties that it belongs to, as bits.
    ties: int = 0
    #: The features that it shares with the root. A mark among them does not make it an operator.
    passed_up: int = 0

    def chance_of(self, option: Option) -> float:
        """Return the probability of *option*, and for a repeated branch of having one more."""
        return option.share * (1.0 if self.again is None else self.again)


class Tie(NamedTuple):
    """Features that some nodes agree in. A branch that bears one of *marks* joins them."""

    fields: int
    marks: int


@attrs.frozen(eq=False)
class Variant:
    """One shape of a frame. *weight* is its share of the frame, before any branch repeats.

    A mobile has to state the features of the field mask *to_state*. Their defaults are ruled out
    by the lack of a branch, which may have been forgotten.
    """

    frame: str
    category: str
    features: int
    segments: tuple[Segment, ...] = attrs.field(repr=False)
    ties: tuple[Tie, ...] = attrs.field(repr=False)
    root_ties: int = attrs.field(repr=False)
    weight: float
    to_state: int = attrs.field(repr=False)
    space: FeatureSpace = attrs.field(repr=False)
    is_coordination: bool = False
    #: The features that a coordination resolves. Its last two ties hold those of its conjuncts.
    resolved: int = attrs.field(default=0, repr=False)
    _attached: dict[tuple[Unified, str, int], Unified | None] = attrs.field(
        factory=dict, init=False, repr=False
    )
    _fields: dict[int, int] = attrs.field(factory=dict, init=False, repr=False)
    _links: dict[tuple[int, ...], list[tuple[int, list[int]]]] = attrs.field(
        factory=dict, init=False, repr=False
    )

    @property
    def is_closed(self) -> bool:
        """Whether it has no slots to share. A frame with no name stands for hand-written rules."""
        return self.is_coordination or not self.frame

    @cached_property
    def anchor(self) -> Segment:
        return next(segment for segment in self.segments if segment.role is Role.ANCHOR)

    @cached_property
    def phrase_segments(self) -> dict[str, Segment]:
        """The branches that a mobile supplies, by function."""
        return {
            segment.function: segment for segment in self.segments if segment.role is Role.PHRASE
        }

    def begin(self, root: int) -> Unified | None:
        """Return the state of a root that must also have the features *root*."""
        features = self.features & root
        return ((self.root_ties, features),) if self.space.is_possible(features) else None

    def attach(self, state: Unified, segment: Segment, features: int) -> Unified | None:
        """Return *state* once *segment* holds a word or phrase, or None if agreement fails.

        *features* are the filler's, already unified with the foot's. The root's are then
        ``state[0][1]``, and the order of attaching makes no difference.
        """
        if not self.space.is_possible(features):
            return None
        key = state, segment.function, features
        if key not in self._attached:
            self._attached[key] = self._attach(state, segment, features)
        return self._attached[key]

    def wanted_of(self, state: Unified, segment: Segment) -> int:
        """Return features that whatever is attached to *segment* in *state* must allow."""
        wanted = self.space.anything
        for ties, features in state:
            wanted &= self.space.keep(features, self.fields_of(ties & segment.ties))
        return wanted

    def _attach(self, state: Unified, segment: Segment, features: int) -> Unified | None:
        ties = self.ties_of(segment, features)
        if not ties:
            return state
        groups = dict(state[1:])
        groups[ties] = groups.get(ties, -1) & self.space.keep(features, self.fields_of(ties))
        after = self._propagate([state[0], *sorted(groups.items())])
        return self._resolve(after) if after and self.resolved else after

    def _resolve(self, state: Unified) -> Unified | None:
        """Once both conjuncts are there, give the root the earlier of their values."""
        conjuncts = [features for ties, features in state if ties >> len(self.ties) - 2]
        if len(conjuncts) < 2:
            return state
        root = state[0][1]
        for field in (field for field in self.space.fields.values() if field & self.resolved):
            one, other = (features & field for features in conjuncts)
            root &= one & _up_to(other) | other & _up_to(one) | ~field
        return self._propagate([(self.root_ties, root), *state[1:]])

    def fields_of(self, ties: int) -> int:
        """Return the field mask of the features that any of *ties* is about."""
        if ties not in self._fields:
            named = (tie.fields for number, tie in enumerate(self.ties) if ties >> number & 1)
            self._fields[ties] = reduce(or_, named, 0)
        return self._fields[ties]

    def ties_of(self, segment: Segment, features: int) -> int:
        """Return the ties of a filler with *features* in *segment*, as bits."""
        marks = self.space.marks_of(features) if segment.role is Role.PHRASE else 0
        if not marks:
            return segment.ties
        return segment.ties | sum(1 << n for n, tie in enumerate(self.ties) if tie.marks & marks)

    def _propagate(self, groups: list[tuple[int, int]]) -> Unified | None:
        features = [each for _, each in groups]
        links = self._links_among(tuple([ties for ties, _ in groups]))
        before = None
        while links and features != before:
            before = features[:]
            for others, members in links:
                common = -1
                for member in members:
                    common &= features[member]
                for member in members:
                    features[member] &= common | others
        if not all(map(self.space.is_possible, features)):
            return None
        return tuple([(group[0], each) for group, each in zip(groups, features, strict=True)])

    def _links_among(self, groups: tuple[int, ...]) -> list[tuple[int, list[int]]]:
        """Return for each tie that links some *groups* the features it leaves alone, and which."""
        if groups not in self._links:
            numbered = list(enumerate(groups))
            self._links[groups] = [
                (~tie.fields, members)
                for number, tie in enumerate(self.ties)
                if len(members := [place for place, ties in numbered if ties >> number & 1]) > 1
            ]
        return self._links[groups]


@attrs.frozen(eq=False)
class CompiledFrame:
    """A frame's variants, its *share* of its category, and how its words are read."""

    name: str
    category: str
    share: float
    variants: tuple[Variant, ...] = attrs.field(repr=False)
    paradigm: str | None
    #: On which side of a lemma's plus sign the particle stands, if the frame has a place for one.
    particle: Role | None


def _up_to(values: int) -> int:
    """Return the bits up to the highest of *values*."""
    return (1 << values.bit_length()) - 1
