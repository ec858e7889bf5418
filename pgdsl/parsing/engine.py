"""Answers questions about sentences of a grammar's own tokens."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import attrs
import numpy as np

from pgdsl.compute.arrays import Floats, Integers, Values
from pgdsl.errors import InputError
from pgdsl.parsing.exact.kernel import ANY_WORD, NO_WORD
from pgdsl.parsing.exact.next_words import NextWords, Outcomes, find_families
from pgdsl.parsing.exact.reader import Reader
from pgdsl.parsing.prepared import Prepared
from pgdsl.parsing.scores import Beam, Cause, Failure, SentenceScores
from pgdsl.parsing.terminals import TerminalLookup, Terminals
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.tags import Tags
from pgdsl.text.sentences import displayed_words
from pgdsl.text.tokeniser import Tokeniser
from pgdsl.text.tokens import is_mark, is_stop

if TYPE_CHECKING:
    from pgdsl.parsing.beam.beams import Beams
    from pgdsl.parsing.exact.entropy import DerivationEntropy
    from pgdsl.parsing.structure.measuring import GrammarStructure
    from pgdsl.parsing.trees.analyses import Analyses

EXPECTED_WORDS_SHOWN = 8
#: Less surprisal than this is the rounding of a certain word's probability.
_ROUNDING_BITS = 1e-14


class Engine:
    """Scores sentences with a compiled grammar. Several threads may use one engine at once.

    If the grammar has tags for words, the *mark_tags* are those of punctuation, and the *stop_tags*
    those of stops.
    """

    def __init__(
        self,
        compiled: CompiledGrammar,
        mark_tags: frozenset[str] = frozenset(),
        stop_tags: frozenset[str] = frozenset(),
    ) -> None:
        self.compiled, self._mark_tags, self._stop_tags = compiled, mark_tags, stop_tags
        self.lexicon = TerminalLookup(compiled)
        self.prepared = Prepared(compiled, self.lexicon)
        self._make_dense = partial(self.prepared.dense_tables, "probabilities")
        self.reader = Reader(compiled.tables, make_dense=self._make_dense)
        self._tokenisers: dict[tuple[bool, bool], Tokeniser] = {}

    def __reduce__(self) -> tuple[type["Engine"], tuple[object, ...]]:
        return Engine, (self.compiled, self._mark_tags, self._stop_tags)

    def is_mark(self, token: str) -> bool:
        """Return whether *token* is punctuation, or a tag of that."""
        return token in self._mark_tags or is_mark(token)

    def is_stop(self, token: str) -> bool:
        """Return whether *token* is a mark that can end a sentence, or a tag of that."""
        return token in self._stop_tags or is_stop(token)

    def score(
        self, sentences: Sequence[Sequence[str]], *, beam: Beam | None = None
    ) -> list[SentenceScores]:
        """Return each sentence's surprisals, sharing the work on common prefixes."""
        terminals = list(map(self.lexicon.look_up, sentences))
        reader = self.beams.reader(beam) if beam else self.reader
        bits = surprisals(reader.read([sentence.numbers for sentence in terminals]), terminals)
        return [self.scores_of(*pair, beam) for pair in zip(terminals, bits, strict=True)]

    def scores_of(
        self, sentence: Terminals, surprisal: list[float], beam: Beam | None = None
    ) -> SentenceScores:
        """Return the *surprisal* of *sentence* with its unknown words, and why it fails if so."""
        failure = None if surprisal[-1] < math.inf else self.explain(sentence, surprisal, beam)
        return SentenceScores(surprisal, tuple(sentence.spelling_costs), failure)

    def tokeniser(self, *, tokenized: bool = False, tags: bool = False) -> Tokeniser:
        """Return the tokeniser that the grammar declares."""
        # It is kept, since it indexes the whole vocabulary for its first typographic mark.
        if (tokenized, tags) not in self._tokenisers:
            self._tokenisers[tokenized, tags] = Tokeniser(
                self.compiled.vocabulary,
                self.compiled.settings,
                open_vocabulary=self.compiled.unknown_words is not None,
                tokenized=tokenized,
                tags=tags,
                mark_tags=self._tags_of_marks if tags else (),
                surprisal_of=self._surprisal_of if self.compiled.has_frames and not tags else None,
            )
        return self._tokenisers[tokenized, tags]

    def _surprisal_of(self, tokens: Sequence[str]) -> list[float]:
        terminals = self.lexicon.look_up(tokens)
        return surprisals(self.reader.read([terminals.numbers]), [terminals])[0]

    @cached_property
    def plain_tokeniser(self) -> Tokeniser:
        return self.tokeniser()

    def tokens(self, sentence: str | Sequence[str]) -> list[str]:
        """Return the tokens of a string as a reader sees it, or check a list of them."""
        if isinstance(sentence, str):
            words = displayed_words(sentence)
            readings = self.plain_tokeniser.read_sentence(words) if words else []
            return [token for word in readings for token in word.tokens]
        tokens = [self._respell(token, first=not at) for at, token in enumerate(sentence)]
        return self.plain_tokeniser.with_viable_opening(tokens)

    def _respell(self, token: str, *, first: bool) -> str:
        """Return *token* in the lexicon's capitals and accents, lest it pass for an unknown one."""
        if isinstance(token, str) and (not token or token in self.compiled.vocabulary):
            return token
        if not isinstance(token, str) or " " in token:
            raise InputError("give one sentence: a string, or a list of its tokens")
        pieces = self.plain_tokeniser.read_word(token, first=first, final=False).pieces
        return (pieces[0].token or token) if len(pieces) == 1 else token

    @cached_property
    def for_tags(self) -> "Engine":
        """The engine of the same grammar with tags for words."""
        from pgdsl.pcfg.pipeline import compile_for_tags

        stops = self.tags.mostly_giving(is_stop)
        return Engine(compile_for_tags(self.compiled), self._tags_of_marks, stops)

    @cached_property
    def _tags_of_marks(self) -> frozenset[str]:
        return self.tags.mostly_giving(is_mark)

    @cached_property
    def analyses(self) -> "Analyses":
        """What finds trees, and counts them."""
        from pgdsl.parsing.trees.analyses import Analyses

        return Analyses(self.compiled, self.lexicon, self.reader, self.prepared)

    @cached_property
    def structure(self) -> "GrammarStructure":
        """What counts phrases, and follows the readings of a word."""
        from pgdsl.parsing.structure.measuring import GrammarStructure

        return GrammarStructure(self.compiled)

    @cached_property
    def beams(self) -> "Beams":
        from pgdsl.parsing.beam.beams import Beams

        return Beams(self.compiled)

    @cached_property
    def unfiltered_reader(self) -> Reader:
        """A reader whose charts hold all that could come next."""
        return Reader(self.compiled.tables, make_dense=self._make_dense, filtered=False)

    @cached_property
    def next_words(self) -> NextWords:
        families = self.prepared.kept("families", lambda: find_families(self.compiled.tables))
        return NextWords(self.compiled.rules, families)

    @cached_property
    def derivation_entropy(self) -> "DerivationEntropy":
        from pgdsl.parsing.exact.entropy import DerivationEntropy

        return DerivationEntropy(self.compiled, self.prepared)

    def look_ahead(self, reader: Reader, prefix: Sequence[int], top: int) -> tuple[float, Outcomes]:
        """Return the entropy and the likeliest outcomes after a *prefix* that is possible."""
        chart, _ = reader.read_one([*prefix, ANY_WORD])
        predictions = chart.predictions(slice(len(prefix), len(prefix) + 1))
        entropies, outcomes = self.next_words.at(predictions, top)
        return float(entropies[0]), outcomes[0]

    def explain(
        self, sentence: Terminals, surprisal: Sequence[float], beam: Beam | None = None
    ) -> Failure:
        """Return why *sentence* fails at the first *surprisal* that is not finite."""
        position = int(np.argmin(np.isfinite(surprisal)))
        if math.isnan(surprisal[position]):
            return Failure(position, Cause.TOO_LONG)
        if beam:
            return self._explain_loss(sentence, position, beam)
        if position == len(sentence.numbers) - 1:
            cause = Cause.UNFINISHED
        else:
            is_unknown = sentence.numbers[position] == NO_WORD
            cause = Cause.UNKNOWN_WORD if is_unknown else Cause.IMPOSSIBLE
        _, expected = self.look_ahead(
            self.reader, sentence.numbers[:position], EXPECTED_WORDS_SHOWN
        )
        return Failure(position, cause, expected)

    def _explain_loss(self, sentence: Terminals, position: int, beam: Beam) -> Failure:
        if not self.beams.wider_finishes(sentence.numbers, beam):
            exact = surprisals(self.reader.read([sentence.numbers]), [sentence])[0]
            if not exact[-1] < math.inf:
                rejection = self.explain(sentence, exact)
                is_earlier = position < rejection.position
                return attrs.evolve(rejection, lost_at=position if is_earlier else None)
        return Failure(position, Cause.LOST_TO_BEAM)

    @cached_property
    def tags(self) -> Tags:
        return Tags(self.compiled.rules, self.compiled.settings)

    @cached_property
    def places(self) -> Integers:
        """The tables' number for each category of the rules; -1 for one that is never used."""
        categories = self.compiled.tables.categories
        places = np.full(self.compiled.rules.category_count, -1)
        places[categories[categories >= 0]] = np.flatnonzero(categories >= 0)
        return places


def surprisals(log_weights: Sequence[Values], terminals: Sequence[Terminals]) -> list[list[float]]:
    """Return each sentence's surprisals in bits, the spelling of unknown words included."""
    bits = in_bits(np.concatenate([[], *log_weights]).real)
    results, start = [], 0
    for sentence in terminals:
        surprisal = bits[start : start + len(sentence.numbers)]
        start += len(surprisal)
        for position, cost in sentence.spelling_costs.items():
            surprisal[position] += cost
        results.append(surprisal)
    return results


def in_bits(log_weights: Floats) -> list[float]:
    """Return the surprisals of probabilities that are given as natural logarithms."""
    bits = log_weights / -math.log(2)
    return list(np.where(bits < _ROUNDING_BITS, 0.0, bits).tolist())
