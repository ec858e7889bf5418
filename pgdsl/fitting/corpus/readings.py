"""Finds the frame of a grammar that a word of the corpus has, given its branches."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import product
from operator import or_
from typing import NamedTuple

from pgdsl.fitting.corpus.habits import OBJECT, Habit, Habits, selectable
from pgdsl.fitting.corpus.observations import PARTICLE, Branch, Observations, Shape, Use
from pgdsl.fitting.corpus.trees import CLAUSE, ROOT
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.lexicon.words import Lexeme
from pgdsl.frames.variants import Segment, Unified, Variant
from pgdsl.grammar.frames import Quantity, Role

#: More branches with a choice of functions than this are all given their last.
_MOST_CHOICES = 4

#: A branch with its function chosen: that, its category and its features.
_Placed = tuple[str, str, int]


class Reading(NamedTuple):
    """A use as the grammar has it. *selected* is what its branches demand of the word."""

    function: str
    #: The grammar's lemma, if it lists the word in this frame.
    listed: str
    variant: Variant
    #: The function and category of each branch. A word of the frame has no category.
    branches: tuple[tuple[str, str], ...]
    features: int
    selected: int


class Occurrence(NamedTuple):
    """A use, how many *times* it occurs, and its reading if any frame fits it."""

    use: Use
    reading: Reading | None
    times: int


class _Places(NamedTuple):
    """The functions that a variant *needs* once each, and all that it *allows*."""

    needs: frozenset[str]
    allows: frozenset[str]

    def take(self, functions: Sequence[str]) -> bool:
        return self.allows.issuperset(functions) and all(
            functions.count(f) == 1 for f in self.needs
        )


#: A word's entry in one frame: its lemma if the grammar lists it, the frame and its features.
_Candidate = tuple[str, str, int]


class FrameReader:
    """Reads the uses of one corpus by one grammar."""

    def __init__(self, compiled: CompiledProduction, observations: Observations) -> None:
        self._compiled = compiled
        self._space = compiled.space
        self._observations = observations
        self._bits = {name: bit for bit, name in compiled.space.values.items()}
        self._feet = self._find_feet()
        branches = (branch for each in compiled.lineages.values() for branch in each.branches)
        self._repeated = {each.function for each in branches if each.quantity is Quantity.ANY}
        self._stated_by_frames: dict[str, int] = defaultdict(int)
        for frame in compiled.frames.values():
            for variant in frame.variants:
                self._stated_by_frames[frame.category] |= variant.to_state
        self._habits = Habits(observations.uses)
        self._takes_object = {
            name: any(OBJECT in variant.phrase_segments for variant in frame.variants)
            for name, frame in compiled.frames.items()
        }
        self.features = cache(self._features)
        self._listed = cache(self._find_listed)
        self._entries = cache(self._find_entries)
        self._read = cache(self._read_shape)
        self._fit = cache(self._find_variant)
        self._roots_of = cache(_roots_of)
        self._branch_features = cache(self._find_branch_features)
        self._variants_taking = cache(self._find_variants_taking)
        self._variants_by_places = cache(self._group_variants)

    def occurrences(self) -> Iterator[Occurrence]:
        """Yield each use of the corpus with its reading."""
        uses = [(use, use.shape.function, n) for use, n in self._observations.uses.items()]
        while uses:
            below: Counter[tuple[Use, str]] = Counter()
            for use, function, count in uses:
                shape = use.shape
                entries = self._entries(
                    shape.category, use.lemma, use.form, shape.particle, bool(shape.meaning.frames)
                )
                reading, chosen = self._read(shape, function, entries, self._habits.of(use))
                yield Occurrence(use, reading, count)
                for each in chosen:
                    below[each] += count
            uses = [(use, function, count) for (use, function), count in below.items()]

    def _features(self, written: tuple[str, ...]) -> int:
        """Return the values that the grammar knows. Of two that conflict, the first holds."""
        space = self._space
        features = space.anything
        for each in written:
            bits = sum(self._bits.get(value, 0) for value in each.split("|"))
            if space.is_possible(narrower := features & (bits | ~space.fields_of(bits))):
                features = narrower
        return features

    def _find_feet(self) -> dict[tuple[str, str], tuple[int, ...]]:
        """Return the features of each foot, by function and category.

        They are kept apart: a complement may be finite or of any level, but not finite and main.
        """
        feet: dict[tuple[str, str], set[int]] = defaultdict(set)
        for frame in self._compiled.frames.values():
            feet[ROOT, frame.category].add(self._compiled.root)
            for variant in frame.variants:
                for segment in variant.phrase_segments.values():
                    for option in segment.options:
                        feet[segment.function, option.name].add(option.features)
        return {place: tuple(sorted(each)) for place, each in feet.items()}

    def _find_listed(self, category: str, lemma: str, form: str) -> list[Lexeme]:
        lexicon = self._compiled.lexicon
        by_form = [lexicon.with_form(each) for each in (form, form.lower()) if form]
        for lexemes in (*by_form, lexicon.lexemes(lemma), lexicon.lexemes(lemma.lower())):
            if alike := [each for each in lexemes if each.word_class.frame.category == category]:
                return alike
        return []

    def _find_entries(
        self, category: str, lemma: str, form: str, particle: str, is_open: bool
    ) -> tuple[_Candidate, ...]:
        """A parser's lemmas for function words are not the grammar's, so their form comes first.

        A lemmatiser may or may not write a particle that stands apart onto its verb.
        """
        if is_open and (lemma.lower() != form.lower() or category != CLAUSE):
            form = ""
        spelt = (lemma, particle + lemma, lemma + particle) if particle else (lemma,)
        return tuple(
            (each.lemma, each.word_class.frame.name, _features_of(each))
            for text in spelt
            for each in self._listed(category, text, form)
            if each.particle or not particle
        )

    def _read_shape(
        self, shape: Shape, function: str, entries: tuple[_Candidate, ...], habit: Habit
    ) -> tuple[Reading | None, list[tuple[Use, str]]]:
        """Return the reading of a word, and the function of each branch that has a choice."""
        features = self.features(shape.meaning.word_features + shape.phrase_features)
        feet = self._feet.get((function, shape.category), (self._space.anything,))
        names = [name for name in shape.meaning.frames if name in self._compiled.frames]
        if habit.is_reflexive:
            names.sort(key=self._takes_object.__getitem__)
        candidates = [*entries, *(("", name, self._space.anything) for name in names)]
        branches = [branch for branch in shape.branches if self._counts(branch)]
        options = [_functions(branch, shape, habit) for branch in branches]
        if sum(len(each) > 1 for each in options) > _MOST_CHOICES:
            options = [each[-1:] for each in options]
        for functions in product(*options):
            placed = tuple(
                (name, branch.category, self._branch_features(branch, name))
                for name, branch in zip(functions, branches, strict=True)
            )
            for lemma, frame, word in candidates:
                if fit := self._fit(frame, word, features, feet, placed):
                    variant, selected = fit
                    places = tuple(each[:2] for each in placed)
                    chosen = [(b.use, f) for b, f in zip(branches, functions, strict=True) if b.use]
                    return Reading(function, lemma, variant, places, features, selected), chosen
        return None, [(branch.use, branch.functions[-1]) for branch in branches if branch.use]

    def _counts(self, branch: Branch) -> bool:
        """A modifier of a kind that the grammar lacks says nothing about the frame."""
        function = branch.functions[-1]
        is_strange = function in self._repeated and (function, branch.category) not in self._feet
        return branch.functions != PARTICLE and not is_strange

    def _find_branch_features(self, branch: Branch, function: str) -> int:
        """Return what a branch is. For a function word that may be selected, its entry says."""
        if branch.use is None or branch.category == "NP" or function == branch.functions[-1]:
            return self.features(branch.features)
        shape, lemma, form = branch.use
        feet = self._feet.get((function, branch.category), ())
        word = self.features(shape.meaning.word_features)
        lexemes = self._listed(branch.category, lemma, form)
        roots = (root for lexeme in lexemes for root in self._roots_of(lexeme, word))
        return next((r for r, foot in product(roots, feet) if self._space.is_possible(r & foot)), 0)

    def _find_variants_taking(self, frame: str, functions: tuple[str, ...]) -> list[Variant]:
        """Return the variants that take just these *functions*, the least marked first."""
        taking = self._variants_by_places(frame).items()
        variants = (each for places, own in taking if places.take(functions) for each in own)
        return sorted(variants, key=_markedness)

    def _group_variants(self, frame: str) -> dict[_Places, list[Variant]]:
        groups = defaultdict(list)
        for variant in self._compiled.frames[frame].variants:
            single = (name for name, each in variant.phrase_segments.items() if each.again is None)
            named = (s.function for s in variant.segments if s.role in (Role.WORD, Role.PHRASE))
            groups[_Places(frozenset(single), frozenset(named))].append(variant)
        return groups

    def _find_variant(
        self, frame: str, word: int, features: int, feet: Sequence[int], placed: Sequence[_Placed]
    ) -> tuple[Variant, int] | None:
        """Return the variant that fits and is least marked, and what its branches select."""
        space, decisive = self._space, self._compiled.decisive
        variants = self._variants_taking(frame, tuple(sorted([each[0] for each in placed])))
        for variant, foot in product(variants, feet):
            # Of what a tagger says, only what tells variants apart has to be right.
            told = decisive[variant.category] | self._stated_by_frames[variant.category]
            if not (state := variant.begin(foot & space.keep(features, told))):
                continue
            anchor = variant.anchor
            state = variant.attach(state, anchor, word & anchor.options[0].features)
            selected = space.anything
            for function, category, branch in placed:
                segment = variant.phrase_segments.get(function)
                if state and segment:
                    state = _attach(variant, state, segment, category, branch)
                    only_word = segment.ties & anchor.ties & ~variant.root_ties
                    selected &= space.keep(branch, variant.fields_of(only_word))
            if state:
                return variant, selected
        return None


def _functions(branch: Branch, governor: Shape, habit: Habit) -> Sequence[str]:
    """A function word is a complement only of a verb that selects it, or has no other."""
    word = selectable(branch) if governor.meaning.frames else ""
    return branch.functions[-1:] if word and word not in habit.selects else branch.functions


def _markedness(variant: Variant) -> tuple[int, int]:
    """A variant is not given an optional word, such as *that*, which the text does not show."""
    return variant.space.departures(variant.features), len(variant.segments)


def _attach(
    variant: Variant, state: Unified, segment: Segment, category: str, features: int
) -> Unified | None:
    feet = (option.features for option in segment.options if option.name == category)
    states = (variant.attach(state, segment, foot & features) for foot in feet)
    return next(filter(None, states), None)


def _features_of(lexeme: Lexeme) -> int:
    return reduce(or_, (cell.features for cell in lexeme.word_class.cells), 0)


def _roots_of(lexeme: Lexeme, features: int) -> list[int]:
    """Return the features that a phrase can have which this word heads with *features*."""
    return [
        state[0][1]
        for variant in lexeme.word_class.frame.variants[:1]
        for cell in lexeme.word_class.cells
        if (start := variant.begin(variant.features))
        and (state := variant.attach(start, variant.anchor, cell.features & features))
    ]
