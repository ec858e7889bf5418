"""The categories of phrases and of fillers, each made when it is first asked for."""

from collections import defaultdict
from functools import cache
from itertools import count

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


class Symbols:
    """*pending* holds the categories that still lack their rules, with what to make them from.

    *written* has the category that stands for each category's hand-written rules.
    """

    def __init__(self, inventory: Inventory, store: RuleStore, written: dict[str, int]) -> None:
        self.inventory = inventory
        self.store = store
        self._compiled = compiled = inventory.compiled
        self.words = WordCategories(compiled, store)
        self.speller = Speller(store, self.words)
        self.arrivals = Arrivals(compiled.orders, store, inventory.guard)
        phrases = [phrase for each in inventory.phrases.values() for phrase in each]
        self._twins, self.filler_twins = find_twins(phrases)
        self._features: dict[PhraseClass, int] = defaultdict(int)
        for phrase, twin in self._twins.items():
            self._features[twin] |= phrase.features
        self._written = written
        self._categories: dict[tuple[PhraseClass, int, str], int] = {}
        self.pending: list[tuple[int, PhraseClass, list[Use], int]] = []
        numbers = count()
        self._content = cache(lambda whole, kinds: Content(next(numbers), whole, kinds))
        self._unspelt = cache(Unspelt)
        self.uses = cache(self._weigh_uses)

    def _weigh_uses(self, phrase: PhraseClass, function: str) -> list[Use]:
        """Return the uses of *phrase* where it has *function*: its own list if that is all one."""
        weights, uses = self._compiled.weights, phrase.uses
        if not any(weights.depend_on(kind, function) for kind in (Weighed.FRAME, Weighed.WORD)):
            return uses
        weighed = [
            use._replace(
                sources=tuple(
                    [
                        self.words.with_function(each, function) if type(each) is Anchor else each
                        for each in use.sources
                    ]
                ),
                weight=use.weight * factor,
            )
            for use in uses
            if (factor := weights.factor(Weighed.FRAME, use.frame, function))
        ]
        return uses if weighed == uses else weighed

    def of_phrase(self, phrase: PhraseClass, outside: int, function: str) -> int:
        """Return the category of *phrase* when it shares its first *outside* slots."""
        if phrase.automaton is None:
            return self._written[phrase.category]
        twin = self._twins[phrase]
        uses = self.uses(twin, function)
        key = twin, outside, "" if uses is twin.uses else function
        if key not in self._categories:
            features = self._compiled.space.describe(self._features[twin])
            name = self.store.naming.phrase_class(twin.category, features, twin.gaps)
            self._categories[key] = self.store.add(name)
            self.pending.append((self._categories[key], twin, uses, outside))
        return self._categories[key]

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
