"""The categories of phrases and of fillers, each made when it is first asked for."""

from collections import defaultdict
from functools import cache
from itertools import count
from typing import NamedTuple

from pgdsl.frames.slots.shapes import Item
from pgdsl.grammar.orders import Kind
from pgdsl.grammar.production import Weighed
from pgdsl.pcfg.from_frames.classes.inventory import Inventory
from pgdsl.pcfg.from_frames.classes.phrases import Filler, PhraseClass, Source, Use, find_twins
from pgdsl.pcfg.from_frames.classes.words import Anchor, WordCategories, WordSource
from pgdsl.pcfg.from_frames.names import PhraseLabel
from pgdsl.pcfg.from_frames.ordering.arrivals import Arrivals
from pgdsl.pcfg.from_frames.ordering.contents import Content, Speller, Tokens, Unspelt
from pgdsl.pcfg.from_frames.store import Body, RuleStore, total_by_key

_BY_FUNCTION = Weighed.FRAME, Weighed.WORD


class _Part(NamedTuple):
    """A class of phrases, or its uses of one *frame*, and any *function* that changes weights."""

    phrase: PhraseClass
    outside: int
    frame: str
    function: str


class Symbols:
    """*pending* holds the categories that still lack their rules, with what to make them from.

    *written* has the category that stands for each category's hand-written rules.
    """

    def __init__(self, inventory: Inventory, store: RuleStore, written: dict[str, int]) -> None:
        self.inventory = inventory
        self.store = store
        self._compiled = compiled = inventory.compiled
        self._weights = compiled.weights
        self.words = WordCategories(compiled, store)
        self.speller = Speller(store, self.words)
        self.arrivals = Arrivals(compiled.orders, store, inventory.guard)
        phrases = [phrase for each in inventory.phrases.values() for phrase in each]
        self._twins, self.filler_twins = find_twins(phrases)
        self._features: dict[PhraseClass, int] = defaultdict(int)
        for phrase, twin in self._twins.items():
            self._features[twin] |= phrase.features
        self._written = written
        self._categories: dict[_Part, int] = {}
        self.pending: list[tuple[int, PhraseClass, list[Use], int]] = []
        numbers = count()
        self._content = cache(lambda whole, kinds: Content(next(numbers), whole, kinds))
        self._unspelt = cache(Unspelt)
        self.uses = cache(self._weigh_uses)
        self.of_phrase = cache(self._find_phrase)
        self._uses_by_frame = cache(_uses_by_frame)

    def _weigh_uses(self, phrase: PhraseClass, function: str) -> list[Use]:
        """Return the uses of *phrase* where it has *function*: its own list if that is all one."""
        if not any(self._weights.depend_on(kind, function) for kind in _BY_FUNCTION):
            return phrase.uses
        weighed = [
            use._replace(weight=use.weight * factor)
            for use in self._with_words_as(phrase.uses, function)
            if (factor := self._weights.factor(Weighed.FRAME, use.frame, function))
        ]
        return phrase.uses if weighed == phrase.uses else weighed

    def _with_words_as(self, uses: list[Use], function: str) -> list[Use]:
        """Return *uses* with the weights that their words have in *function*, if those differ."""
        if not self._weights.depend_on(Weighed.WORD, function):
            return uses
        anchors = {each for use in uses for each in use.sources if type(each) is Anchor}
        weighed: dict[Source, Source] = {a: self.words.with_function(a, function) for a in anchors}
        if all(new is old for old, new in weighed.items()):
            return uses
        return [
            use._replace(sources=tuple([weighed.get(s, s) for s in use.sources])) for use in uses
        ]

    def _find_phrase(self, phrase: PhraseClass, outside: int, function: str) -> int:
        """Return the category of *phrase* when it shares its first *outside* slots."""
        if phrase.automaton is None:
            return self._written[phrase.category]
        twin = self._twins[phrase]
        by_frame = self._uses_by_frame(twin)
        factors = {name: self._weights.factor(Weighed.FRAME, name, function) for name in by_frame}
        # The frames of a cluster have most of their rules in common, so they stay together.
        if phrase.automaton.cluster_slots or all(each == 1 for each in factors.values()):
            uses = self.uses(twin, function)
            return self._of_uses(_Part(twin, outside, "", function * (uses is not twin.uses)), uses)
        # Any other frame's rules are made once, and each function only weighs them.
        bodies: dict[Body, float] = {}
        for frame in filter(factors.get, by_frame):
            uses = self._with_words_as(by_frame[frame], function)
            part = _Part(twin, outside, frame, function * (uses is not by_frame[frame]))
            bodies[self._of_uses(part, uses),] = factors[frame]
        return self.store.exactly(bodies)

    def _of_uses(self, part: _Part, uses: list[Use]) -> int:
        if part not in self._categories:
            phrase = part.phrase
            features = self._compiled.space.describe(self._features[phrase])
            name = self.store.naming.phrase_class(phrase.category, features, phrase.gaps)
            self._categories[part] = self.store.add(name)
            self.pending.append((self._categories[part], phrase, uses, part.outside))
        return self._categories[part]

    def name_of(self, category: str, item: Item, gaps: tuple[str, ...]) -> str:
        """Return the name of the node that a tree shows for the branch *item*."""
        marks = tuple(self._compiled.space.values_of(item.marks))
        return self.store.naming.phrase(PhraseLabel(category, item.function, marks, gaps))

    def fixed_content(self, kind: int, tokens: Tokens) -> Content:
        return self._content(tokens, ((kind, tokens),))

    def content(self, item: Item, source: Source, outside: int, owner: int, waits: bool) -> Content:
        """Return what a branch of the frame *owner* puts in its slot, unspelt if it *waits*."""

        def tokens(of: int | WordSource) -> Tokens:
            if waits:
                return (self._unspelt(owner, item, of),)
            return (of if isinstance(of, int) else self.words.of_parts((of,), owner),)

        if not isinstance(source, Filler):
            own = source.kind if isinstance(source, Anchor) else Kind(item.function)
            return self.fixed_content(self.arrivals.kind_number(own), tokens(source))

        def category(kinds: list[Kind]) -> int:
            by_name: dict[str, list[tuple[Body, float]]] = defaultdict(list)
            for kind, phrase, weight in source.members:
                if kind in kinds:
                    name = self.name_of(phrase.category, item, phrase.gaps)
                    by_name[name].append(
                        ((self.of_phrase(phrase, outside, item.function),), weight)
                    )
            nodes = [self.store.exactly(total_by_key(each), name) for name, each in by_name.items()]
            return self.store.exactly({(n,): 1.0 for n in nodes}) if len(nodes) > 1 else nodes[0]

        kinds = list(dict.fromkeys(kind for kind, _, _ in source.members))
        by_kind = tuple((self.arrivals.kind_number(k), tokens(category([k]))) for k in kinds)
        return self._content(tokens(category(kinds)), by_kind)


def _uses_by_frame(phrase: PhraseClass) -> dict[str, list[Use]]:
    by_frame = defaultdict(list)
    for use in phrase.uses:
        by_frame[use.frame].append(use)
    return by_frame
