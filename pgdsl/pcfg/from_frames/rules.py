"""From a grammar with frames to one that has weighted rules alone.

Weights are left as they multiply out, and total what succeeds; the pipeline conditions on that.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

import attrs

from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.slots.automata import Automaton
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.production import Weighed
from pgdsl.grammar.rules import Rule, Word, WordList
from pgdsl.pcfg.from_frames.classes.inventory import Inventory
from pgdsl.pcfg.from_frames.classes.phrases import PhraseClass, Use
from pgdsl.pcfg.from_frames.fusing import fuse_words
from pgdsl.pcfg.from_frames.names import Names
from pgdsl.pcfg.from_frames.ordering.clusters import ClusterUnfolder
from pgdsl.pcfg.from_frames.ordering.symbols import Symbols
from pgdsl.pcfg.from_frames.size import UnboundedSplitError
from pgdsl.pcfg.from_frames.store import RuleStore, total_by_key


def unfold(grammar: Grammar, compiled: CompiledProduction) -> Grammar:
    """Return the weighted rules that mean what the frames and rules of *grammar* mean."""
    with suppress(UnboundedSplitError):
        return _Unfolding(grammar, compiled).finish()
    compiled.assume_split_bound()
    return _Unfolding(grammar, compiled).finish()


class _Unfolding:
    def __init__(self, grammar: Grammar, compiled: CompiledProduction) -> None:
        self._grammar = grammar
        self._compiled = compiled
        self._names = Names.of(grammar.settings)
        heads = list(dict.fromkeys(written_weights(grammar)[0]))
        used = [grammar.start, *(s for r in grammar.rules for s in r.body if isinstance(s, str))]
        framed = {frame.category for frame in compiled.frames.values()}
        self._rule_shares = written_shares(grammar, compiled)
        self._store = store = RuleStore([*heads, *used], self._names)
        #: The categories with frames that rules or the start line name.
        self._named = {c: store.name(c) for c in dict.fromkeys(used) if c in framed}
        #: What stands for hand-written rules in a frame's branch.
        self._written = {
            head: store.add(self._names.written(head))
            for head in self._rule_shares
            if head in compiled.source.feet or head in framed
        }

    def finish(self) -> Grammar:
        self._unfold_frames()
        names, store = self._store.names, self._store
        live = store.find_live(self._named.values(), self._written.values())
        words = {number: Word(text) for number, text in store.texts.items() if number in live}
        symbols = [words.get(number, name) for number, name in enumerate(names)]
        rules, word_lists = self._weigh_written()
        rules += (
            Rule(names[head], tuple([symbols[child] for child in body]), weight)
            for head in sorted(live)
            for body, weight in store.bodies[head].items()
            if live.issuperset(body)
        )
        word_lists += (
            WordList(names[head], tuple(listed), tuple(listed.values()))
            for head, listed in store.words.items()
            if listed and head in live and head not in words
        )
        word_lists += self._idle_words(
            [*(each.words for each in word_lists), (w.text for w in words.values())]
        )
        return attrs.evolve(
            self._grammar,
            rules=tuple(rules),
            word_lists=tuple(word_lists),
            settings=self._names.declare(self._grammar.settings),
            performance=None,
        )

    def _unfold_frames(self) -> None:
        store = self._store
        inventory = Inventory(self._compiled, {h: self._rule_shares[h] for h in self._written})
        for category in self._named:
            inventory.want(category, self._compiled.root)
        inventory.complete()
        symbols = Symbols(inventory, store, self._written)
        unfolder = cache(lambda automaton: ClusterUnfolder(inventory.view(automaton), symbols))
        for category, number in self._named.items():
            by_automaton: dict[Automaton | None, list[Use]] = defaultdict(list)
            for phrase in self._standing_alone(inventory.phrases[category]):
                by_automaton[phrase.automaton] += phrase.uses
            rules = (unfolder(key).rules(uses, 0) for key, uses in by_automaton.items() if uses)
            store.bodies[number] = total_by_key(pair for each in rules for pair in each.items())
        while symbols.pending:
            number, phrase, uses, outside = symbols.pending.pop()
            store.bodies[number] = unfolder(phrase.automaton).rules(uses, outside)
        for (number, text), respelt in symbols.speller.respelt.items():
            store.bodies[respelt] = {(store.respell(number, text),): 1.0}
        symbols.words.particles.pair()
        if self._compiled.fusions:
            fuse_words(store, self._compiled.fusions)

    def _idle_words(self, used: list[Iterable[str]]) -> list[WordList]:
        """Return the forms that no sentence has, which are then impossible and not unknown."""
        forms = (f for each in self._compiled.lexicon for f in (*each.forms, each.particle or ""))
        idle = set(" ".join(forms).split()).difference(*used)
        head = self._store.names[self._store.add(f"{self._names.helper}idle")]
        return [WordList(head, tuple(sorted(idle)))] if idle else []

    def _standing_alone(self, phrases: list[PhraseClass]) -> Iterator[PhraseClass]:
        """A rule names no mark, so it takes no operator."""
        space = self._compiled.space
        for phrase in phrases:
            is_barred = space.marks_of(phrase.features) and phrase.category != self._grammar.start
            fits = space.is_possible(phrase.features & self._compiled.root)
            if fits and not (phrase.is_open or phrase.exports or is_barred):
                yield phrase

    def _weigh_written(self) -> tuple[list[Rule], list[WordList]]:
        """Return the hand-written rules, which share out their category's part among them."""
        grammar = self._grammar
        totals = total_by_key(zip(*written_weights(grammar), strict=True))
        names = self._store.names
        heads = {head: [head] for head in totals}
        for head, own in self._written.items():
            heads[head].append(names[own])
        scales = {head: self._rule_shares[head] / (total or 1) for head, total in totals.items()}
        rules = [
            attrs.evolve(rule, head=head, weight=rule.amount * scales[rule.head])
            for rule in grammar.rules
            for head in heads[rule.head]
        ]
        word_lists = [
            attrs.evolve(
                each, head=head, weights=tuple(w * scales[each.head] for w in each.amounts)
            )
            for each in grammar.word_lists
            for head in heads[each.head]
        ]
        return rules, word_lists


def written_shares(grammar: Grammar, compiled: CompiledProduction) -> dict[str, float]:
    """Return the share of each category's hand-written rules: that of a frame of weight 1."""
    frames = total_by_key(
        (frame.category, compiled.weights.find(Weighed.FRAME, name))
        for name, frame in compiled.frames.items()
    )
    return {head: 1 / (1 + frames.get(head, 0)) for head in written_weights(grammar)[0]}


def written_weights(grammar: Grammar) -> tuple[list[str], list[float]]:
    """Return the head and the weight of each rule, and then of each word in a list."""
    heads, weights = [rule.head for rule in grammar.rules], [rule.amount for rule in grammar.rules]
    for each in grammar.word_lists:
        heads += [each.head] * len(each.words)
        weights += each.amounts
    return heads, weights
