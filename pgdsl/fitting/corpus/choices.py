"""How often a corpus takes each option of each choice that a grammar weighs."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache

from pgdsl.fitting.corpus.flows import Filler, Flows, Place
from pgdsl.fitting.corpus.readings import Reading
from pgdsl.fitting.corpus.trees import ROOT
from pgdsl.frames.checks.findings import Findings
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.slots.shapes import Item, compile_guard
from pgdsl.frames.variants import Variant
from pgdsl.grammar.frames import Quantity
from pgdsl.grammar.production import Weighed, WeightKey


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
        shapes: Counter[tuple[Filler, tuple[Place, ...]]] = Counter()
        values: Counter[tuple[Filler, int]] = Counter()
        for reading, count in readings.items():
            filler = reading.function, reading.variant
            shapes[filler, self._bounded(reading)] += count
            values[filler, reading.variant.features & reading.features] += count
            if reading.listed:
                key = WeightKey(Weighed.WORD, reading.listed, None, reading.variant.frame)
                self.words[key] += count
        self.sentences = sum(n for ((function, _), _), n in shapes.items() if function == ROOT)
        scales = Flows(compiled, shapes).scales()
        for (filler, branches), count in shapes.items():
            for variant, scale in scales[filler].items():
                self._add(filler[0], variant, branches, count * scale)
        space = compiled.space
        for (filler, features), count in values.items():
            # Marks are counted with the variant, since a tagger's may not be the grammar's.
            for value in space.settled(features | space.fields_of(space.marks)):
                key = WeightKey(Weighed.VALUE, value, function=filler[0])
                self.taken[key] += count * sum(scales[filler].values())  # type: ignore[assignment]

    def _bounded(self, reading: Reading) -> tuple[Place, ...]:
        """Return the phrases of a reading, without the modifiers past the grammar's bound."""
        phrases = [branch for branch in reading.branches if branch[1]]
        segments = reading.variant.phrase_segments
        repeated = [branch for branch in phrases if segments[branch[0]].again is not None]
        for branch in repeated[self._compiled.bounds.modifiers :]:
            phrases.remove(branch)
        return tuple(phrases)

    def _add(
        self, function: str, variant: Variant, branches: tuple[Place, ...], count: float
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
