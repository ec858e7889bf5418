"""Pairs each verb with its particle in finished rules.

A particle that stands apart from its verb must still be that verb's. So that the frames are ordered
once and not once for each particle, both words are placeholders until the end. Only the categories
that hold one of the two without the other are then copied for each particle.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, reduce
from itertools import product
from operator import or_

from pgdsl.frames.features import bits_of
from pgdsl.pcfg.from_frames.store import Body, RuleStore, total_by_key

#: The particle of each frame of a cluster, where a frame is known by a bit.
_Chosen = frozenset[tuple[int, str]]


class Particles:
    """Makes the placeholders in *store*, and later replaces them."""

    def __init__(self, store: RuleStore) -> None:
        self._store = store
        self._choices: dict[int, Mapping[str, int]] = {}
        self._copy = cache(self._make_copy)
        self._possible = cache(self._find_possible)

    def placeholder(self, owner: int, choices: Mapping[str, int]) -> int:
        """Return what stands for a word of the frame *owner*, given its category by particle."""
        category = self._store.add()
        self._choices[category] = choices
        self._store.unpaired[category] = 1 << owner
        return category

    def enclose(self, bodies: dict[Body, float]) -> dict[Body, float]:
        """Return *bodies* with what follows the first of a pair in one category, with that word.

        Otherwise each way to fill the space between the two would be copied for each particle.
        """
        store, unpaired = self._store, self._store.unpaired
        kept, by_start = {}, defaultdict[Body, dict[Body, float]](dict)
        for body, weight in bodies.items():
            if unpaired.keys().isdisjoint(body):
                kept[body] = weight
                continue
            first, *others = [place for place, child in enumerate(body) if child in unpaired]
            if others:
                by_start[body[: first + 1]][body[first + 1 :]] = weight
            else:
                kept[body] = weight
        for start, ends in by_start.items():
            end, weight = store.either(store.factorise(ends))
            both = (*start[:-1], store.exactly({start[-1:] + end: 1.0}))
            kept[both] = kept[both] + weight if both in kept else weight
        return kept

    def pair(self) -> None:
        """Rewrite each rule in which a verb meets its particle as one rule for each particle."""
        store, unpaired = self._store, self._store.unpaired
        for head in range(len(store.bodies) if unpaired else 0):
            if head not in unpaired and not all(
                map(unpaired.keys().isdisjoint, store.bodies[head])
            ):
                store.bodies[head] = self._bodies(head, frozenset())
        for category in unpaired:
            store.bodies[category] = {}

    def _bodies(self, head: int, given: _Chosen) -> dict[Body, float]:
        return total_by_key(
            (paired, weight)
            for body, weight in self._store.bodies[head].items()
            for paired in self._pairings(body, given)
        )

    def _pairings(self, body: Body, given: _Chosen) -> Iterator[Body]:
        unpaired = self._store.unpaired
        frames = reduce(or_, (unpaired.get(child, 0) for child in body), 0)
        settled = dict(given)
        options = [
            [(frame, p) for p in self._possible_in(body, frame) if settled.get(frame, p) == p]
            for frame in bits_of(frames)
        ]
        for chosen in product(*options):
            yield tuple(
                [
                    self._copy(child, frozenset(c for c in chosen if c[0] & unpaired[child]))
                    if child in unpaired
                    else child
                    for child in body
                ]
            )

    def _possible_in(self, body: Body, frame: int) -> list[str]:
        holders = (child for child in body if self._store.unpaired.get(child, 0) & frame)
        first, *others = (self._possible(child, frame) for child in holders)
        return [particle for particle in first if all(particle in each for each in others)]

    def _find_possible(self, category: int, frame: int) -> Mapping[str, object]:
        if category in self._choices:
            return self._choices[category]
        bodies = self._store.bodies[category]
        return dict.fromkeys(p for body in bodies for p in self._possible_in(body, frame))

    def _make_copy(self, category: int, chosen: _Chosen) -> int:
        if category in self._choices:
            ((_, particle),) = chosen
            return self._choices[category][particle]
        bodies = self._bodies(category, chosen)
        copy = self._store.add(self._store.names[category])
        self._store.bodies[copy] = bodies
        return copy
