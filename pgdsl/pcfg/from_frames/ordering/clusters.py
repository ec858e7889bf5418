"""The rules of each class of phrase: its uses, with the frames that cluster with them, in order.

Branches accumulate from the bottom of a cluster up. A lower frame is summed up as a *tail*: the
multiset of branches that it leaves to those above, and one category for all ways to say the rest.
A frame then meets each multiset once, however many combinations of frames lead to it. So the
rules for a midfield and those for its verbs add up, and do not multiply.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement, product
from math import factorial, prod
from typing import NamedTuple, cast

from pgdsl.frames.slots.bounds import Size
from pgdsl.grammar.frames import Quantity
from pgdsl.pcfg.from_frames.classes.phrases import Use
from pgdsl.pcfg.from_frames.classes.views import LinearizerView
from pgdsl.pcfg.from_frames.names import ANY_NUMBER
from pgdsl.pcfg.from_frames.ordering.assignment import Branches, Level, SlotAssigner
from pgdsl.pcfg.from_frames.ordering.contents import (
    CLOSING,
    Bracket,
    Content,
    Token,
    Tokens,
    Unspelt,
    are_categories,
    fill_runs,
)
from pgdsl.pcfg.from_frames.ordering.members import TOP, Link, Member, Members, Outline, Pool
from pgdsl.pcfg.from_frames.ordering.slot_groups import Run
from pgdsl.pcfg.from_frames.ordering.symbols import Symbols
from pgdsl.pcfg.from_frames.size import MOST_SPLIT_ARRIVALS
from pgdsl.pcfg.from_frames.store import Body, total_by_key

#: Open branches by their numbers, each with its content.
_Multiset = tuple[tuple[int, Content], ...]


class _Tail(NamedTuple):
    """Frames that end a cluster: the *tokens* of their own slots, and what they leave open."""

    tokens: Tokens
    unsettled: _Multiset
    size: Size


class _Addition(NamedTuple):
    """What the links and pools of a frame add to its own branches, in one way to fill them."""

    branches: Branches
    contents: tuple[Content, ...]
    weight: float


class ClusterUnfolder:
    """Orders the phrases of one linearizer."""

    def __init__(self, view: LinearizerView, symbols: Symbols) -> None:
        self._automaton = view.automaton
        self._symbols = symbols
        self._members = Members(view, symbols)
        self._guard = symbols.inventory.guard
        self._store = symbols.store
        self._bounds = symbols.inventory.compiled.bounds
        self._assigner = SlotAssigner(view, self._guard)
        phrases = symbols.inventory.phrases[view.automaton.category]
        #: Only where a frame has two links must a tail know just how many verbs it has.
        self._counts_verbs = any(
            sum(bool(where and where.clusters) for where in routing.choices) > 1
            for routing in {use.routing for phrase in phrases for use in phrase.uses}
        )
        lineages = symbols.inventory.compiled.lineages.values()
        lines = (
            b
            for each in lineages
            if each.category == view.automaton.category
            for b in each.branches
        )
        self._repeated = {line.function for line in lines if line.quantity is Quantity.ANY}
        self._own = cache(self._enter_own)
        self._additions = cache(self._find_additions)
        self._draws = cache(self._find_draws)
        self._tails = cache(self._find_tails)
        self._bodies = cache(self._find_bodies)
        self._continuation = cache(self._find_continuation)
        self._bracket = cache(Bracket)

    def rules(self, uses: list[Use], outside: int) -> dict[Body, float]:
        """Return the rules of *uses* that share their first *outside* slots."""
        by_start: dict[Body, list[tuple[Member, float]]] = defaultdict(list)
        for use in uses:
            start, rest = self._members.split(self._members.of(use, TOP, outside))
            by_start[start].append((rest, use.weight))
        if not self._bounds.count_splits:
            self._foresee({rest: None for weighted in by_start.values() for rest, _ in weighted})
        rules = []
        for start, weighted in by_start.items():
            rests = total_by_key(weighted)
            scale = next(iter(rests.values()))
            shares = tuple([(rest, weight / scale) for rest, weight in rests.items()])
            ends = self._continuation(shares, bool(start))
            rules += [(start + end, weight * scale) for end, weight in ends.items()]
        return self._factorise(rules)

    def _factorise(self, bodies: Iterable[tuple[Body, float]]) -> dict[Body, float]:
        return self._store.factorise(self._symbols.words.particles.enclose(total_by_key(bodies)))

    def _foresee(self, members: Iterable[Member]) -> None:
        """Meet any group that has too many orders to list, before the smaller ones are listed."""
        linked = (member for member in members if member.links)
        for member in sorted(linked, key=lambda each: -len(each.contents)):
            level = self._assigner.level(member.outline.path, (0, 0), TOP)
            own = self._own(level, member.outline)
            by_size = self._additions(level, member.links, member.pools, self._bounds.verbs)
            for size, additions in by_size.items():
                fitting = additions if self._bounds.allow(member.size.plus(size)) else []
                for branches in (own + each.branches for each in fitting):
                    if factorial(len(branches)) > MOST_SPLIT_ARRIVALS:
                        assignment = self._assigner.assign(level, branches)
                        for group, _ in assignment.groups if assignment else ():
                            group.foresee()

    def _find_continuation(
        self, rests: tuple[tuple[Member, float], ...], follows_start: bool
    ) -> dict[Body, float]:
        bodies = ((b, w * share) for rest, share in rests for b, w in self._bodies(rest).items())
        ends = self._factorise(bodies)
        if not follows_start or not ends or () in ends:
            return ends
        steps = [step for step in rests[0][0].outline.path if step]
        slots = [self._automaton.slots[step.slot] for step in steps]
        return dict(
            [self._store.either(ends, self._store.naming.slots(slots, ()) if slots[1:] else "")]
        )

    def _find_bodies(self, member: Member) -> dict[Body, float]:
        ways = self._arrange(member, (0, 0), self._bounds.verbs, TOP)
        return total_by_key((self._spell(tail.tokens), weight) for tail, weight in ways)

    def _spell(self, tokens: Tokens) -> Body:
        if are_categories(tokens):
            return cast(Body, tokens)
        return self._symbols.speller.spell(self._automaton, tokens)

    def _enter_own(self, level: Level, outline: Outline) -> Branches:
        return tuple([self._assigner.own(level, *sent) for sent in outline.own])

    def _arrange(
        self, member: Member, shared: tuple[int, int], verbs: int, owner: int
    ) -> Iterator[tuple[_Tail, float]]:
        """Yield each way for *member* and at most *verbs* frames in all to fill its own slots."""
        level = self._assigner.level(member.outline.path, shared, owner)
        own, assign = self._own(level, member.outline), self._assigner.assign
        outcomes_of, bounds = self._symbols.arrivals.outcomes, self._bounds
        for added, additions in self._additions(level, member.links, member.pools, verbs).items():
            size = member.size.plus(added)
            if not bounds.allow(size):
                continue
            split = size._replace(is_split=bounds.count_splits)
            may_split, count = bounds.allow(split), len(additions)
            for branches, more, weight in additions:
                assignment = assign(level, own + branches)
                if assignment is None or (assignment.is_split and not may_split):
                    continue
                contents = member.contents + more
                layout: list[Token] = []
                for each in assignment.layout:
                    layout += contents[each].whole if isinstance(each, int) else (each,)
                ways = [
                    outcomes_of(group, tuple([contents[place] for place in places]))
                    for group, places in assignment.groups
                ]
                for outcomes in product(*ways):
                    fillings: dict[Run, Tokens] = {}
                    chance = weight
                    for filled, share in outcomes:
                        fillings |= filled
                        chance = chance * share
                    left = [
                        (n, self._refill(contents[p], fillings)) for n, p in assignment.unsettled
                    ]
                    tokens = fill_runs(layout, fillings)
                    count += 1
                    yield (
                        _Tail(tokens, _in_order(left), split if assignment.is_split else size),
                        chance,
                    )
            self._guard.add_arrangements(self._automaton.category, count)

    def _refill(self, content: Content, fillings: dict[Run, Tokens]) -> Content:
        """A lower frame that is itself unsettled may have runs that have just been filled."""
        if not fillings or (tokens := fill_runs(content.whole, fillings)) == content.whole:
            return content
        return self._symbols.fixed_content(content.kinds[0][0], tokens)

    def _find_additions(
        self, level: Level, links: tuple[Link, ...], pools: tuple[Pool, ...], verbs: int
    ) -> dict[Size, list[_Addition]]:
        """Return the ways to fill *links* and to draw from *pools*, by what they add in size."""
        assigner, spare = self._assigner, verbs - len(links)
        if spare < 1:
            return {}
        ways: dict[tuple[tuple[Tokens, ...], _Multiset, Size], float]
        ways = {((), (), Size(int(self._counts_verbs))): 1.0}
        for place, link in enumerate(links):
            tails = [
                (tokens, tuple([(assigner.promoted(level, n), c) for n, c in left]), size, weight)
                for (tokens, left, size), weight in self._tails(
                    link, spare, _lower(level, place)
                ).items()
            ]
            ways = total_by_key(
                (((*clauses, tokens), _in_order(branches + left), total), weight * share)
                for (clauses, branches, size), weight in ways.items()
                for tokens, left, more, share in tails
                if (total := size.plus(more)).verbs <= verbs and self._bounds.allow(total)
            )
        for pool in pools:
            ways = total_by_key(
                ((clauses, _in_order(branches + drawn), total), weight * share)
                for (clauses, branches, size), weight in ways.items()
                for drawn, more, share in self._draws(level, pool)
                if self._bounds.allow(total := size.plus(more))
            )
        self._guard.add_arrangements(self._automaton.category, len(ways))
        numbers = [assigner.own(level, link.item, link.where) for link in links]
        kinds = [self._symbols.arrivals.kind_number(link.filler.members[0][0]) for link in links]
        content = self._symbols.fixed_content
        added = {
            ((*zip(numbers, map(content, kinds, clauses), strict=True), *branches), size): weight
            for (clauses, branches, size), weight in ways.items()
        }
        additions = defaultdict(list)
        for (branches, size), weight in self._merge_clauses(added).items():
            entered, contents = zip(*branches, strict=True) if branches else ((), ())
            additions[size].append(_Addition(entered, contents, weight))
        return additions

    def _merge_clauses(
        self, ways: dict[tuple[_Multiset, Size], float]
    ) -> dict[tuple[_Multiset, Size], float]:
        """Make one of the ways that differ in one clause alone, as by its share of modifiers."""
        known, category = self._assigner.branches, self._automaton.category
        clauses = {
            n for branches, _ in ways for n, _ in branches if known[n].item.category == category
        }
        for clause in sorted(clauses):
            merged: dict[tuple[_Multiset, Size], float] = {}
            alike: dict[tuple[_Multiset, int, _Multiset, Size], dict[Body, float]] = defaultdict(
                dict
            )
            for (branches, size), weight in ways.items():
                places = (n for n, (at, c) in enumerate(branches) if at == clause and c.is_plain)
                if (place := next(places, None)) is None:
                    merged[branches, size] = weight
                    continue
                content = branches[place][1]
                key = branches[:place], content.kinds[0][0], branches[place + 1 :], size
                alike[key][cast(Body, content.whole)] = weight
            for (before, kind, after, size), bodies in alike.items():
                body, weight = self._store.either(bodies)
                merged[
                    (*before, (clause, self._symbols.fixed_content(kind, body)), *after), size
                ] = weight
            ways = merged
        return ways

    def _find_draws(self, level: Level, pool: Pool) -> list[tuple[_Multiset, Size, float]]:
        """Return each multiset of modifiers from *pool*, with the weight of all its draws."""
        draws = []
        for count in range(self._bounds.modifiers - pool.others + 1):
            for chosen in combinations_with_replacement(range(len(pool.options)), count):
                options = [pool.options[number] for number in chosen]
                repeats = (pool.others, *Counter(chosen).values())
                orders = factorial(sum(repeats)) // prod(map(factorial, repeats))
                drawn = [
                    (self._assigner.own(level, *sent), content) for sent, content, _ in options
                ]
                size = self._bounds.measure(self._automaton, [s[0] for s, _, _ in options], count)
                draws.append(
                    (tuple(drawn), size, prod([w for *_, w in options], start=1.0) * orders)
                )
                self._guard.add_arrangements(self._automaton.category, 1)
        return draws

    def _find_tails(self, link: Link, verbs: int, owner: int) -> dict[_Tail, float]:
        """Return the ways to fill *link* with at most *verbs* frames."""
        members = total_by_key(
            (self._members.of(use, owner), weight * use.weight)
            for _, phrase, weight in link.filler.members
            for use in self._symbols.uses(phrase, link.item.function)
        )
        alike: dict[tuple[_Tail, bool], list[tuple[Body, float]]] = defaultdict(list)
        for member, share in members.items():
            for tail, weight in self._arrange(member, link.where[2:4], verbs, owner):
                cut = self._find_cut(tail)
                end = self._spell(tail.tokens[cut:])
                alike[_Tail(tail.tokens[:cut], *tail[1:]), not end].append((end, share * weight))
        tails = []
        for ((start, unsettled, size), _), ends in alike.items():
            name = self._name_clause(link, unsettled)
            if start:
                end, weight = self._store.either(total_by_key(ends))
                tokens: Tokens = (self._bracket(name), *start, *end, CLOSING)
            else:
                clause, weight = self._store.normalised(total_by_key(ends), name)
                tokens = (clause,)
            tails.append((_Tail(tokens, unsettled, size), weight))
        return total_by_key(tails)

    def _name_clause(self, link: Link, unsettled: _Multiset) -> str:
        """Modifiers are not counted among the gaps, or the same verbs would need many names."""
        branches = (self._assigner.branches[number] for number, _ in unsettled)
        width, (left, right) = len(self._automaton.slots), link.where[2:4]
        starred = self._repeated.intersection(
            place.shape.function
            for slot, place in self._automaton.places
            if not place.own and not left <= slot < width - right
        )
        gaps = [each.item.function for each in branches if each.can_rise]
        gaps = [each for each in gaps if each not in starred] + [
            each + ANY_NUMBER for each in starred
        ]
        gaps += link.filler.members[0][1].gaps
        return self._symbols.name_of(self._automaton.category, link.item, tuple(sorted(gaps)))

    def _find_cut(self, tail: _Tail) -> int:
        """Return where the end of a tail's tokens begins that nothing above can change."""
        tokens = tail.tokens
        if are_categories(tokens):
            return 0
        if self._automaton.respellings:
            return len(tokens)
        cut = depth = 0
        for place, token in enumerate(tokens, 1):
            depth += -1 if token is CLOSING else type(token) is Bracket
            cut = place if type(token) is Run or (cut and (depth or token is CLOSING)) else cut
        others = [*tokens[:cut], *[token for _, each in tail.unsettled for token in each.whole]]
        owners = {token.owner for token in others if isinstance(token, Unspelt)}
        words = [token for token in tokens[cut:] if not isinstance(token, Bracket)]
        may_join = any(
            isinstance(token, Unspelt) and token.owner in owners and self._may_join(token, side)
            for side, token in enumerate(words[:1] + words[-1:])
        )
        return len(tokens) if may_join else cut

    def _may_join(self, word: Unspelt, is_last: int) -> bool:
        """Say whether the first or last *word* of a clause can be joined to one outside it."""
        joins = self._automaton.joins
        return any(word.item.function in (join[:-1] if is_last else join[1:]) for join in joins)


def _in_order(branches: Sequence[tuple[int, Content]]) -> _Multiset:
    return tuple(sorted(branches, key=lambda each: (each[0], each[1].number))) if branches else ()


def _lower(level: Level, link: int) -> int:
    """Return a number for a frame's link that no other frame of the cluster has."""
    return (2 * level.owner + 1) << link
