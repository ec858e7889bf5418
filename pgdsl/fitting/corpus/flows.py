"""Makes the counts of a corpus agree with each other, as those of an average sentence.

Some words have no reading, so the corpus shows more branches than phrases to fill them. Each branch
is taken to be filled like those that make the same demand and do have a phrase. Counts that no
sentences could have together would drive a fit's weights to their bounds.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import Floats, sum_by
from pgdsl.fitting.corpus.trees import RELATIVE_CLAUSE, RELATIVE_MARK, ROOT
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.variants import Variant

#: A branch of a reading: its function, and the category of its phrase.
Place = tuple[str, str]
#: A function, and the variant of a phrase that has it.
Filler = tuple[str, Variant]
#: Counted branches must leave a sentence finite, so their rates are kept this far below the limit.
_LARGEST_GROWTH = 0.97
_BALANCING_PASSES = 4


class _Demand(NamedTuple):
    """A place, and the features that its governor allows there."""

    function: str
    category: str
    features: int


class _Filling(NamedTuple):
    """A *filler* that meets the demand with this number, as the *variant* that it has there."""

    demand: int
    filler: Filler
    variant: Variant


class Flows:
    """Follows the demands of a corpus's phrases down from its roots."""

    def __init__(
        self, compiled: CompiledProduction, shapes: Mapping[tuple[Filler, tuple[Place, ...]], int]
    ) -> None:
        self._compiled = compiled
        self._counts: Counter[Filler] = Counter()
        self._places: dict[Filler, Counter[Place]] = defaultdict(Counter)
        for (filler, places), count in shapes.items():
            self._counts[filler] += count
            for place in places:
                self._places[filler][place] += count
        self._fillings: list[_Filling] = []
        #: For each filling, how many branches of one phrase make the demand with each number.
        self._below: list[dict[int, float]] = []
        numbers = {_Demand(ROOT, "", compiled.space.anything): 0}
        demands, demand_of = list(numbers), cache(self._demand_of)
        for number, demand in enumerate(demands):
            for filler, variant in self._meeting(demand):
                self._fillings.append(_Filling(number, filler, variant))
                self._below.append({})
                for place, count in self._places[filler].items():
                    if (lower := demand_of(variant, place)) not in numbers:
                        numbers[lower] = len(demands)
                        demands.append(lower)
                    self._below[-1][numbers[lower]] = count / self._counts[filler]
        self._demand_count = len(demands)

    def _demand_of(self, variant: Variant, place: Place) -> _Demand:
        function, category = place
        segment, state = variant.phrase_segments[function], variant.begin(variant.features)
        assert state
        feet = reduce(or_, (foot.features for foot in segment.options if foot.name == category))
        decisive = self._compiled.decisive.get(category, 0)
        wanted = feet & variant.wanted_of(state, segment)
        return _Demand(function, category, self._compiled.space.keep(wanted, decisive))

    def _meeting(self, demand: _Demand) -> Iterator[tuple[Filler, Variant]]:
        """Yield the fillers of a demand. If none fits, each comes as its nearest variant that does.

        A phrase is read without its governor. So a conjunct in a relative clause seems to be main,
        and the object of a fronted preposition to lack the mark.
        """
        space, frames = self._compiled.space, self._compiled.frames
        seen = [
            variant
            for function, variant in self._counts
            if function == demand.function and demand.category in ("", variant.category)
        ]
        fitting = [each for each in seen if space.is_possible(each.features & demand.features)]
        yield from (((demand.function, each), each) for each in fitting)
        for read in () if fitting else seen:
            likeness = {
                each: (each.features & read.features).bit_count()
                for each in frames[read.frame].variants
                if _places_of(each) == _places_of(read)
                and space.is_possible(each.features & demand.features)
            }
            if likeness:
                yield (demand.function, read), max(likeness, key=likeness.__getitem__)

    def scales(self) -> dict[Filler, dict[Variant, float]]:
        """Return what one use of each filler adds to an average sentence, and as which variants."""
        counts = np.array([self._counts[each.filler] for each in self._fillings], float)
        scales: dict[Filler, dict[Variant, float]] = defaultdict(lambda: defaultdict(float))
        for (_, filler, variant), scale in zip(
            self._fillings, (self._balanced_uses(counts) / counts).tolist(), strict=True
        ):
            scales[filler][variant] += scale
        return scales

    def _balanced_uses(self, counts: Floats) -> Floats:
        """Return the uses of each filling, with one relative pronoun to a relative clause.

        A clause is not counted if its noun has no reading, but its pronoun is, as a subject like
        any other. A grammar could only match that surplus by joining hundreds of relative clauses.
        """
        space = self._compiled.space
        marks = (space.values_of(space.marks_of(each.variant.features)) for each in self._fillings)
        is_marked = np.array([RELATIVE_MARK in each for each in marks])
        is_pronoun = is_marked & np.array([not each for each in self._below])
        is_clause = np.array([each.filler[0] == RELATIVE_CLAUSE for each in self._fillings])
        for _ in range(_BALANCING_PASSES):
            uses = self._uses(counts)
            if (clauses := uses[is_clause].sum()) and (pronouns := uses[is_pronoun].sum()):
                counts = np.where(is_marked, counts * clauses / pronouns, counts)
        return uses

    def _uses(self, counts: Floats) -> Floats:
        """Return how often a sentence has each filling, if each demand is met by these *counts*."""
        size, demands = self._demand_count, np.array([each.demand for each in self._fillings])
        shares = counts / sum_by(demands, counts, size)[demands]
        growth = np.zeros((size, size))
        for demand, share, below in zip(demands, shares, self._below, strict=True):
            growth[list(below), demand] += share * np.array(list(below.values()))
        growth *= min(1, _LARGEST_GROWTH / max(np.abs(np.linalg.eigvals(growth)).max(), 1e-9))
        made = np.linalg.solve(np.eye(size) - growth, np.eye(size)[0])
        return np.asarray(made[demands] * shares)


def _places_of(variant: Variant) -> set[Place]:
    segments = variant.phrase_segments.items()
    return {(function, foot.name) for function, each in segments for foot in each.options}
