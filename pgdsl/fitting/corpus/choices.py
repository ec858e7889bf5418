"""How often a corpus takes each option of each choice that a grammar weighs."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache

import numpy as np

from pgdsl.fitting.corpus.readings import Reading
from pgdsl.fitting.corpus.trees import ROOT
from pgdsl.frames.checks.findings import Findings
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.slots.shapes import Item, compile_guard
from pgdsl.frames.variants import Variant
from pgdsl.grammar.frames import Quantity
from pgdsl.grammar.production import Weighed, WeightKey

#: A place in a mobile: a function, and the category of its phrase.
_Place = tuple[str, str]
#: Counted branches must leave a sentence finite, so their rates are kept this far below the limit.
_LARGEST_GROWTH = 0.97


class ChoiceCounts:
    """Counts for one sentence on average, by keys whose scope is a frame.

    *taken* has the uses of each frame, word, foot and branch, and *declined* the times that a
    branch could have been there and was not. *roots* has the uses of each variant's features.
    """

    def __init__(
        self,
        compiled: CompiledProduction,
        readings: Mapping[Reading, int],
        word_units: Mapping[str, float],
    ) -> None:
        self._compiled = compiled
        #: For each frame of content words, the count of a word that weighs 1.
        self.word_units = word_units
        self._open_branches = cache(self._find_open_branches)
        self.taken: Counter[WeightKey] = Counter()
        self.declined: Counter[WeightKey] = Counter()
        self.roots: dict[str, Counter[int]] = defaultdict(Counter)
        #: The uses of each word in each frame, also in phrases that are in no known place.
        self.words: Counter[WeightKey] = Counter()
        shapes: Counter[tuple[str, Variant, tuple[_Place, ...]]] = Counter()
        values: Counter[tuple[str, str, int]] = Counter()
        for reading, count in readings.items():
            shapes[reading.function, reading.variant, self._bounded(reading)] += count
            if function := reading.function:
                values[
                    function, reading.variant.category, reading.variant.features & reading.features
                ] += count
            if reading.listed:
                key = WeightKey(Weighed.WORD, reading.listed, None, reading.variant.frame)
                self.words[key] += count
        self.sentences = sum(count for (function, *_), count in shapes.items() if function == ROOT)
        scales = _scales(shapes)
        for (function, variant, branches), count in shapes.items():
            if scale := scales.get((function, variant.category)):
                self._add(function, variant, branches, count * scale)
        space = compiled.space
        for (function, category, features), count in values.items():
            # Marks are counted with the variant, since a tagger's may not be the grammar's.
            for value in space.settled(features | space.fields_of(space.marks)):
                key = WeightKey(Weighed.VALUE, value, function=function)
                self.taken[key] += count * scales.get((function, category), 0)  # type: ignore[assignment]

    def _bounded(self, reading: Reading) -> tuple[_Place, ...]:
        """Return the phrases of a reading, without the modifiers past the grammar's bound."""
        phrases = [branch for branch in reading.branches if branch[1]]
        segments = reading.variant.phrase_segments
        repeated = [branch for branch in phrases if segments[branch[0]].again is not None]
        for branch in repeated[self._compiled.bounds.modifiers :]:
            phrases.remove(branch)
        return tuple(phrases)

    def _add(
        self, function: str, variant: Variant, branches: tuple[_Place, ...], count: float
    ) -> None:
        frame, space = variant.frame, self._compiled.space
        keys = [WeightKey(Weighed.FRAME, frame), WeightKey(Weighed.FRAME, frame, function=function)]
        for mark in space.values_of(space.marks_of(variant.features)):
            keys.append(WeightKey(Weighed.VALUE, mark, function=function))
        keys += (WeightKey(Weighed.BRANCH, *branch, frame) for branch in branches)
        present = Counter(name for name, _ in branches)
        present.update(
            s.function for s in variant.segments if s.function not in variant.phrase_segments
        )
        for name, repeats in self._open_branches(variant):
            key = WeightKey(Weighed.BRANCH, name, None, frame)
            keys += [key] * present[name]
            self.declined[key] += count * (repeats or not present[name])  # type: ignore[assignment]
        for key in keys:
            self.taken[key] += count  # type: ignore[assignment]
        self.roots[frame][variant.features] += count  # type: ignore[assignment]

    def _find_open_branches(self, variant: Variant) -> list[tuple[str, bool]]:
        """Return the functions that *variant* may have or lack, and whether each repeats."""
        items = [Item(segment.function, "", 0) for segment in variant.segments]
        applying = {
            branch.function: branch.quantity
            for branch in self._compiled.lineages[variant.frame].branches
            if compile_guard(branch.conditions, variant.space, Findings()).holds(
                variant.features, items
            )
        }
        return [
            (f, each is Quantity.ANY) for f, each in applying.items() if each is not Quantity.ONE
        ]


def _scales(shapes: Mapping[tuple[str, Variant, tuple[_Place, ...]], int]) -> dict[_Place, float]:
    """Return what turns the counts in each place into those of an average sentence.

    Some words have no reading, so the corpus shows more branches than phrases to fill them. The
    counts are made to agree, as if each branch were filled like those in the same place that do.
    """
    seen: Counter[_Place] = Counter()
    for (function, variant, _), count in shapes.items():
        seen[function, variant.category] += count
    numbers = {place: number for number, place in enumerate(seen)}
    below = np.zeros((len(seen), len(seen)))
    for (function, variant, branches), count in shapes.items():
        place = function, variant.category
        for branch in filter(numbers.__contains__, branches):
            below[numbers[branch], numbers[place]] += count / seen[place]
    below *= min(1, _LARGEST_GROWTH / max(np.abs(np.linalg.eigvals(below)).max(), 1e-9))
    roots = np.array([count * (function == ROOT) for (function, _), count in seen.items()])
    expected = np.linalg.solve(np.eye(len(seen)) - below, roots / roots.sum())
    return {place: float(each) / seen[place] for place, each in zip(seen, expected, strict=True)}
