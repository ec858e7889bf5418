"""The rules of each class of phrase: its uses, with the frames that cluster with them, in order."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from math import prod
from operator import call
from typing import NamedTuple, cast

import attrs

from pgdsl.compiler.production.automata import Destination
from pgdsl.compiler.production.plans import first_open
from pgdsl.compiler.production.shapes import Item
from pgdsl.compiler.unfolding.contents import (
    Content,
    Run,
    Tokens,
    Unspelt,
    are_categories,
    fill_runs,
)
from pgdsl.compiler.unfolding.phrases import Filler, Layout, Path, Source, Use
from pgdsl.compiler.unfolding.seating import ANY, Fragment, Seating, Seeker, Suit, Usher
from pgdsl.compiler.unfolding.store import Body, total_by_key
from pgdsl.compiler.unfolding.symbols import Symbols
from pgdsl.compiler.unfolding.views import View

#: The number of a cluster's top frame. Those below get theirs from `_lower_owner`.
_TOP = 0


class _Link(NamedTuple):
    """A branch that is a lower frame of the same cluster, and the widths that it shares."""

    filler: Filler
    shared: tuple[int, int]


@attrs.frozen(eq=False)
class _Outline:
    """A frame as slotting sees it: its arcs, and its items with the slots that they are sent to."""

    path: Path
    own: tuple[tuple[Item, int], ...]


class _Member(NamedTuple):
    """A frame of a cluster, with what each of its branches puts in a slot."""

    outline: _Outline
    contents: tuple[Content | _Link, ...]
    modifiers: int


class _Tail(NamedTuple):
    """Frames that end a cluster: their *tokens*, and the *contents* of the *unsettled* branches."""

    unsettled: int
    contents: tuple[Content, ...]
    tokens: Tokens
    modifiers: int
    verbs: int


class ClusterUnfolder:
    """Orders the phrases of one category."""

    def __init__(self, view: View, symbols: Symbols) -> None:
        self._view = view
        self._symbols = symbols
        self._store = symbols.store
        self._arranger = symbols.arranger
        self._limits = symbols.inventory.compiled.source.limits
        self._usher = Usher(view, symbols.inventory.guard)
        #: Only where a frame has two links must a tail know just how many verbs it has.
        phrases = symbols.inventory.phrases[view.automaton.category]
        self._counts_verbs = any(
            sum(bool(where and where.clusters) for where in layout.choices) > 1
            for layout in {use.layout for phrase in phrases for use in phrase.uses}
        )
        self._maker = cache(lambda *branch: cache(partial(self._make_content, *branch)))
        self._template = cache(self._find_template)
        self._split = cache(self._find_split)
        self._outline = cache(_Outline)
        self._seat = cache(self._find_seating)
        self._peel = cache(self._find_leaders)
        self._tails = cache(self._find_tails)
        self._bodies = cache(self._find_bodies)
        self._continuation = cache(self._find_continuation)

    def unfold(self, uses: list[Use], outside: int) -> dict[Body, float]:
        """Return the rules of *uses* that share their first *outside* slots, and no others."""
        by_start: dict[Body, list[tuple[_Member, float]]] = defaultdict(list)
        for use in uses:
            start, rest = self._split(self._member(use, _TOP, outside))
            by_start[start].append((rest, use.weight))
        rules = []
        for start, weighted in by_start.items():
            rests = total_by_key(weighted)
            scale = next(iter(rests.values()))
            ends = self._continuation(tuple([(rest, w / scale) for rest, w in rests.items()]))
            if start and ends and () not in ends:
                ends = dict([self._store.either(ends)])
            rules += [(start + end, weight * scale) for end, weight in ends.items()]
        return self._store.factorise(total_by_key(rules))

    def _find_continuation(self, rests: tuple[tuple[_Member, float], ...]) -> dict[Body, float]:
        bodies = ((b, w * share) for rest, share in rests for b, w in self._bodies(rest).items())
        return self._store.factorise(total_by_key(bodies))

    def _member(self, use: Use, owner: int, outside: int = 0) -> _Member:
        outline, makers = self._template(use.layout, owner, outside)
        return _Member(outline, tuple(map(call, makers, use.sources)), use.modifiers)

    def _find_template(
        self, layout: Layout, owner: int, outside: int
    ) -> tuple[_Outline, list[Callable[[Source], Content | _Link]]]:
        """Return the outline of *layout*, and what gives the content of each of its branches."""
        joinable = self._view.joinable(layout.items)
        own, makers = [], []
        for item, where in zip(layout.items, layout.choices, strict=True):
            own.append((self._view.example(item), where.slot if where else ANY))
            waits = self._view.automaton.respellings or (item.own and item.function in joinable)
            makers.append(self._maker(item, where, owner if waits else None))
        return self._outline((None,) * outside + layout.path[outside:], tuple(own)), makers

    def _make_content(
        self, item: Item, where: Destination | None, owner: int | None, source: Source
    ) -> Content | _Link:
        if isinstance(source, Filler):
            source = self._symbols.filler_twins[source]
            if where and where.clusters and source.look.is_open is not None:
                return _Link(source, (where.left, where.right))
        outside = where.left if where and where.only_operators else 0
        return self._symbols.content(self._view, item, source, outside, owner)

    def _find_split(self, member: _Member) -> tuple[Body, _Member]:
        """Take off the first slots as far as they are certain, since what follows often recurs."""
        ready = []
        for each in member.contents:
            if type(each) is _Link and each.shared[0] and not each.filler.look.is_open:
                # Its operators have not been handed up, and may yet turn up in those slots.
                return (), member
            ready.append(type(each) is Content and are_categories(each.whole))
        leaders, rest = self._peel(member.outline, tuple(ready))
        start = [token for n in leaders for token in cast(Content, member.contents[n]).whole]
        contents = [each for n, each in enumerate(member.contents) if n not in leaders]
        return cast(Body, tuple(start)), _Member(rest, tuple(contents), member.modifiers)

    def _find_leaders(
        self, outline: _Outline, ready: tuple[bool, ...]
    ) -> tuple[list[int], _Outline]:
        """Return the branches that fill the first slots whatever arrives, and the frame's rest."""
        leaders: list[int] = []
        path = list(outline.path)
        for step in filter(None, outline.path):
            table = step.table
            if not all(
                p.own or (p.shape.marks and not p.shape.function) for p in table.places.values()
            ):
                break
            seekers = [
                Seeker(item, ANY, ANY, suits=(Suit(step.slot, Run(_TOP, 0), table, places),))
                if (places := self._view.fitting(table, item, item.own))
                and slot in (ANY, step.slot)
                and number not in leaders
                else Seeker(item, ANY, ANY)
                for number, (item, slot) in enumerate(outline.own)
            ]
            fragment, slot = Fragment(self._view.automaton, seekers), (_TOP, step.slot)
            found = fragment.contenders(slot, fragment.suitors[slot]) if fragment.suits else []
            used = first_open(found[0].places, 0) if found else 0
            numbers = [suitor.position[1] for suitor in found]
            if len(found) > 1 or table.missing(used) or not all(ready[n] for n in numbers):
                break
            leaders += numbers
            path[step.slot] = None
        rest = tuple(each for number, each in enumerate(outline.own) if number not in leaders)
        return leaders, self._outline(tuple(path), rest)

    def _find_bodies(self, member: _Member) -> dict[Body, float]:
        automaton, spell = self._view.automaton, self._arranger.spell
        ways = self._arrange(member, (0, 0), self._limits.verbs, _TOP)
        return total_by_key(
            (cast(Body, t.tokens) if are_categories(t.tokens) else spell(automaton, t.tokens), w)
            for t, w in ways
        )

    def _find_tails(
        self, link: _Link, verbs: int, owner: int
    ) -> list[tuple[_Tail, Content, float]]:
        """Return the ways to fill *link* with at most *verbs* frames, and the content of each."""
        members = total_by_key(
            (self._member(use, owner), weight * use.weight)
            for _, phrase, weight in link.filler.members
            for use in phrase.uses
        )
        alike: dict[_Tail, list[tuple[Body, float]]] = defaultdict(list)
        for member, share in members.items():
            for tail, weight in self._arrange(member, link.shared, verbs, owner):
                cut = self._find_cut(tail)
                end = self._arranger.spell(self._view.automaton, tail.tokens[cut:])
                alike[tail._replace(tokens=tail.tokens[:cut]), not end].append(
                    (end, share * weight)
                )
        kind = link.filler.members[0][0]
        tails = []
        for (tail, _), ends in alike.items():
            end, weight = self._store.either(total_by_key(ends))
            tails.append((tail, self._symbols.fixed_content(kind, tail.tokens + end), weight))
        return tails

    def _find_cut(self, tail: _Tail) -> int:
        """Return where the end of a tail's tokens begins that nothing above can change."""
        tokens = tail.tokens
        cut = max((n + 1 for n, token in enumerate(tokens) if type(token) is Run), default=0)
        if self._view.automaton.respellings:
            return len(tokens)
        others = [*tokens[:cut], *[token for each in tail.contents for token in each.whole]]
        owners = {token.owner for token in others if isinstance(token, Unspelt)}
        may_join = any(isinstance(t, Unspelt) and t.owner in owners for t in tokens[cut:])
        return len(tokens) if may_join else cut

    def _find_seating(
        self, outline: _Outline, below: tuple[int, ...], shared: tuple[int, int], owner: int
    ) -> Seating | None:
        return self._usher.seat(outline.path, outline.own, below, shared, owner)

    def _arrange(
        self, member: _Member, shared: tuple[int, int], verbs: int, owner: int
    ) -> Iterator[tuple[_Tail, float]]:
        """Yield each way for *member* and at most *verbs* frames in all to fill its own slots."""
        links = [(n, each) for n, each in enumerate(member.contents) if isinstance(each, _Link)]
        if len(links) >= verbs:
            return
        options = [
            self._tails(link, verbs - len(links), _lower_owner(owner, number))
            for number, (_, link) in enumerate(links)
        ]
        guard, outcomes = self._symbols.inventory.guard, self._arranger.outcomes
        category = self._view.automaton.category
        guard.add_arrangements(category, prod(map(len, options)))
        for chosen in product(*options):
            modifiers, verb_count, weight = member.modifiers, 1, 1.0
            for tail, _, share in chosen:
                modifiers += tail.modifiers
                verb_count += tail.verbs
                weight = weight * share
            if modifiers > self._limits.modifiers or verb_count > verbs:
                continue
            below = tuple([tail.unsettled for tail, _, _ in chosen])
            seating = self._seat(member.outline, below, shared, owner)
            if seating is None:
                continue
            contents = cast(list[Content], list(member.contents))
            for (number, _), (tail, content, _) in zip(links, chosen, strict=True):
                contents[number] = content
                contents += tail.contents
            left_over = [contents[number] for number in seating.unsettled_numbers]
            ways = [
                outcomes(contest, tuple([contents[number] for number in numbers]))
                for contest, numbers in seating.contests
            ]
            guard.add_arrangements(category, prod(map(len, ways)))
            for outcome in product(*ways):
                fillings: dict[Run, Tokens] = {}
                chance = weight
                for own, share in outcome:
                    fillings |= own
                    chance = chance * share
                rest = tuple([self._refill(content, fillings) for content in left_over])
                tokens = fill_runs(seating.runs, fillings)
                count = verb_count if self._counts_verbs else 0
                yield _Tail(seating.unsettled, rest, tokens, modifiers, count), chance

    def _refill(self, content: Content, fillings: dict[Run, Tokens]) -> Content:
        """A lower frame that is itself unsettled may have runs that have just been filled."""
        tokens = fill_runs(content.whole, fillings)
        if tokens == content.whole:
            return content
        return self._symbols.fixed_content(content.kinds[0][0], tokens)


def _lower_owner(owner: int, link: int) -> int:
    """Return a number for a frame's link that no other frame of the cluster has."""
    return (2 * owner + 1) << link
