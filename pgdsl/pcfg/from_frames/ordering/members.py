"""A use of a frame as slotting sees it: an outline, and what each branch puts in a slot."""

from collections.abc import Callable, Collection
from functools import cache, partial
from operator import call
from typing import NamedTuple, cast

import attrs

from pgdsl.frames.slots.automata import Destination, Step
from pgdsl.frames.slots.bounds import Size
from pgdsl.frames.slots.plans import Candidate, first_open
from pgdsl.frames.slots.shapes import Item
from pgdsl.pcfg.from_frames.classes.phrases import Filler, ModifierPool, Path, Routing, Source, Use
from pgdsl.pcfg.from_frames.classes.views import LinearizerView
from pgdsl.pcfg.from_frames.ordering.contents import Content, are_categories
from pgdsl.pcfg.from_frames.ordering.slot_groups import ANY, Eligibility, Fragment, OpenBranch, Run
from pgdsl.pcfg.from_frames.ordering.symbols import Symbols
from pgdsl.pcfg.from_frames.store import Body, total_by_key

#: The number of a cluster's top frame.
TOP = 0

#: A branch, and where it is sent.
Sent = tuple[Item, Destination | None]


@attrs.frozen(eq=False)
class Link:
    """A branch that is a lower frame of the same cluster."""

    item: Item
    where: Destination
    filler: Filler


@attrs.frozen(eq=False)
class Pool:
    """A `ModifierPool`, with what each of its options puts in a slot."""

    options: tuple[tuple[Sent, Content, float], ...]
    others: int


@attrs.frozen(eq=False)
class Outline:
    """A frame's arcs, and those of its branches that are no links."""

    path: Path
    own: tuple[Sent, ...]


class Member(NamedTuple):
    """A frame of a cluster, with what each branch of its outline puts in a slot."""

    outline: Outline
    contents: tuple[Content, ...]
    links: tuple[Link, ...]
    pools: tuple[Pool, ...]
    size: Size


