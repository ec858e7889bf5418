"""Splits a frame's lines into its variants."""

from collections.abc import Iterator
from functools import cache, cached_property
from math import prod
from typing import NamedTuple

import attrs

from pgdsl.frames.checks.findings import Findings
from pgdsl.frames.features import FeatureSpace, bits_of
from pgdsl.frames.inheritance import Lineage
from pgdsl.frames.slots.shapes import Guard, compile_guard
from pgdsl.frames.variants import CompiledFrame, Option, Segment, Tie, Variant
from pgdsl.frames.weights import Weights, shares
from pgdsl.grammar.features import MARK_SIGN, Restriction
from pgdsl.grammar.frames import (
    FIRST_CONJUNCT,
    LAST_CONJUNCT,
    Agreement,
    Branch,
    Inflection,
    Narrowing,
    Quantity,
    Role,
)
from pgdsl.grammar.production import Weighed

#: The most variants of one frame.
MOST_VARIANTS = 4096


class _BranchLine(NamedTuple):
    segment: Segment
    chance: float
    is_optional: bool


class FrameCompiler:
    """Splits one frame into variants. *decisive* masks what conditions and arcs test."""

    def __init__(
        self,
        lineage: Lineage,
        decisive: int,
        space: FeatureSpace,
        weights: Weights,
        findings: Findings,
    ) -> None:
        self._lineage = lineage
        self._decisive = decisive
        self._space = space
        self._weights = weights
        self._findings = findings
        self._ties_of = cache(self._find_ties)
        self._narrowed = cache(self._narrow)
        self._guarded = [
            (line, compile_guard(line.conditions, space, findings))
            for line in lineage.lines
            if not isinstance(line, Inflection)
        ]

    def compile(self, share: float, with_variants: bool) -> CompiledFrame:
        """Return the frame. After a misspelt name, its variants would only mislead."""
        lineage = self._lineage
        paradigms = [line.paradigm for line in lineage.lines if isinstance(line, Inflection)]
        particles = [b.role for b in lineage.branches if b.role in (Role.PREFIX, Role.SUFFIX)]
        return CompiledFrame(
            lineage.names[0],
            lineage.category,
            share,
            tuple(self._variants()) if with_variants else (),
            paradigms[-1] if paradigms else None,
            particles[-1] if particles else None,
        )

    def _variants(self) -> Iterator[Variant]:
        name, space = self._lineage.names[0], self._space
        shapes: dict[int, list[Variant]] = {}
        count = 0
        for root in self._roots(
            space.anything, [f for f in space.fields.values() if f & self._decisive]
        ):
            branchings = self._branchings(root)
            if (count := count + len(branchings)) > MOST_VARIANTS:
                features = ", ".join(space.names_of(self._decisive)) or "no feature"
                hint = (
                    f"its order depends on {features}; test fewer, or have fewer optional branches."
                )
                self._findings.blame(name, f"{name} has more than {MOST_VARIANTS:,} variants", hint)
                return
            if variants := [*filter(None, (self._finish(root, *each) for each in branchings))]:
                shapes[root] = variants
        if not shapes:
            hint = (
                "its features, and those of the frames that it is built on, contradict each other."
            )
            self._findings.blame(name, f"nothing can fit the frame {name}", hint)
        root_shares = shares([self._weigh_values(root) for root in shapes])
        for share, variants in zip(root_shares, shapes.values(), strict=True):
            yield from (attrs.evolve(each, weight=each.weight * share) for each in variants)

    def _roots(self, root: int, fields: list[int]) -> Iterator[int]:
        """Yield *root* with each of *fields* settled, but not where a line is sure to fail."""
        allowed = root
        for node, guard, features in self._narrowings:
            if node == self._lineage.category and not guard.presences and guard.holds(root, ()):
                allowed &= features
        if not self._space.is_possible(allowed):
            return
        if not fields:
            yield root
        for bit in bits_of(allowed & fields[0]) if fields else ():
            yield from self._roots(root & ~fields[0] | bit, fields[1:])

    def _weigh_values(self, root: int) -> float:
        values = (self._space.values[bit] for bit in bits_of(root & self._decisive))
        return prod(self._weights.find(Weighed.VALUE, v, self._lineage.names) for v in values)

    def _branchings(self, root: int) -> list[tuple[dict[str, Segment], float]]:
        """Return each set of branches that is possible under *root*, with its probability."""
        # Each also holds the lines that give way to a later one. That one may yet fail to apply,
        # if it tests a branch that is decided between the two.
        branchings: list[tuple[dict[str, Segment], float, dict[str, _BranchLine]]] = [({}, 1.0, {})]
        for own, (guard, *later) in self._branches:
            function, grown = own.segment.function, []
            for segments, weight, waiting in branchings:
                line = own if _holds(guard, root, segments) else waiting.get(function)
                if line is None:
                    grown.append((segments, weight, waiting))
                elif any(_holds(each, root, segments) for each in later):
                    # Of several lines for one function, the last that applies replaces the others.
                    grown.append((segments, weight, {**waiting, function: line}))
                else:
                    waiting = {name: each for name, each in waiting.items() if name != function}
                    longer, chance = {**segments, function: line.segment}, line.chance
                    if line.is_optional:
                        grown.append((longer, weight * chance, waiting))
                        grown.append((segments, weight * (1 - chance), waiting))
                    else:
                        stops = 1 if line.segment.again is None else 1 - chance
                        grown.append((longer, weight * stops, waiting))
            branchings = grown[: MOST_VARIANTS + 1]
        return [(segments, weight) for segments, weight, _ in branchings]

    @cached_property
    def _branches(self) -> list[tuple[_BranchLine, list[Guard]]]:
        """Each branch line, with its guard and those of later lines for its function."""
        lines = [(line, guard) for line, guard in self._guarded if isinstance(line, Branch)]
        branches = []
        for number, (branch, _) in enumerate(lines):
            rivals = [g for each, g in lines[number:] if each.function == branch.function]
            chance = self._weights.find(Weighed.BRANCH, branch.function, self._lineage.names)
            is_optional = branch.quantity is Quantity.OPTIONAL
            line = _BranchLine(self._segment(branch, chance), chance, is_optional)
            branches.append((line, rivals))
        return branches

    @cached_property
    def _narrowings(self) -> list[tuple[str, Guard, int]]:
        """The node, the guard and the features of each line that narrows a node."""
        return [
            (line.node, guard, self._space.resolve(line.features, self._findings))
            for line, guard in self._guarded
            if isinstance(line, Narrowing)
        ]

    @cached_property
    def _agreements(self) -> list[tuple[Agreement, Guard, Tie]]:
        lines = list(self._guarded)
        if (coordination := self._lineage.coordination) and coordination.resolved:
            always = Guard(self._space.anything, ())
            conjuncts = (FIRST_CONJUNCT, LAST_CONJUNCT)
            lines += [(Agreement((each,), coordination.resolved), always) for each in conjuncts]
        return [(line, g, self._tie(line)) for line, g in lines if isinstance(line, Agreement)]

    def _segment(self, branch: Branch, chance: float) -> Segment:
        names = self._lineage.names
        if branch.quantity is Quantity.ANY and branch.role is not Role.PHRASE:
            self._findings.blame(branch.function, "only a phrase can repeat", "remove the *.")
        weights = [
            self._weights.find(Weighed.BRANCH, branch.function, names, f.name) for f in branch.feet
        ]
        options = tuple(
            Option(foot.name, self._space.resolve(foot.features, self._findings), share)
            for foot, share in zip(branch.feet, shares(weights), strict=True)
        )
        again = chance if branch.quantity is Quantity.ANY else None
        return Segment(branch.function, branch.role, options, again)

    def _finish(self, root: int, branches: dict[str, Segment], weight: float) -> Variant | None:
        """Apply the narrowings and agreements; return None if they contradict each other."""
        lineage, space = self._lineage, self._space
        allowed = dict.fromkeys([lineage.category, *branches], space.anything)
        lost_defaults = 0
        for node, guard, features in self._narrowings:
            if node in allowed and _holds(guard, root, branches):
                allowed[node] &= features
                if node == lineage.category and not all(wanted for _, wanted in guard.presences):
                    lost_defaults |= space.defaults & ~features
        held = [each for each in self._agreements if _holds(each[1], root, branches)]
        agreements, ties = tuple([line.nodes for line, _, _ in held]), tuple([t for *_, t in held])
        root &= allowed[lineage.category]
        if coordination := lineage.coordination:
            # A coordination is no operator, unless its frame says that it can be.
            stated = space.narrowed(allowed[lineage.category])
            stated |= self._ties_of(lineage.category, agreements, ties)[1]
            root &= stated | ~space.marks | ~self._decisive
        if not space.is_possible(root):
            return None
        segments = []
        for function, segment in branches.items():
            member, passed_up = self._ties_of(function, agreements, ties)
            demand = allowed[function] & (root | ~passed_up)
            narrowed = self._narrowed(segment, demand, member, passed_up)
            if segment.options and not narrowed.options and segment.again is None:
                return None
            segments.append(narrowed)
        name = lineage.names[0]
        if sum(segment.role is Role.ANCHOR for segment in segments) != 1:
            hint = "give it one branch such as HD anchor v, with no ? and no when."
            self._findings.blame(name, f"the frame {name} does not have exactly one anchor", hint)
        root_ties, _ = self._ties_of(lineage.category, agreements, ties)
        to_state = space.fields_of(lost_defaults)
        return Variant(
            name,
            lineage.category,
            root,
            tuple(segments),
            ties,
            root_ties,
            weight,
            to_state,
            space,
            is_coordination=coordination is not None,
            resolved=ties[-1].fields if coordination and coordination.resolved else 0,
        )

    def _find_ties(
        self, node: str, agreements: tuple[tuple[str, ...], ...], ties: tuple[Tie, ...]
    ) -> tuple[int, int]:
        """Return the ties of *node* as bits, and the field mask of what it shares with the root."""
        member = shared = 0
        for number, (nodes, tie) in enumerate(zip(agreements, ties, strict=True)):
            if node in nodes:
                member |= 1 << number
                shared |= tie.fields if self._lineage.category in nodes else 0
        return member, shared

    def _narrow(self, segment: Segment, demand: int, ties: int, passed_up: int) -> Segment:
        narrowed = (each._replace(features=each.features & demand) for each in segment.options)
        options = tuple(each for each in narrowed if self._space.is_possible(each.features))
        return segment._replace(options=options, ties=ties, passed_up=passed_up)

    def _tie(self, line: Agreement) -> Tie:
        space = self._space
        marks = 0
        for node in line.nodes:
            if node.startswith(MARK_SIGN):
                features = space.resolve([Restriction((node,))], self._findings)
                marks |= features & space.narrowed(features)
        return Tie(sum({space.fields[name] for name in line.features}), marks)


def _holds(guard: Guard, root: int, segments: dict[str, Segment]) -> bool:
    """Within a frame, ``has`` and ``no`` name a function alone."""
    if root & ~guard.features:
        return False
    return not guard.presences or all((s.function in segments) == w for s, w in guard.presences)
