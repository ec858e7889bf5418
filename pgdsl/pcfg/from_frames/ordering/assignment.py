"""Slots are shared out one frame at a time, from the bottom of a cluster up.

A branch that a higher frame might take stays *unsettled*, along with the slots that it suits and
their other candidates. All that a governor needs to know of the frames below it is these branches.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import attrs

from pgdsl.frames.slots.automata import Destination
from pgdsl.frames.slots.shapes import Item
from pgdsl.pcfg.from_frames.classes.phrases import Path
from pgdsl.pcfg.from_frames.classes.views import LinearizerView
from pgdsl.pcfg.from_frames.ordering.slot_groups import (
    ANY,
    Eligibility,
    OpenBranch,
    Run,
    SlotGroup,
)
from pgdsl.pcfg.from_frames.size import SizeGuard

#: Some open branches, each by its number.
Branches = tuple[int, ...]


@attrs.frozen(eq=False)
class Level:
    """A frame of a cluster: its arcs, the widths that it *shared* upwards, and its number."""

    path: Path
    shared: tuple[int, int]
    owner: int


class Assignment(NamedTuple):
    """What a frame settles. Branches are known by their places in the list that was assigned.

    In its *layout*, a slot has the one branch that it is sure to take, or else is part of a run.
    """

    layout: tuple[int | Run, ...]
    groups: tuple[tuple[SlotGroup, tuple[int, ...]], ...]
    #: The branches that are left for a higher frame: their new numbers, and their places.
    unsettled: tuple[tuple[int, int], ...]
    is_split: bool


class SlotAssigner:
    """Finds the slots of one linearizer's branches. Branches that look alike have one number."""

    def __init__(self, view: LinearizerView, guard: SizeGuard) -> None:
        self._view = view
        self.branches: list[OpenBranch] = []
        self._number = cache(self._add)
        self._group = cache(lambda branches: SlotGroup(view.automaton, branches, guard))
        self._run = cache(Run)
        self.level = cache(Level)
        self.own = cache(self._enter_own)
        self.promoted = cache(self._enter_promoted)
        self.assign = cache(self._assign)
        self._assign_sorted = cache(self._settle)

    def _add(self, branch: OpenBranch) -> int:
        self.branches.append(branch)
        return len(self.branches) - 1

    def _enter_own(self, level: Level, item: Item, where: Destination | None) -> int:
        width, depth = len(level.path), 0 if self._view.depth_counts(item) else ANY
        branch = OpenBranch(item, where.slot if where else ANY, depth, width, width)
        return self._enter(level, branch, item.own)

    def _enter_promoted(self, level: Level, number: int) -> int:
        branch = self.branches[number]
        return self._enter(
            level, branch._replace(depth=branch.depth + (branch.depth != ANY)), False
        )

    def _enter(self, level: Level, branch: OpenBranch, is_own: bool) -> int:
        """Return *branch* with the slots of *level* that it suits, as the next frame up sees it."""
        item, width, (left, right) = branch.item, len(level.path), level.shared
        suited = tuple(
            Eligibility(step.slot, self._run(level.owner, step.slot), step.table, places)
            for step in filter(None, level.path[left : width - right])
            if branch.reaches(step.slot, width) and (places := step.table.fitting(item, is_own))
        )
        risen = branch._replace(left=min(branch.left, left), right=min(branch.right, right))
        slots = [slot for slot in self._view.shared_slots(item) if risen.reaches(slot, width)]
        # Forgetting the part of its reach that is of no use lets more clusters look alike.
        return self._number(
            OpenBranch(
                item,
                branch.sent_to if slots else ANY,
                branch.depth,
                max((slot + 1 for slot in slots if slot < risen.left), default=0),
                max((width - slot for slot in slots if slot >= risen.left), default=0),
                branch.suits + suited,
            )
        )

    def _assign(self, level: Level, numbers: Branches) -> Assignment | None:
        """Return what *level* can settle of the branches that entered it; None if it must fail."""
        order = sorted(range(len(numbers)), key=numbers.__getitem__)
        found = self._assign_sorted(level, tuple([numbers[place] for place in order]))
        return found and Assignment(
            tuple([order[each] if isinstance(each, int) else each for each in found.layout]),
            tuple([(group, tuple([order[n] for n in places])) for group, places in found.groups]),
            tuple([(number, order[place]) for number, place in found.unsettled]),
            found.is_split,
        )

    def _settle(self, level: Level, numbers: Branches) -> Assignment | None:
        branches = [self.branches[number] for number in numbers]
        if not all(each.suits or each.can_rise for each in branches):
            return None
        by_slot = defaultdict(list)
        for place, branch in enumerate(branches):
            for suit in branch.suits:
                by_slot[suit.run.owner, suit.slot].append(place)
        groups = _connect(len(branches), by_slot.values())
        runs: dict[int, Run] = {}
        in_order: dict[Run, int] = {}
        previous = None
        for step in filter(None, level.path[level.shared[0] : len(level.path) - level.shared[1]]):
            if candidates := by_slot.get((level.owner, step.slot)):
                if groups[candidates[0]] is not previous:
                    in_order[self._run(level.owner, step.slot)] = candidates[0]
                runs[step.slot], previous = next(reversed(in_order)), groups[candidates[0]]
            elif step.table.required:
                return None
        branches = [each.in_runs(level.owner, runs) for each in branches]
        settled, unsettled, certain = [], [], set()
        for members in (group for place, group in enumerate(groups) if group[0] == place):
            if any(branches[place].can_rise for place in members):
                unsettled += members
                continue
            group = self._group(tuple([branches[place] for place in members]))
            if not group.is_possible:
                return None
            if len(members) == 1 == len(group.runs) and group.runs[0] in in_order:
                certain.add(members[0])
            else:
                settled.append((group, tuple(members)))
        layout = (place if place in certain else run for run, place in in_order.items())
        is_split = any(each.suits and each.can_rise for each in branches)
        left = map(self._number, _with_ranked_depths([branches[place] for place in unsettled]))
        pairs = sorted(zip(left, unsettled, strict=True))
        return Assignment(tuple(layout), tuple(settled), tuple(pairs), is_split)


def _with_ranked_depths(branches: list[OpenBranch]) -> list[OpenBranch]:
    """Only the order of depths matters, so a frame that adds no branch leaves no trace."""
    depths = sorted({each.depth for each in branches} - {ANY})
    return [b if b.depth == ANY else b._replace(depth=depths.index(b.depth)) for b in branches]


def _connect(count: int, links: Iterable[Sequence[int]]) -> list[list[int]]:
    """Return for each of *count* branches all those that *links* join it to."""
    groups = [[number] for number in range(count)]
    for together in links:
        merged = sorted({member for number in together for member in groups[number]})
        for number in merged:
            groups[number] = merged
    return groups
