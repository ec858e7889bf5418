"""What branches put in their slots, and how it is spelt once their neighbours are known."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import attrs

from pgdsl.frames.slots.automata import Automaton
from pgdsl.frames.slots.plans import Joined, Respelt
from pgdsl.frames.slots.shapes import Item
from pgdsl.pcfg.from_frames.classes.words import Anchor, WordCategories, WordSource
from pgdsl.pcfg.from_frames.ordering.slot_groups import ANY, Fragment, OpenBranch, Run
from pgdsl.pcfg.from_frames.store import Body, RuleStore


@attrs.frozen(eq=False)
class Unspelt:
    """A branch whose spelling may depend on its neighbour: a word, or a phrase's category."""

    owner: int
    item: Item
    source: WordSource | int


@attrs.frozen(eq=False)
class Bracket:
    """Where the lower clause called *name* begins; with no name, where the last one ends."""

    name: str = ""


CLOSING = Bracket()

Token = int | Run | Unspelt | Bracket
#: Categories, with runs that are yet to be filled and branches that are yet to be spelt.
Tokens = tuple[Token, ...]


@attrs.frozen(eq=False)
class Content:
    """What a branch puts in its slot: *whole*, or where it competes, that of one of its *kinds*.

    Kinds are known by their numbers.
    """

    number: int
    whole: Tokens
    kinds: tuple[tuple[int, Tokens], ...]

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is just some categories, of one kind."""
        return bool(self.whole) and len(self.kinds) == 1 and are_categories(self.whole)


def fill_runs(tokens: Sequence[Token], fillings: Mapping[Run, Tokens]) -> Tokens:
    """Return *tokens* with each run that has a filling replaced by it."""
    filled: list[Token] = []
    for token in tokens:
        if type(token) is Run and token in fillings:
            filling = fillings[token]
            filled += filling if are_categories(filling) else fill_runs(filling, fillings)
        else:
            filled.append(token)
    return tuple(filled)


def are_categories(tokens: Tokens) -> bool:
    return _CATEGORIES.issuperset(map(type, tokens))


_CATEGORIES = frozenset([int])


class Speller:
    """Turns tokens into the body of a rule."""

    def __init__(self, store: RuleStore, words: WordCategories) -> None:
        self._store = store
        self._words = words
        #: The categories that stand for a phrase of one word when it is spelt otherwise.
        self.respelt: dict[tuple[int, str], int] = {}
        self.spell = cache(self._spell)
        self._clause = cache(lambda name, body: store.exactly({body: 1.0}, name))

    def _spell(self, automaton: Automaton, tokens: Tokens) -> Body:
        """Return the categories of *tokens*, with ``join`` and ``spell`` lines applied."""
        spelt: list[Token | None] = list(tokens)
        if any(type(token) is Unspelt for token in tokens):
            self._spell_words(automaton, spelt)
        opened: list[tuple[str, list[int]]] = [("", [])]
        for token in spelt:
            if token is CLOSING:
                name, body = opened.pop()
                opened[-1][1].append(self._clause(name, tuple(body)))
            elif isinstance(token, Bracket):
                opened.append((token.name, []))
            elif isinstance(token, int):
                opened[-1][1].append(token)
        return tuple(opened[0][1])

    def _spell_words(self, automaton: Automaton, tokens: list[Token | None]) -> None:
        """Replace each unspelt token by its category. Joined words take their anchor's place."""
        plain = Unspelt(ANY, Item("", "", 0), "")
        places = [n for n, token in enumerate(tokens) if not isinstance(token, Bracket)]
        branches = [t if isinstance(t := tokens[n], Unspelt) else plain for n in places]
        fragment = Fragment(automaton, [OpenBranch(each.item, ANY, ANY) for each in branches])
        for piece in fragment.spell([(each.owner, n) for n, each in enumerate(branches)]):
            if isinstance(piece, Joined):
                numbers = [number for _, number in piece.positions]
                anchors = (n for n in numbers if isinstance(branches[n].source, Anchor))
                home = next(anchors, numbers[0])
                for number in numbers:
                    tokens[places[number]] = None
                tokens[places[home]] = self._category([branches[number] for number in numbers])
            elif isinstance(piece, Respelt):
                key = self._category([branches[piece.position[1]]]), piece.text
                if key not in self.respelt:
                    self.respelt[key] = self._store.add()
                tokens[places[piece.position[1]]] = self.respelt[key]
            elif branches[piece[1]] is not plain:
                tokens[places[piece[1]]] = self._category([branches[piece[1]]])

    def _category(self, branches: Sequence[Unspelt]) -> int:
        if isinstance(branches[0].source, int):
            return branches[0].source
        parts = tuple([b.source for b in branches if not isinstance(b.source, int)])
        return self._words.of_parts(parts, branches[0].owner)
