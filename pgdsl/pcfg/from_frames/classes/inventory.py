"""Finds every class of phrase that a sentence can need, and every use of a frame that makes it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from math import factorial, prod
from operator import attrgetter
from typing import NamedTuple, cast

from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.lexicon.words import word_segments
from pgdsl.frames.slots.shapes import Item
from pgdsl.frames.variants import Segment, Unified, Variant
from pgdsl.grammar.frames import Role
from pgdsl.pcfg.from_frames.classes.fillers import FillerIndex
from pgdsl.pcfg.from_frames.classes.phrases import (
    BranchView,
    Filler,
    ModifierPool,
    PhraseClass,
    Source,
    Use,
)
from pgdsl.pcfg.from_frames.classes.views import LinearizerView
from pgdsl.pcfg.from_frames.classes.words import (
    ANY_PARTICLE,
    Anchor,
    AnyParticle,
    WordGroup,
    group_words,
)
from pgdsl.pcfg.from_frames.size import SizeGuard

_NUMBER = attrgetter("number")

#: Fillers, each with the weight of drawing it.
_Weighted = list[tuple[Filler, float]]
#: What a form's particle is, and what order sees of the form.
_Behaviour = tuple[str | AnyParticle | None, object]
#: Forms, each given as a group of words and the number of a cell.
_Forms = list[tuple[WordGroup, int]]


class _Stage(NamedTuple):
    """How far unification has come, and what the branches so far add up to."""

    state: Unified
    length: int
    modifiers: int = 0
    operators: int = 0
    #: What has been handed up, other than operators.
    raised: tuple[Item, ...] = ()
    #: For each repeated branch that has a pool: the state it saw, and how many it has already.
    pools: tuple[tuple[Segment, Unified, int], ...] = ()


#: The fillers of some branches, and the weight of drawing them in any order.
_Filling = tuple[tuple[Filler, ...], float]


class _Words(NamedTuple):
    """A frame's anchor and other words, and the *features* that its root is then left with."""

    features: int
    has_particle: bool
    branches: tuple[BranchView, ...]
    sources: tuple[Source, ...]


