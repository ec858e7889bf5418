"""What one category's linearizer and the order model can tell apart."""

from collections.abc import Iterator
from functools import cache
from math import inf
from typing import NamedTuple

from pgdsl.frames.checks.numbers import kinds_in
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.features import entails
from pgdsl.frames.slots.automata import UPWARD, Automaton, Destination, Step, goes_upward
from pgdsl.frames.slots.fillers import Place, SlotTable
from pgdsl.frames.slots.shapes import Item
from pgdsl.grammar.orders import Kind
from pgdsl.pcfg.from_frames.classes.phrases import BranchView, Routing


class Way(NamedTuple):
    """A *routing* of the branches numbered *kept*; those that were handed up are numbered last."""

    routing: Routing
    kept: tuple[int, ...]
    exported: tuple[int, ...]
    chance: float


class LinearizerView:
    """Questions about an automaton that hold whichever of its arcs are taken."""

    def __init__(self, compiled: CompiledProduction, automaton: Automaton) -> None:
        self.automaton = automaton
        self._space = compiled.space
        self._kinds = tuple(kinds_in(compiled.orders))
        steps = [step for each in automaton.steps.values() for step in each]
        self._places = automaton.places
        self._steps = steps
        guards = [step.guard for step in steps] + [route.guard for route in automaton.routes]
        self._presences = [shape for guard in guards for shape, _ in guard.presences]
        self._shapes = [place.shape for _, place in self._places] + self._presences
        self._shapes += [route.shape for route in automaton.routes]
        self.sends_test_presence = any(route.guard.presences for route in automaton.routes)
        self._examples: dict[object, Item] = {}
        ways = [where for route in automaton.routes for where, _ in route.destinations]
        #: The marks whose bearers can land only in the first slot, if any sharing relies on that.
        self.travelling = automaton.first_marks if any(w.only_operators for w in ways) else 0
        self._sees_depth_first = any(place.by_depth for slot, place in self._places if slot == 0)
        many = max(1, compiled.bounds.modifiers)
        first = [step.table.places for step in steps if step.slot == 0]
        room = (
            sum(1 if p.closes & bit else many for bit, p in places.items() if p.shape.marks)
            for places in first
        )
        #: The most of those operators that one frame can have or be handed.
        self.most_operators = max(room) if self.travelling else inf
        self.example = cache(self._example)
        self.kind = cache(self._kind)
        self.shared_slots = cache(automaton.shared_slots)
        self.ways = cache(self._ways)
        self.branch = cache(BranchView)
        self._routing = cache(Routing)
        self.may_hold = cache(self._may_hold)
        self.room = cache(self._room)
        self.is_inert = cache(self._is_inert)
        self.can_place = cache(self._can_place)
        self.depth_counts = cache(self._depth_counts)
        self.openings = cache(self._openings)
        self.fitting = cache(SlotTable.fitting)

    def _example(self, item: Item) -> Item:
        """Return the first item that passed and failed the same tests as *item*."""
        tests = [(shape.accepts(item), shape.describes(item)) for shape in self._shapes]
        spelling = [entails(item.features, each[2]) for each in self.automaton.respellings]
        is_alike = item.category == self.automaton.category
        key = (
            item._replace(category="", features=0, is_closed=is_alike and item.is_closed),
            is_alike,
            *tests,
            *spelling,
        )
        return self._examples.setdefault(key, item)

    def _kind(self, item: Item) -> Kind:
        """Return *item* as the order model sees it."""
        whole = Kind(item.function, self._space.settled(item.features))
        return Kind(item.function, {v for k in self._kinds if k.covers(whole) for v in k.values})

    def _places_for(self, item: Item) -> Iterator[tuple[int, Place]]:
        return ((slot, place) for slot, place in self._places if place.shape.accepts(item))

    def _can_place(self, item: Item) -> bool:
        upward = self.automaton.upward_routes
        return any(self._places_for(item)) or any(route.shape.accepts(item) for route in upward)

    def _depth_counts(self, item: Item) -> bool:
        return any(place.by_depth for _, place in self._places_for(item))

    def _room(self, item: Item) -> float:
        """Return the most branches like *item* that one frame can place or send up."""
        by_slot: dict[int, float] = {UPWARD: bool(self.automaton.upward_routes)}
        for step in self._steps:
            places = step.table.places.items()
            fitting = (1 if p.closes & bit else inf for bit, p in places if p.shape.accepts(item))
            by_slot[step.slot] = max(by_slot.get(step.slot, 0), sum(fitting))
        return sum(by_slot.values())

    def _is_inert(self, branch: BranchView) -> bool:
        """Say whether adding such a branch leaves the frame's arcs and exports as they are."""
        item, routes = branch.item, self.automaton.routes
        can_share = item.category == self.automaton.category and not item.is_closed
        is_first = self.travelling and any(slot == 0 for slot, _ in self._places_for(item))
        return not (
            item.marks
            or item.word
            or branch.handed
            or is_first
            or any(shape.describes(item) for shape in self._presences)
            or any(route.shape.accepts(item) for route in self.automaton.upward_routes)
            or (can_share and any(r.send.areas and r.shape.accepts(item) for r in routes))
        )

    def opens(self, where: Destination | None) -> bool:
        """Say whether a phrase that is sent there hands its operators up."""
        if where is None or not where.left or not self.travelling:
            return False
        return where.only_operators or not self._sees_depth_first

    def _openings(self, item: Item) -> set[bool]:
        """Return what `opens` might say of *item*."""
        if item.is_closed:
            return {False}
        routes = self.automaton.routes
        is_alike = item.category == self.automaton.category
        fitting = (r for r in routes if r.shape.accepts(item) and (is_alike or not r.send.areas))
        found = {self.opens(where) for route in fitting for where, _ in route.destinations}
        is_free = item.marks or all(route.shape.function != item.function for route in routes)
        return found | {False} if is_free else found

    def _ways(self, features: int, is_open: bool, branches: tuple[BranchView, ...]) -> list[Way]:
        """Return the ways to send the *branches* of a frame whose root has *features*."""
        items = [each.item for each in branches]
        items += [item for each in branches for item in each.handed]
        path = self.automaton.path(features, items)
        if is_open:
            path = (None, *path[1:])
        elif self._fails_at_once(path[0], items):
            return []
        leaving = self.travelling if is_open else 0
        ways = []
        for choices, chance in self.automaton.choices(features, items):
            if all(b.is_open == self.opens(w) for b, w in zip(branches, choices, strict=False)):
                numbers = range(len(items))
                exported = [
                    n for n in numbers if items[n].marks & leaving or goes_upward(choices[n])
                ]
                kept = tuple(number for number in numbers if number not in exported)
                routing = self._routing(
                    path, *(tuple(x[n] for n in kept) for x in (items, choices))
                )
                ways.append(Way(routing, kept, tuple(exported), chance))
        return ways

    def _may_hold(self, features: int, is_open: bool, branch: BranchView) -> bool:
        """Say whether any first arc for a root with *features* takes the operators of *branch*."""
        if is_open or self._sees_depth_first:
            return True
        firsts = [s for s in self._steps if s.slot == 0 and entails(features, s.guard.features)]
        operators = (item for item in (branch.item, *branch.handed) if item.marks & self.travelling)
        return all(any(s.table.fitting(item, item.own) for s in firsts) for item in operators)

    def _fails_at_once(self, first: Step | None, items: list[Item]) -> bool:
        """Say whether the first slot has no place for an operator, or lacks a filler it needs."""
        if not self.travelling or self._sees_depth_first:
            return False
        fits = [self.fitting(first.table, item, item.own) if first else 0 for item in items]
        required = first.table.required if first else ()
        return any(
            item.marks & self.travelling and not fit for item, fit in zip(items, fits, strict=True)
        ) or not all(any(places & fit for fit in fits) for places, _ in required)

    def joinable(self, items: tuple[Item, ...]) -> set[str]:
        """Return the functions, among a frame's *items*, that a ``join`` line may apply to."""
        present = {item.function for item in items if item.own}
        return {name for join in self.automaton.joins if present >= set(join) for name in join}
