"""The classes of phrases that frames can make, with no word order yet.

Classes are found from the bottom up, so each derivation is in just one: that of the features which
its root is left with. A feature that stays disjunctive therefore counts once.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import attrs

from pgdsl.frames.slots.automata import Automaton, Choices, Destination, Step
from pgdsl.frames.slots.shapes import Item
from pgdsl.grammar.orders import Kind
from pgdsl.pcfg.from_frames.classes.words import WordSource
from pgdsl.pcfg.from_frames.store import Key, total_by_key

#: The arc that fills each slot.
Path = tuple[Step | None, ...]


@attrs.define(eq=False)
class PhraseClass:
    """Phrases that look alike from above.

    With no *automaton*, they are those that the category's hand-written rules make. If *is_open*
    they share their first slot with a governor. They leave their *exports* for it to place.
    """

    category: str
    automaton: Automaton | None
    features: int
    length: int
    word: str | None = None
    is_open: bool = False
    exports: tuple["Filler", ...] = ()
    uses: list["Use"] = attrs.field(factory=list, repr=False)

    @property
    def is_closed(self) -> bool:
        """Whether it has no slots to share, being a coordination or built by rules."""
        return self.automaton is None or self.automaton.category != self.category

    @property
    def gaps(self) -> tuple[str, ...]:
        """The functions of its exports."""
        return tuple(sorted(each.view.item.function for each in self.exports))


@attrs.frozen(eq=False)
class BranchView:
    """A branch as order sees it, with what it hands up."""

    item: Item
    is_open: bool = False
    handed: tuple[Item, ...] = ()


@attrs.define(eq=False)
class Filler:
    """Phrases that are interchangeable in a branch, except for when they tend to arrive."""

    number: int
    view: BranchView
    #: Only the features that the frame ties to others.
    features: int
    #: 0 where the frame's own length does not depend on it.
    length: int
    exports: tuple["Filler", ...]
    members: list[tuple[Kind, PhraseClass, float]] = attrs.field(factory=list, repr=False)


#: What a branch is made of: phrases, or a word.
Source = Filler | WordSource


@attrs.frozen(eq=False)
class Routing:
    """A frame's arcs, and its branches and those handed to it, with where each is sent."""

    path: Path
    items: tuple[Item, ...]
    choices: Choices


@attrs.frozen(eq=False)
class ModifierPool:
    """Modifiers that change nothing else in their frame, so that any number can be added last.

    Each of *options* has the weight of drawing it once. The same branch has *others* already.
    """

    options: tuple[tuple[Filler, Destination | None, float], ...]
    others: int


class Use(NamedTuple):
    """A variant with its branches filled and sent, but for its *pools* and what it exports."""

    frame: str
    routing: Routing
    sources: tuple[Source, ...]
    pools: tuple[ModifierPool, ...]
    modifiers: int
    weight: float


def find_twins(
    phrases: Iterable[PhraseClass],
) -> tuple[dict[PhraseClass, PhraseClass], dict[Filler, Filler]]:
    """Return for each phrase and filler the first one that derives the same words alike.

    Clauses that differ only in the mark or the gender of what they export are twins. This is
    partition refinement, as in minimising an automaton.
    """
    outlines: dict[object, int] = {}
    insides = {phrase: [*_insides(phrase, outlines)] for phrase in phrases}
    used = {
        p: [*dict.fromkeys(f for _, inner in uses for f in inner)] for p, uses in insides.items()
    }
    fillers = dict.fromkeys(f for each in used.values() for f in each)
    twins = _firsts((p, (p.category, p.automaton, p.word, p.gaps)) for p in insides)
    #: What each phrase's uses were last seen as. That holds until one of its fillers is parted.
    seen: dict[PhraseClass, tuple[list[Filler], object]] = {}
    while True:
        filler_twins = _firsts((f, (f.view.is_open, _members(f, twins))) for f in fillers)
        sizes = Counter(twins.values())
        for phrase in (each for each in insides if sizes[twins[each]] > 1):
            own = [filler_twins[filler] for filler in used[phrase]]
            if phrase not in seen or seen[phrase][0] != own:
                seen[phrase] = own, _uses(insides[phrase], filler_twins)
        finer = _firsts((p, (twin, sizes[twin] > 1 and seen[p][1])) for p, twin in twins.items())
        if finer == twins:
            return twins, filler_twins
        twins = finer


def _insides(
    phrase: PhraseClass, outlines: dict[object, int]
) -> Iterator[tuple[int, list[Filler]]]:
    """Yield for each use a number for all that is not a filler, and its fillers."""
    for _, routing, sources, pools, modifiers, weight in phrase.uses:
        words = [source for source in sources if type(source) is not Filler]
        fillers = [source for source in sources if type(source) is Filler]
        draws = []
        for pool in pools:
            fillers += [filler for filler, _, _ in pool.options]
            draws.append((pool.others, *[(f.view, *rest) for f, *rest in pool.options]))
        outline = routing, modifiers, weight, *words, *draws
        yield outlines.setdefault(outline, len(outlines)), fillers


def _members(filler: Filler, twins: dict[PhraseClass, PhraseClass]) -> object:
    return frozenset(total_by_key(((k, twins[p]), w) for k, p, w in filler.members).items())


def _uses(uses: list[tuple[int, list[Filler]]], twins: dict[Filler, Filler]) -> object:
    counts = Counter([(outline, *map(twins.__getitem__, fillers)) for outline, fillers in uses])
    return frozenset(counts.items())


def _firsts(keyed: Iterable[tuple[Key, object]]) -> dict[Key, Key]:
    firsts: dict[object, Key] = {}
    return {thing: firsts.setdefault(key, thing) for thing, key in keyed}
