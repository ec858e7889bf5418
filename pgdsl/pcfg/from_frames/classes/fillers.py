"""The phrases that can fill a branch, grouped by all that the frame above can tell apart."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import attrs

from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.variants import Option, Segment, Tie, Variant
from pgdsl.pcfg.from_frames.classes.phrases import Filler, PhraseClass
from pgdsl.pcfg.from_frames.classes.views import LinearizerView


@attrs.define(eq=False)
class _Found:
    """The fillers of a kind of branch, among the first *seen* phrases of each of its options.

    Each has the number of its option, where the options are kept apart.
    """

    fillers: dict[object, tuple[Filler, int | None]] = attrs.field(factory=dict)
    seen: Counter[int] = attrs.field(factory=Counter)


class FillerIndex:
    """Follows *phrases* as they are found. Branches that are alike share their fillers."""

    def __init__(
        self,
        compiled: CompiledProduction,
        phrases: Mapping[str, list[PhraseClass]],
        variants: Iterable[Variant],
    ) -> None:
        self._compiled = compiled
        self._phrases = phrases
        self._found: dict[object, _Found] = defaultdict(_Found)
        self._numbers = itertools.count()
        shares = defaultdict(set)
        for variant in variants:
            for function, segment in variant.phrase_segments.items():
                for option in segment.options:
                    shares[variant.category, function, option.name].add(option.share)
        #: Where frames weigh a function's categories differently, each mixture would be a filler
        #: of its own, and a cluster could have any combination of them. So these stay apart.
        self._unmixed = {key[:2] for key, each in shares.items() if len(each) > 1}

    def of(
        self, view: LinearizerView, variant: Variant, segment: Segment, is_measured: bool
    ) -> list[tuple[Filler, float]]:
        """Return the fillers of *segment* so far, each with the weight of drawing it.

        Unless the frame *is_measured* still, phrases of all lengths make one filler.
        """
        is_unmixed = (variant.category, segment.function) in self._unmixed
        ties = [(segment.ties >> number & 1, tie) for number, tie in enumerate(variant.ties)]
        relevant = tuple((member, tie) for member, tie in ties if member or tie.marks)
        options = tuple(
            each._replace(share=float(bool(each.share))) if is_unmixed else each
            for each in segment.options
        )
        found = self._found[
            view, segment.function, options, segment.passed_up, relevant, is_measured
        ]
        for number, option in enumerate(options):
            phrases = self._phrases[option.name] if option.share else []
            for phrase in phrases[found.seen[number] :]:
                apart = number if is_unmixed else None
                self._add(found, view, segment, option, apart, relevant, phrase, is_measured)
            found.seen[number] = len(phrases)
        again = 1.0 if segment.again is None else segment.again
        return [
            (filler, again if number is None else again * segment.options[number].share)
            for filler, number in (found.fillers.values() if again else ())
        ]

    def _add(
        self,
        found: _Found,
        view: LinearizerView,
        segment: Segment,
        option: Option,
        apart: int | None,
        ties: tuple[tuple[int, Tie], ...],
        phrase: PhraseClass,
        is_measured: bool,
    ) -> None:
        compiled, space = self._compiled, self._compiled.space
        features = phrase.features & option.features
        if not space.is_possible(features):
            return
        item = compiled.phrase_item(segment, option, features, phrase.word, phrase.is_closed)
        handed = tuple(view.example(f.view.item.handed_up()) for f in phrase.exports)
        weight = option.share * compiled.value_factor(segment.function, features)
        fits = phrase.is_open in view.openings(item) and all(map(view.can_place, (item, *handed)))
        if not (weight and fits):
            return
        marks = space.marks_of(features)
        fields = space.fields_of(marks)
        for member, tie in ties:
            fields |= tie.fields if member or tie.marks & marks else 0
        kind, branch = view.kind(item), view.branch(view.example(item), phrase.is_open, handed)
        traits = branch, space.keep(features, fields), phrase.length * is_measured, phrase.exports
        # A clause may turn out to be part of a cluster, and then has only one kind.
        key = traits, apart, kind if phrase.category == view.automaton.category else None
        if key not in found.fillers:
            found.fillers[key] = Filler(next(self._numbers), *traits), apart
        found.fillers[key][0].members.append((kind, phrase, weight))
