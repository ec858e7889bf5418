"""What a grammar with frames can add when it rejects a sentence: missing words, and its bounds."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import attrs
import numpy as np

from pgdsl.compiler.arrays import rows_from_starts, sum_by
from pgdsl.compiler.compiled import CompiledGrammar
from pgdsl.compiler.production.compiled import CompiledProduction, compile_production
from pgdsl.compiler.production.lexicon import plain_lemma
from pgdsl.compiler.unfolding.names import Names
from pgdsl.compiler.unfolding.report import describe_bounds
from pgdsl.compiler.weightings import Weightings
from pgdsl.grammar.frames import Quantity
from pgdsl.grammar.lexicon import Entry, Headword
from pgdsl.language.locating import bundled_grammars
from pgdsl.language.production.printer import print_entry
from pgdsl.runtime.earley.engine import Engine
from pgdsl.runtime.earley.scores import Cause, Failure
from pgdsl.support.prose import printable

#: Words that no text has, which stand for any word without a capital and with one.
_WILDCARDS = (" lower", " upper")
#: How much less likely a missing word is to be of a class that lists its own forms.
_CLOSED_CLASS = 1e-3
_LONGEST_GUESSED = 40


class FailureHints:
    """Hints for one grammar that has frames."""

    def __init__(self, compiled: CompiledGrammar) -> None:
        self._compiled = compiled
        self._names = Names.of(compiled.settings)

    def hint(self, tokens: Sequence[str], failure: Failure) -> str | None:
        """Return what might let the grammar have *tokens*."""
        if failure.cause is Cause.UNKNOWN_WORD:
            return self._ask_for_words(tokens)
        if failure.cause in (Cause.IMPOSSIBLE, Cause.UNFINISHED) and self._may_exceed(tokens):
            limits = self._production.source.limits
            return (
                f"the sentence may lie beyond the grammar's bounds: {describe_bounds(limits)}. "
                f"The line limit {limits.verbs} verbs, {limits.modifiers} modifiers sets them."
            )
        return None

    @cached_property
    def _production(self) -> CompiledProduction:
        production = compile_production(self._compiled.grammar)
        assert production
        return production

    @cached_property
    def _frames(self) -> list[str | None]:
        """The frame of each category that is a word's form."""
        table = self._compiled.rules
        frames = [self._names.frame_of(name) for name in table.categories]
        known = [name if name in self._production.frames else None for name in frames]
        return known + [None] * len(table.stand_in_terminals)

    def _may_exceed(self, tokens: Sequence[str]) -> bool:
        """Say whether there are words enough for one verb, or one modifier, too many."""
        production, table = self._production, self._compiled.rules
        clustering = {
            category
            for category, automaton in production.automata.items()
            if any(where.clusters for route in automaton.routes for where, _ in route.destinations)
        }
        branches = (b for lineage in production.lineages.values() for b in lineage.branches)
        repeated = {foot.name for b in branches if b.quantity is Quantity.ANY for foot in b.feet}
        grammar = self._compiled.grammar
        has_rules = any(each.head in repeated for each in (*grammar.rules, *grammar.word_lists))
        verbs = modifiers = 0
        for token in tokens:
            word = self._compiled.vocabulary.get(token)
            entries = slice(0) if word is None else slice(*table.entry_starts[word : word + 2])
            frames = {self._frames[category] for category in table.entry_categories[entries]}
            categories = {production.frames[name].category for name in frames if name}
            verbs += bool(categories & clustering)
            modifiers += bool(categories & repeated) or (has_rules and None in frames)
        limits = production.source.limits
        return verbs > limits.verbs or modifiers > limits.modifiers

    def _ask_for_words(self, tokens: Sequence[str]) -> str | None:
        vocabulary = self._compiled.vocabulary
        missing = {token: place for place, token in enumerate(tokens) if token not in vocabulary}
        guesses = self._guess_categories(tokens)
        lines = [
            f'    "{printable(token[:60])}" needs a line like   {line}'
            for token, place in missing.items()
            if (line := self._example(token, guesses[place] if guesses else None))
        ]
        own = Path(self._compiled.sources[0].name) if self._compiled.sources else None
        home = "the grammar"
        if own and own in bundled_grammars().values():
            home = f"a file that begins with the line: use {own.stem}"
        lead = f"add each missing word, in its dictionary form, to {home}"
        return "\n".join([lead, *lines]) if lines else None

    def _guess_categories(self, tokens: Sequence[str]) -> list[int]:
        """Return each word's category in the best tree, if the missing words could be any."""
        if len(tokens) > _LONGEST_GUESSED:
            return []
        vocabulary, engine = self._compiled.vocabulary, self._guessing_engine
        blanked = [t if t in vocabulary else _WILDCARDS[t[:1].isupper()] for t in tokens]
        categories = engine.compiled.rules.entry_categories
        for derivation in engine.analyses.derivations(blanked):
            return derivation.fold(
                lambda _, children: list(chain(*children)), lambda e, _: [int(categories[e])]
            )
        return []

    @cached_property
    def _guessing_engine(self) -> Engine:
        table = self._compiled.rules
        entries = self._production.source.entries
        is_open = {
            name for e in entries if not e.rows and len(e.headwords) > 1 for name in e.classes
        }
        is_open |= {
            name for e in entries if not e.rows and len(e.classes) == 1 for name in e.classes
        }
        shares = np.array([0.5 * bool(f) * (f in is_open or _CLOSED_CLASS) for f in self._frames])
        has_capital = np.array([word[:1].isupper() for word in table.words])
        capitals = has_capital[rows_from_starts(table.entry_starts)]
        given = table.entry_weights * shares[table.entry_categories]
        count = table.category_count
        lower, upper = (
            sum_by(table.entry_categories, given * c, count) for c in (~capitals, capitals)
        )
        # The first word of a sentence has a capital whatever it is.
        lower, upper = lower * (1 - _CLOSED_CLASS), upper + lower * _CLOSED_CLASS
        takers = [np.flatnonzero(lower), np.flatnonzero(upper)]
        rules = attrs.evolve(
            table,
            words=table.words + _WILDCARDS,
            entry_starts=np.append(table.entry_starts, len(given) + np.cumsum([*map(len, takers)])),
            entry_categories=np.concatenate([table.entry_categories, *takers]),
            entry_weights=np.concatenate(
                [table.entry_weights - given, lower[takers[0]], upper[takers[1]]]
            ),
        )
        tables = Weightings(rules).probability_tables()
        return Engine(attrs.evolve(self._compiled, rules=rules, tables=tables))

    def _example(self, token: str, category: int | None) -> str | None:
        """Return the line of the word most like *token*: best one of *category* that ends alike."""
        name = "" if category is None else self._compiled.rules.categories[category]
        frame = None if category is None else self._frames[category]

        def likeness(candidate: tuple[Entry, Headword, str, str]) -> tuple[int, ...]:
            entry, headword, form, features = candidate
            ending = len(os.path.commonprefix([form[::-1], token[::-1]]))
            same_case = form[:1].isupper() == token[:1].isupper()
            return (
                not entry.rows,
                same_case,
                name.count(f":{features}]"),
                ending,
                len(headword.parts),
            )

        best = max(self._forms(frame), key=likeness, default=None)
        return print_entry(attrs.evolve(best[0], headwords=(best[1],))).strip() if best else None

    def _forms(self, frame: str | None) -> Iterator[tuple[Entry, Headword, str, str]]:
        """Yield the forms of *frame*, or of any, each with its line and its features."""
        production = self._production
        for entry in reversed(production.source.entries):
            for headword in entry.headwords if frame is None or frame in entry.classes else ():
                for lexeme in production.lexicon.lexemes(plain_lemma(headword.lemma)):
                    if lexeme.word_class.frame.name in entry.classes:
                        for form, cell in zip(lexeme.forms, lexeme.word_class.cells, strict=True):
                            features = production.space.describe(cell.features).replace(" ", "")
                            yield entry, headword, form, features