class Members:
    """Makes the members of one linearizer's clusters."""

    def __init__(self, view: LinearizerView, symbols: Symbols) -> None:
        self._view = view
        self._symbols = symbols
        self._bounds = symbols.inventory.compiled.bounds
        self._maker = cache(lambda *branch: cache(partial(self._make_content, *branch)))
        self._template = cache(self._find_template)
        self._outline = cache(Outline)
        self._link = cache(Link)
        self._pool = cache(Pool)
        self._pools = cache(self._find_pools)
        self._size = cache(self._find_size)
        self._leaders = cache(self._find_leaders)
        self._in_slot = cache(self._name_slot)
        self.split = cache(self._find_split)

    def of(self, use: Use, owner: int, outside: int = 0) -> Member:
        """Return *use* as frame number *owner*, with its first *outside* slots left out."""
        outline, makers, linked, waits = self._template(use.routing, owner, outside)
        sources = use.sources
        links: tuple[Link, ...] = ()
        if linked:
            twins = self._symbols.filler_twins
            links = tuple(
                [self._link(*at, twins[cast(Filler, sources[n])]) for n, at in linked.items()]
            )
            sources = tuple([each for n, each in enumerate(sources) if n not in linked])
        return Member(
            outline,
            tuple(map(call, makers, sources)),
            links,
            self._pools(use.pools, waits),
            self._size(use.routing, use.modifiers),
        )

    def _find_size(self, routing: Routing, modifiers: int) -> Size:
        return self._bounds.measure(self._view.automaton, routing.items, modifiers)

    def _find_template(
        self, routing: Routing, owner: int, outside: int
    ) -> tuple[
        Outline, list[Callable[[Source], Content]], dict[int, tuple[Item, Destination]], int | None
    ]:
        """Return the outline of *routing*, what gives each branch's content, and its links.

        Last comes *owner* if every branch must wait to be spelt, since a neighbour may be respelt.
        """
        automaton, joinable = self._view.automaton, self._view.joinable(routing.items)
        may_respell = automaton.cluster_slots or any(item.word for item in routing.items)
        all_wait = owner if automaton.respellings and may_respell else None
        own, links = [], {}
        makers: list[Callable[[Source], Content]] = []
        for number, (item, where) in enumerate(zip(routing.items, routing.choices, strict=True)):
            if where and where.clusters:
                links[number] = item, where
                continue
            own.append((item, where and Destination("", where.slot)))
            waits = all_wait is not None or (item.own and item.function in joinable)
            needs_owner = waits or not item.is_phrase
            left = where.left if where else 0
            makers.append(self._maker(item, left, owner if needs_owner else TOP, waits))
        path = (None,) * outside + routing.path[outside:]
        return self._outline(path, tuple(own)), makers, links, all_wait

    def _make_content(
        self, item: Item, outside: int, owner: int, waits: bool, source: Source
    ) -> Content:
        if isinstance(source, Filler):
            source = self._symbols.filler_twins[source]
        return self._symbols.content(item, source, outside, owner, waits)

    def _find_pools(self, pools: tuple[ModifierPool, ...], owner: int | None) -> tuple[Pool, ...]:
        found = []
        for pool in pools:
            weights = total_by_key(
                (
                    (
                        (item, where and Destination("", where.slot)),
                        self._maker(item, 0, owner or TOP, owner is not None)(filler),
                    ),
                    weight,
                )
                for filler, where, weight in pool.options
                for item in [filler.view.item]
            )
            found.append(self._pool(tuple((*key, w) for key, w in weights.items()), pool.others))
        return tuple(found)

    def _find_split(self, member: Member) -> tuple[Body, Member]:
        """Take off the first slots as far as they are certain, since what follows often recurs."""
        if any(link.where.left and not link.filler.view.is_open for link in member.links):
            # Its operators have not been handed up, and may yet turn up in those slots.
            return (), member
        ready = tuple([are_categories(each.whole) for each in member.contents])
        others: list[Sent] = [(link.item, link.where) for link in member.links]
        others += [sent for pool in member.pools for sent, _, _ in pool.options]
        leaders, rest = self._leaders(member.outline, ready, tuple(others))
        filled = [self._in_slot(slot, member.contents[number]) for number, slot in leaders.items()]
        start = [token for tokens in filled for token in tokens]
        contents = [each for n, each in enumerate(member.contents) if n not in leaders]
        return tuple(start), Member(rest, tuple(contents), *member[2:])

    def _name_slot(self, slot: int, content: Content) -> Body:
        """Return *content* under the name of its slot, which a trace then shows."""
        slots, store, body = (
            self._view.automaton.slots,
            self._symbols.store,
            cast(Body, content.whole),
        )
        if len(slots) == 1:
            return body
        return (store.exactly({body: 1.0}, store.naming.slots([slots[slot]], ())),)

    def _find_leaders(
        self, outline: Outline, ready: tuple[bool, ...], others: tuple[Sent, ...]
    ) -> tuple[dict[int, int], Outline]:
        """Return the branches that fill the first slots whatever arrives, by slot, and the rest."""
        leaders: dict[int, int] = {}
        path = list(outline.path)
        for step in filter(None, outline.path):
            table = step.table
            places = table.places.values()
            if not all(p.own or (p.shape.marks and not p.shape.function) for p in places):
                break
            found = self._contenders(step, outline.own, leaders)
            used = first_open(found[0].places, 0) if found else 0
            numbers = [candidate.position[1] for candidate in found]
            is_certain = len(found) < 2 and not self._contenders(step, others, [])
            if not is_certain or table.missing(used) or not all(ready[n] for n in numbers):
                break
            leaders |= dict.fromkeys(numbers, step.slot)
            path[step.slot] = None
        rest = tuple(each for number, each in enumerate(outline.own) if number not in leaders)
        return leaders, self._outline(tuple(path), rest)

    def _contenders(
        self, step: Step, sent: tuple[Sent, ...], placed: Collection[int]
    ) -> list[Candidate]:
        branches = []
        for number, (item, where) in enumerate(sent):
            is_free = (where is None or where.slot == step.slot) and number not in placed
            places = step.table.fitting(item, item.own) if is_free else 0
            suit = Eligibility(step.slot, Run(TOP, step.slot), step.table, places)
            branches.append(OpenBranch(item, ANY, ANY, suits=(suit,) if places else ()))
        fragment, slot = Fragment(self._view.automaton, branches), (TOP, step.slot)
        return fragment.contenders(slot, fragment.candidates[slot]) if fragment.suits else []
