"""From a mobile to its forest. Mobiles that differ only in words of the same classes share one."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pgdsl.compiler.production.compiled import CompiledProduction
from pgdsl.compiler.production.findings import Findings
from pgdsl.compiler.production.lexicon import Lexeme
from pgdsl.compiler.production.weights import shares
from pgdsl.grammar.diagnostics import GrammarError
from pgdsl.grammar.features import Features
from pgdsl.grammar.mobiles import Mobile
from pgdsl.runtime.linearizer.addresses import Addresses, Constituent
from pgdsl.runtime.linearizer.conflicts import Conflict
from pgdsl.runtime.linearizer.dead_ends import explain_no_order
from pgdsl.runtime.linearizer.forest import Forest, ForestBuilder, TooManyPlansError
from pgdsl.runtime.linearizer.listing import Ranked, SpeltForest, count_derivations
from pgdsl.runtime.linearizer.readings import Phrase, Sense, list_attempts, unify_node, word_sockets
from pgdsl.support.errors import InputError, suggest_name

#: A forest with no more derivations is listed once, for all the mobiles that share it.
FEW_DERIVATIONS = 2_000
_FORESTS_KEPT = 256


class Shaped:
    """The forest of all mobiles of one shape."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.derivations = count_derivations(forest)

    def list_orders(self) -> Ranked:
        """Return every order, with ``{0}``, ``{1}`` and so on for its words."""
        blanks = [f"{{{number}}}" for number in range(len(self.forest.spellings))]
        return SpeltForest(self.forest, blanks).rank()

    @cached_property
    def few_orders(self) -> Ranked | None:
        return self.list_orders() if self.derivations <= FEW_DERIVATIONS else None


class _Lemma(NamedTuple):
    lexemes: tuple[Lexeme, ...]
    senses: tuple[Sense, ...]
    #: The same for all lemmas with the same senses.
    number: int


class Analyser:
    """Unifies and orders the mobiles of one grammar. A failure leaves nothing behind."""

    def __init__(self, compiled: CompiledProduction) -> None:
        self.compiled = compiled
        self._lemmas: dict[str, _Lemma] = {}
        self._numbers: dict[tuple[Sense, ...], int] = {}
        self._shapes: dict[Hashable, Shaped] = {}

    def analyse(
        self, mobile: Mobile, arrival: Sequence[str] | None = None
    ) -> tuple[Shaped, list[tuple[Lexeme, ...]]]:
        """Return the forest of *mobile*, under an *arrival* order if given, and its lexemes."""
        known = self._lemmas
        lemmas = [known.get(node[2]) or self._look_up(node[2]) for node in mobile.nodes]
        lexemes = [lemma[0] for lemma in lemmas]
        if arrival is not None:
            roots = self.unify(mobile)
            ranking = list_constituents(mobile, roots).rank(arrival)
            return Shaped(self.order(mobile, roots, ranking)), lexemes
        key = tuple(
            [(n[0], n[1], lemma[2], n[3]) for n, lemma in zip(mobile.nodes, lemmas, strict=True)]
        )
        shaped = self._shapes.get(key)
        if shaped is None:
            if len(self._shapes) >= _FORESTS_KEPT:
                self._shapes.clear()
            shaped = self._shapes[key] = Shaped(self.order(mobile, self.unify(mobile)))
        return shaped, lexemes

    def knows(self, lemma: str) -> bool:
        return bool(self.compiled.lexicon.lexemes(lemma))

    def _look_up(self, lemma: str) -> _Lemma:
        lexicon = self.compiled.lexicon
        if lemma in self._lemmas:
            return self._lemmas[lemma]
        lexemes = lexicon.lexemes(lemma)
        if not lexemes:
            bases = (each.lemma for each in lexicon if lemma in each.forms)
            hint = next((f"a mobile names lemmas: write {base}." for base in bases), None)
            hint = hint or suggest_name(lemma, lexicon.lemmas) or f"add a line word {lemma}: FRAME."
            raise InputError(f"the grammar has no word {lemma}", hint)
        classes = (lexeme.word_class for lexeme in lexemes)
        senses = tuple(map(Sense, classes, shares([lexeme.share for lexeme in lexemes])))
        number = self._numbers.setdefault(senses, len(self._numbers))
        return self._lemmas.setdefault(lemma, _Lemma(lexemes, senses, number))

    def unify(self, mobile: Mobile) -> list[Phrase]:
        """Return the phrases that the root of *mobile* can be, or say which nodes conflict."""
        children = mobile.children()
        phrases: dict[int, list[Phrase]] = {}
        for number, node in reversed(list(enumerate(mobile.nodes))):
            senses = self._look_up(node.lemma).senses
            features = self._resolve(node.features)
            attempts = list_attempts(self.compiled, senses, features, is_root=number == 0)
            below = [(mobile.nodes[child].function, phrases[child]) for child in children[number]]
            phrases[number] = unify_node(self.compiled, number, senses, attempts, below)
            if not phrases[number]:
                unified = {child: phrases[child] for child in children[number]}
                raise Conflict(self.compiled, mobile, number, senses, unified).explain(attempts)
        fewest = min(phrase.departures for phrase in phrases[0])
        return [phrase for phrase in phrases[0] if phrase.departures == fewest]

    def _resolve(self, features: Features) -> int:
        findings = Findings()
        resolved = self.compiled.space.resolve(features, findings)
        try:
            findings.raise_any()
        except GrammarError as error:
            raise InputError(error.diagnostics[0].title, error.diagnostics[0].hint) from None
        return resolved

    def order(
        self, mobile: Mobile, roots: Sequence[Phrase], ranking: Sequence[Constituent] | None = None
    ) -> Forest:
        """Return the forest of a unified mobile, or say why it has no order."""
        ranks: Mapping[Constituent, int] | None = None
        if ranking is not None:
            ranks = {constituent: rank for rank, constituent in enumerate(ranking)}
        builder = ForestBuilder(self.compiled, ranks)
        try:
            forest = builder.build(roots)
        except TooManyPlansError:
            forest = ForestBuilder(self.compiled, ranks, self.compiled.source.limits.verbs).build(
                roots
            )
            if forest is None:
                raise
        if forest is None:
            raise explain_no_order(
                mobile, self.compiled.space, builder.fatal_dead_ends(), builder.unsent
            )
        return forest


def list_constituents(mobile: Mobile, roots: Sequence[Phrase]) -> Addresses:
    """Return the constituents that *mobile* has in any of its readings."""
    functions: list[dict[str, None]] = [{} for _ in mobile.nodes]
    seen, pending = set(roots), list(roots)
    while pending:
        for reading in pending.pop().readings:
            sockets = word_sockets(reading.variant, reading.word_class)
            functions[reading.node].update(dict.fromkeys(socket.function for socket in sockets))
            pending += (phrase for _, phrase in reading.branches if phrase not in seen)
            seen.update(phrase for _, phrase in reading.branches)
    return Addresses(mobile, functions)