class Inventory:
    """The phrases of *compiled*. Hand-written rules have the shares *written* of categories."""

    def __init__(self, compiled: CompiledProduction, written: Mapping[str, float]) -> None:
        self.compiled = compiled
        self.view = cache(lambda automaton: LinearizerView(compiled, automaton))
        self.guard = SizeGuard(compiled)
        self.phrases: dict[str, list[PhraseClass]] = defaultdict(list)
        self._written = written
        self._space = compiled.space
        self._groups = group_words(compiled)
        self._variants: dict[str, list[Variant]] = defaultdict(list)
        for name, frame in compiled.frames.items():
            if frame.share and self._groups[name]:
                self._variants[frame.category] += (each for each in frame.variants if each.weight)
        for category in sorted(written):
            self.phrases[category].append(
                PhraseClass(category, None, compiled.written_features, compiled.lengths.longest)
            )
        variants = (variant for each in self._variants.values() for variant in each)
        self._fillers = FillerIndex(compiled, self.phrases, variants)
        self._by_key: dict[object, PhraseClass] = {}
        #: For each variant that is wanted, open or not, the fillers that it has been tried with.
        self._tried: dict[tuple[Variant, bool], set[Filler] | None] = {}
        #: Uses that wait for their pools, which are known only once all fillers are.
        self._unpooled: list[tuple[PhraseClass, Use, Variant, tuple[BranchView, ...], _Stage]] = []
        self._anchors = cache(self._find_anchors)
        self._anchor = cache(Anchor)
        self._forms = cache(self._find_forms)
        self._view_of = cache(lambda variant: self.view(compiled.automaton_of(variant)))
        self._may_pool = cache(self._has_no_respelt_word)
        self._pools = cache(self._find_pools)
        self._pool = cache(ModifierPool)
        self._place_of = cache(self._filling_order)

    def want(self, category: str, features: int) -> None:
        """Ask for the phrases of *category* that can have *features*, and all inside them."""
        pending = [(variant, False) for variant in self._fitting(category, features)]
        seen = set()
        while pending:
            variant, _ = task = pending.pop()
            if task in self._tried:
                continue
            self._tried[task] = None
            view = self._view_of(variant)
            for segment in variant.phrase_segments.values():
                for option in () if (view, segment) in seen else segment.options:
                    for lower in self._fitting(option.name, option.features):
                        item = self.compiled.phrase_item(
                            segment, option, lower.features, None, lower.is_coordination
                        )
                        pending += ((lower, is_open) for is_open in sorted(view.openings(item)))
                seen.add((view, segment))

    def complete(self) -> None:
        """Use each wanted variant with all fillers, until no use makes a new class of phrase."""
        tasks = sorted(self._tried, key=lambda task: len(task[0].segments))
        count = None
        while count != len(self._by_key):
            count = len(self._by_key)
            for task in tasks:
                self._use(*task)
        for phrase, use, variant, branches, stage in self._unpooled:
            seen = branches if self._view_of(variant).sends_test_presence else ()
            pools = self._pools(variant, seen, stage.pools) if stage.pools else ()
            phrase.uses.append(use._replace(pools=pools) if pools else use)
        self._unpooled.clear()

    def _fitting(self, category: str, features: int) -> Iterator[Variant]:
        return (variant for variant in self._variants[category] if variant.begin(features))

    def _filling_order(self, segment: Segment) -> tuple[bool, int]:
        """Long branches come first, since the lengths of those after them no longer matter."""
        variants = (each for option in segment.options for each in self._variants[option.name])
        return segment.again is not None, -min(map(self.compiled.own_length, variants), default=0)

    def _use(self, variant: Variant, is_open: bool) -> None:
        view = self._view_of(variant)
        segments = sorted(variant.phrase_segments.values(), key=self._place_of)
        length, longest = self.compiled.own_length(variant), self.compiled.lengths.longest
        fillers = [
            {m: self._fillers.of(view, variant, segment, m) for m in (length < longest, False)}
            for segment in segments
        ]
        offered = [{f for each in by_measure.values() for f, _ in each} for by_measure in fillers]
        tried, known = self._tried[variant, is_open], set[Filler]().union(*offered)
        if tried == known:
            return
        self._tried[variant, is_open] = known
        start = variant.begin(self._space.anything)
        assert start
        features = variant.features
        old = tried or set()
        # Only what has a filler that is new since the last try is made (semi-naive evaluation).
        chart: dict[tuple[_Stage, bool], list[_Filling]]
        chart = {(_Stage(start, length), tried is None): [((), 1.0)]}
        for number, segment in enumerate(segments):
            by_measure = {}
            for is_measured, own in fillers[number].items():
                fitting = [each for each in own if view.may_hold(features, is_open, each[0].view)]
                by_measure[is_measured] = fitting, [each for each in fitting if each[0] not in old]
            may_wait = not all(map(old.issuperset, offered[number + 1 :]))
            longer: dict[tuple[_Stage, bool], list[_Filling]] = defaultdict(list)
            count = 0
            for (stage, is_new), fillings in chart.items():
                fitting, new = by_measure[stage.length < longest]
                if segment.again is None:
                    ways = self._fill_once(
                        variant, segment, fitting if is_new or may_wait else new, stage
                    )
                elif is_new or may_wait or new:
                    ways = self._fill_repeatedly(variant, segment, fitting, stage)
                else:
                    continue
                for after, (more, weight) in ways:
                    if (has_new := is_new or not old.issuperset(more)) or may_wait:
                        longer[after, has_new] += [(f + more, w * weight) for f, w in fillings]
                        count += len(fillings)
                self.guard.foresee_uses(variant, count)
            chart = longer
        for (stage, is_new), fillings in chart.items():
            for words in self._anchors(variant, stage.state) if is_new else ():
                self._send(variant, is_open, words, fillings, stage)

    def _attach(
        self, variant: Variant, segment: Segment, filler: Filler, stage: _Stage
    ) -> _Stage | None:
        state, length, modifiers, operators, raised, pools = stage
        view, branch = self._view_of(variant), filler.view
        operators += bool(branch.item.marks & view.travelling)
        for item in branch.handed:
            if item.marks & view.travelling:
                operators += 1
            elif (raised := (*raised, item)).count(item) > view.room(item):
                return None
        if operators > view.most_operators:
            return None
        after = variant.attach(state, segment, filler.features)
        length = self.compiled.lengths.add(length, filler.length)
        modifiers += segment.again is not None
        return _Stage(after, length, modifiers, operators, raised, pools) if after else None

    def _fill_once(
        self, variant: Variant, segment: Segment, fillers: _Weighted, stage: _Stage
    ) -> Iterator[tuple[_Stage, _Filling]]:
        for filler, weight in fillers:
            if after := self._attach(variant, segment, filler, stage):
                yield after, ((filler,), weight)

    def _fill_repeatedly(
        self, variant: Variant, segment: Segment, fillers: _Weighted, start: _Stage
    ) -> Iterator[tuple[_Stage, _Filling]]:
        """Yield each multiset of the modifiers that matter to the rest. The others are pooled."""
        has_pool = start.length == self.compiled.lengths.longest and self._may_pool(variant)
        listed = [
            (filler, weight)
            for filler, weight in fillers
            if not (has_pool and self._is_pooled(variant, segment, filler, start.state))
        ]
        seen = start.state if segment.ties else ()
        pending: list[tuple[_Stage, tuple[Filler, ...], float, int]] = [(start, (), 1.0, 0)]
        count = 0
        while pending:
            stage, chosen, weight, first = pending.pop()
            pools = (*stage.pools, (segment, seen, len(chosen))) if has_pool else stage.pools
            yield stage._replace(pools=pools), (chosen, weight * _count_orders(chosen))
            self.guard.foresee_uses(variant, count := count + 1)
            if stage.modifiers < self.compiled.bounds.modifiers:
                for number, (filler, chance) in enumerate(listed[first:], first):
                    if after := self._attach(variant, segment, filler, stage):
                        pending.append((after, (*chosen, filler), weight * chance, number))

    def _has_no_respelt_word(self, variant: Variant) -> bool:
        """A word that ``spell`` names is respelt only if it is the whole of its phrase."""
        groups = self._groups[variant.frame]
        return not any(cell.word for group in groups for cell in group.word_class.cells)

    def _is_pooled(
        self, variant: Variant, segment: Segment, filler: Filler, state: Unified
    ) -> bool:
        if not self._view_of(variant).is_inert(filler.view):
            return False
        attach, anything = variant.attach, self._space.anything
        return not segment.ties or attach(state, segment, filler.features) == attach(
            state, segment, anything
        )

    def _find_pools(
        self,
        variant: Variant,
        branches: tuple[BranchView, ...],
        repeated: tuple[tuple[Segment, Unified, int], ...],
    ) -> tuple[ModifierPool, ...]:
        view, items = self._view_of(variant), [each.item for each in branches]
        pools = []
        for segment, state, others in repeated:
            options = tuple(
                (filler, where, weight * chance)
                for filler, weight in self._fillers.of(view, variant, segment, False)
                if self._is_pooled(variant, segment, filler, state)
                for where, chance in view.automaton.ways_of(
                    filler.view.item, variant.features, items
                )
            )
            pools += [self._pool(options, others)] if options else []
        return tuple(pools)

    def _find_anchors(self, variant: Variant, state: Unified) -> list[_Words]:
        """Return the frame's own words, for each class of anchor that fits."""
        view, segment = self._view_of(variant), variant.anchor
        forms: dict[tuple[int, _Behaviour], _Forms] = defaultdict(list)
        # Most forms clash with a sister outright, which is quicker to see than to propagate.
        wanted = variant.wanted_of(state, segment)
        for features, alike in self._forms(variant).items():
            fits = self._space.is_possible(features & wanted)
            if fits and (after := variant.attach(state, segment, features)):
                for key, each in alike.items():
                    forms[after[0][1], key] += each
        found = []
        for (features, (particle, _)), members in forms.items():
            group, cell = members[0]
            kind = view.kind(self.compiled.word_item(segment, group.word_class.cells[cell]))
            tag = segment.options[0].name
            anchor = self._anchor(tag, kind, tuple(members), "", particle is ANY_PARTICLE)
            segments = word_segments(variant, group.word_class)
            items = (self.compiled.word_item(s, group.word_class.cells[cell]) for s in segments)
            own: dict[Role, Source] = {Role.ANCHOR: anchor}
            own |= dict.fromkeys((Role.PREFIX, Role.SUFFIX), particle or "")
            sources = (own.get(s.role) or str(s.options[0].name) for s in segments)
            branches = tuple(view.branch(view.example(item)) for item in items)
            found.append(_Words(features, bool(particle), branches, tuple(sources)))
        return found

    def _find_forms(self, variant: Variant) -> dict[int, dict[_Behaviour, _Forms]]:
        """Return the anchor's forms by what agreement sees of them, and by what order sees."""
        view, segment, space = self._view_of(variant), variant.anchor, self._space
        fields = variant.fields_of(segment.ties)
        forms: dict[int, dict[_Behaviour, _Forms]] = {}
        for group in self._groups[variant.frame]:
            for number, cell in enumerate(group.word_class.cells):
                if space.is_possible(features := cell.features & segment.options[0].features):
                    item = self.compiled.word_item(segment, cell)
                    # A form that may be respelt is copied, which a placeholder cannot be.
                    particle = ANY_PARTICLE if group.particle and not cell.word else group.particle
                    key = particle, (view.example(item), view.kind(item))
                    alike = forms.setdefault(space.keep(features, fields), {})
                    alike.setdefault(key, []).append((group, number))
        return forms

    def _send(
        self,
        variant: Variant,
        is_open: bool,
        words: _Words,
        fillings: list[_Filling],
        stage: _Stage,
    ) -> None:
        """Add a use for each way to send the branches of each filling to their slots."""
        compiled, view = self.compiled, self._view_of(variant)
        length = compiled.lengths.add(stage.length, words.has_particle)
        features = words.features & compiled.lengths.features_of(length)
        if not self._space.is_possible(features):
            return
        share = compiled.frames[variant.frame].share * variant.weight
        if variant.category in self._written:
            share *= 1 - self._written[variant.category]
        count = len(self._unpooled)
        for fillers, weight in fillings:
            branches = (*words.branches, *[filler.view for filler in fillers])
            sources = (*words.sources, *fillers, *[each for f in fillers for each in f.exports])
            word = branches[0].item.word if len(branches) == 1 else None
            for routing, kept, exported, chance in view.ways(variant.features, is_open, branches):
                exports = sorted([cast(Filler, sources[n]) for n in exported], key=_NUMBER)
                key = variant.category, view.automaton, features, length, word, is_open, (*exports,)
                if (phrase := self._by_key.get(key)) is None:
                    phrase = self._by_key[key] = PhraseClass(*key)
                    self.phrases[variant.category].append(phrase)
                own = tuple([sources[number] for number in kept]) if exports else sources
                use = Use(variant.frame, routing, own, (), stage.modifiers, share * weight * chance)
                self._unpooled.append((phrase, use, variant, branches, stage))
        self.guard.add_uses(variant, len(self._unpooled) - count)


def _count_orders(fillers: tuple[Filler, ...]) -> int:
    """Return in how many orders *fillers* can have been drawn."""
    if len(fillers) < 2:
        return 1
    return factorial(len(fillers)) // prod(map(factorial, Counter(fillers).values()))
