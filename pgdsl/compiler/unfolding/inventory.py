"""Finds every class of phrase that a sentence can need, and every use of a frame that makes it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from math import factorial, prod
from typing import NamedTuple

import attrs

from pgdsl.compiler.production.compiled import CompiledProduction
from pgdsl.compiler.production.variants import Socket, Unified, Variant
from pgdsl.compiler.unfolding.phrases import Filler, Part, Phrase, Use
from pgdsl.compiler.unfolding.size import SizeGuard
from pgdsl.compiler.unfolding.views import View
from pgdsl.compiler.unfolding.words import Anchor, WordGroup, group_words
from pgdsl.grammar.frames import Role


@attrs.define(eq=False)
class _Vacancy:
    """A kind of branch, and the fillers among the first *seen* phrases of each category."""

    fillers: dict[object, Filler] = attrs.field(factory=dict)
    seen: Counter[int] = attrs.field(factory=Counter)


class _Stage(NamedTuple):
    """How far unification has come, and how many modifiers and operators it took."""

    state: Unified
    modifiers: int
    operators: int


class _Filling(NamedTuple):
    """The fillers of one branch. Modifiers can be drawn in several *orders*."""

    fillers: tuple[Filler, ...]
    orders: int


class Inventory:
    """The phrases of *compiled*. Hand-written rules have the shares *written* of categories."""

    def __init__(self, compiled: CompiledProduction, written: Mapping[str, float]) -> None:
        self.compiled = compiled
        self.views = {name: View(compiled, each) for name, each in compiled.automata.items()}
        self.guard = SizeGuard(compiled)
        self.phrases: dict[str, list[Phrase]] = defaultdict(list)
        self._written = written
        self._space = space = compiled.space
        self._groups = group_words(compiled)
        self._variants: dict[str, list[Variant]] = defaultdict(list)
        for name, frame in compiled.frames.items():
            if frame.share and self._groups[name]:
                self._variants[frame.category] += (each for each in frame.variants if each.weight)
        unmarked = space.anything & ~space.marks
        for category in sorted(written):
            features = unmarked if space.is_possible(unmarked) else space.anything
            self.phrases[category].append(Phrase(category, features))
        self._by_key: dict[object, Phrase] = {}
        self._vacancies: dict[object, _Vacancy] = defaultdict(_Vacancy)
        self._filler_count = 0
        #: For each variant that is wanted, open or not, the fillers that it has been tried with.
        self._tried: dict[tuple[Variant, bool], set[Filler] | None] = {}
        self._anchors = cache(self._find_anchors)

    def want(self, category: str, features: int) -> None:
        """Ask for the phrases of *category* that can have *features*, and all inside them."""
        pending = [(variant, False) for variant in self._fitting(category, features)]
        while pending:
            variant, _ = task = pending.pop()
            if task in self._tried:
                continue
            self._tried[task] = None
            view = self.views[variant.category]
            for socket in _phrase_sockets(variant):
                for option in socket.options:
                    for lower in self._fitting(option.name, option.features):
                        item = self.compiled.phrase_item(socket, lower.category, lower.features)
                        pending += ((lower, is_open) for is_open in sorted(view.openings(item)))

    def complete(self) -> None:
        """Use each wanted variant with all fillers, until no use makes a new class of phrase."""
        tasks = sorted(self._tried, key=lambda task: len(task[0].sockets))
        count = None
        while count != len(self._by_key):
            count = len(self._by_key)
            for task in tasks:
                self._use(*task)

    def _fitting(self, category: str, features: int) -> Iterator[Variant]:
        return (variant for variant in self._variants[category] if variant.begin(features))

    def _fillers(self, variant: Variant, socket: Socket) -> list[Filler]:
        space, view = self._space, self.views[variant.category]
        ties = [(socket.ties >> number & 1, tie) for number, tie in enumerate(variant.ties)]
        relevant = tuple((member, tie) for member, tie in ties if member or tie.marks)
        vacancy = self._vacancies[variant.category, socket._replace(ties=0), relevant]
        for number, option in enumerate(socket.options):
            weight = option.share * (1.0 if socket.again is None else socket.again)
            phrases = self.phrases[option.name] if weight else []
            for phrase in phrases[vacancy.seen[number] :]:
                features = phrase.features & option.features
                if not space.is_possible(features):
                    continue
                item = self.compiled.phrase_item(socket, phrase.category, features, phrase.word)
                is_written = not phrase.uses
                if not view.can_place(item) or not (
                    is_written or phrase.is_open in view.openings(item)
                ):
                    continue
                marks = space.marks_of(features)
                fields = space.fields_of(marks)
                for member, tie in relevant:
                    fields |= tie.fields if member or tie.marks & marks else 0
                kind = view.kind(item)
                looks = view.example(item), space.keep(features, fields), phrase.is_open
                # A clause may turn out to be part of a cluster, and then has only one kind.
                apart = (kind, is_written) if phrase.category == variant.category else None
                key = looks, phrase.exports, apart
                if key not in vacancy.fillers:
                    vacancy.fillers[key] = Filler(self._filler_count, *looks, phrase.exports)
                    self._filler_count += 1
                vacancy.fillers[key].members.append((kind, phrase, weight))
            vacancy.seen[number] = len(phrases)
        return list(vacancy.fillers.values())

    def _use(self, variant: Variant, is_open: bool) -> None:
        sockets = _phrase_sockets(variant)
        fillers = [self._fillers(variant, socket) for socket in sockets]
        tried, known = self._tried[variant, is_open], {f for each in fillers for f in each}
        if tried == known:
            return
        self._tried[variant, is_open] = known
        start = variant.begin(self._space.anything)
        assert start
        chart: dict[_Stage, list[_Filling]] = {_Stage(start, 0, 0): [_Filling((), 1)]}
        for socket, candidates in zip(sockets, fillers, strict=True):
            steps = [(s, *way) for s in chart for way in self._fill(variant, socket, candidates, s)]
            self.guard.foresee_uses(variant, sum(len(chart[stage]) for stage, _, _ in steps))
            longer = defaultdict(list)
            for stage, after, (more, orders) in steps:
                longer[after] += (_Filling(f + more, n * orders) for f, n in chart[stage])
            chart = longer
        for stage, fillings in chart.items():
            fresh = [f for f in fillings if tried is None or not tried.issuperset(f.fillers)]
            for features, words in self._anchors(variant, stage.state) if fresh else ():
                for filling in fresh:
                    self._send(variant, is_open, features, words, filling, stage.modifiers)

    def _fill(
        self, variant: Variant, socket: Socket, fillers: list[Filler], stage: _Stage
    ) -> Iterator[tuple[_Stage, _Filling]]:
        """Yield each way to fill one more branch, with the stage that it leads to."""
        repeats = socket.again is not None
        most_operators = self.views[variant.category].most_operators
        pending: list[tuple[_Stage, tuple[Filler, ...], int]] = [(stage, (), 0)]
        count = 0
        while pending:
            (state, modifiers, operators), chosen, first = pending.pop()
            if repeats or chosen:
                orders = factorial(len(chosen)) // prod(map(factorial, Counter(chosen).values()))
                yield _Stage(state, modifiers, operators), _Filling(chosen, orders)
                self.guard.foresee_uses(variant, count := count + 1)
                if not repeats or modifiers == self.compiled.source.limits.modifiers:
                    continue
            for number, filler in enumerate(fillers[first:], first):
                carried = operators + bool(filler.item.marks) + len(filler.exports)
                if carried <= most_operators and (
                    after := variant.attach(state, socket, filler.features)
                ):
                    longer = _Stage(after, modifiers + repeats, carried)
                    pending.append((longer, (*chosen, filler), number))

    def _find_anchors(self, variant: Variant, state: Unified) -> list[tuple[int, tuple[Part, ...]]]:
        """Return the root's features and the frame's words, for each class of anchor that fits."""
        view, socket = self.views[variant.category], variant.anchor
        forms: dict[tuple[int, str | None, object], list[tuple[WordGroup, int]]] = defaultdict(list)
        for group in self._groups[variant.frame]:
            for number, cell in enumerate(group.word_class.cells):
                if after := variant.attach(
                    state, socket, cell.features & socket.options[0].features
                ):
                    item = self.compiled.word_item(socket, cell)
                    looks = view.example(item), view.kind(item)
                    forms[after[0][1], group.particle, looks].append((group, number))
        found = []
        for (features, particle, _), alike in forms.items():
            group, number = alike[0]
            texts = {Role.ANCHOR: Anchor(socket.options[0].name, tuple(alike))}
            words = tuple(
                Part(
                    self.compiled.word_item(each, group.word_class.cells[number]),
                    texts.get(each.role)
                    or str(each.options[0].name if each.role is Role.WORD else particle),
                )
                for each in variant.sockets
                if each.role in (Role.ANCHOR, Role.WORD)
                or (particle and each.role is not Role.PHRASE)
            )
            found.append((features, words))
        return found

    def _send(
        self,
        variant: Variant,
        is_open: bool,
        features: int,
        words: tuple[Part, ...],
        filling: _Filling,
        modifiers: int,
    ) -> None:
        """Add a use for each way to send these branches to their slots."""
        view, fillers = self.views[variant.category], filling.fillers
        own = [*words, *[Part(filler.item, filler) for filler in fillers]]
        handed = [part for filler in fillers for part in filler.exports]
        items = tuple([part.item for part in own + handed])
        path, choices = view.ways(variant.features, items, is_open)
        weight = self.compiled.frames[variant.frame].share * variant.weight * filling.orders
        if variant.category in self._written:
            weight *= 1 - self._written[variant.category]
        self.guard.add_uses(variant, len(choices))
        for chosen, chance in choices:
            sent = zip(fillers, chosen[len(words) :], strict=True)
            if any(f.is_open != view.opens(w) and f.members[0][1].uses for f, w in sent):
                continue
            parts = [
                Part(p.item, p.source, w) if w else p for p, w in zip(own, chosen, strict=True)
            ]
            parts += handed
            exports: tuple[Part, ...] = ()
            if is_open:
                leaving = [part for part in parts if part.item.marks & view.travelling]
                parts = [part for part in parts if not part.item.marks & view.travelling]
                exports = tuple(sorted(map(_handed_up, leaving), key=_filler_number))
            word = items[0].word if len(own) == 1 else None
            key = variant.category, features, word, is_open, exports
            if key not in self._by_key:
                self._by_key[key] = Phrase(*key)
                self.phrases[variant.category].append(self._by_key[key])
            self._by_key[key].uses.append(
                Use(variant, path, tuple(parts), modifiers, weight * chance)
            )


def _phrase_sockets(variant: Variant) -> list[Socket]:
    return [socket for socket in variant.sockets if socket.role is Role.PHRASE]


def _handed_up(part: Part) -> Part:
    return Part(part.item._replace(own=False), part.source)


def _filler_number(part: Part) -> int:
    assert isinstance(part.source, Filler)
    return part.source.number
