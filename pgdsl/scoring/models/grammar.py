"""A grammar as a language model."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pgdsl.errors import suggest_name
from pgdsl.parsing.engine import Engine
from pgdsl.parsing.exact.chart import MOST_TOKENS, most_tokens
from pgdsl.parsing.scores import Beam, Cause, Failure, SentenceScores
from pgdsl.parsing.sentence import ParsedSentence
from pgdsl.scoring.measures.measure import Needs
from pgdsl.scoring.runs.options import RunOptions
from pgdsl.text.tokeniser import Tokeniser
from pgdsl.text.tokens import is_mark

if TYPE_CHECKING:
    from pgdsl.mobiles.hints import FailureHints

_LARGEST_LEXICON_SEARCHED = 5000


class GrammarModel:
    """The `LanguageModel` of an engine's grammar. Its measures read a `ParsedSentence`."""

    takes: Collection[str] = ("beam", "tags")
    provides: Collection[Needs] = frozenset(Needs)

    def __init__(self, engine: Engine, name: str = "the grammar") -> None:
        self.engine, self.name = engine, name
        self.version = engine.compiled.version
        self.has_word_classes = engine.compiled.unknown_words is not None
        self.scores_unknown_words = self.has_word_classes

    def __reduce__(self) -> tuple[type["GrammarModel"], tuple[Engine, str]]:
        return GrammarModel, (self.engine, self.name)

    def describe(self, options: RunOptions) -> str:
        beam = f", its beam ranked by {options.ranking}" * options.names_beam
        return f"{self.name}, version {self.version}{beam}"

    def most_tokens(self, options: RunOptions) -> int:
        if all(options.beam):
            return MOST_TOKENS
        engine = self.engine.for_tags if options.tags else self.engine
        needs = {measure.needs for measure in options.measures}
        return most_tokens(
            engine.compiled.tables,
            derivations=Needs.DERIVATIONS in needs,
            expectations=Needs.EXPECTATIONS in needs,
        )

    def tokeniser(self, options: RunOptions) -> Tokeniser:
        return self.engine.tokeniser(tokenized=options.tokenized, tags=options.tags)

    def score(
        self, sentences: Sequence[Sequence[str]], options: RunOptions, beam: Beam | None = None
    ) -> list[SentenceScores]:
        engine = self.engine.for_tags if options.tags else self.engine
        if not options.measures:
            return engine.score(sentences, beam=beam)
        needs = {measure.needs for measure in options.measures}
        reader = engine.unfiltered_reader if Needs.PREDICTIONS in needs else engine.reader
        # A sentence whose chart is needed anyway gets its surprisals from that.
        keeps_charts = needs & {Needs.PREDICTIONS, Needs.CHART}
        most = MOST_TOKENS if beam else self.most_tokens(options)
        scored = {at: s for at, s in enumerate(sentences) if not keeps_charts and len(s) <= most}
        scores = dict(zip(scored, engine.score([*scored.values()], beam=beam), strict=True))
        # In this order, sentences that share a prefix share its part of the chart.
        for index in sorted(range(len(sentences)), key=lambda index: tuple(sentences[index])):
            sentence = ParsedSentence(engine, reader, sentences[index], options.top)
            if len(sentences[index]) > most:
                scores[index] = _refused(sentence, options)
                continue
            if index in scored:
                sentence.surprisal = scores[index].surprisal
            values = {measure.name: measure.compute(sentence) for measure in options.measures}
            if index not in scored:
                scores[index] = engine.scores_of(sentence.terminals, sentence.surprisal)
            scores[index].measures.update(values)
        return [scores[index] for index in range(len(sentences))]

    def hint(self, tokens: Sequence[str], failure: Failure, options: RunOptions) -> str | None:
        if options.tags:
            return None
        is_glued = options.tokenized and any(is_mark(token[-1]) for token in tokens)
        asks_frames = self.engine.compiled.has_frames and not is_glued
        if asks_frames and (hint := self._frame_hints.hint(tokens, failure)):
            return hint
        if failure.cause is not Cause.UNKNOWN_WORD:
            return None
        token, vocabulary = tokens[failure.position], self.engine.compiled.vocabulary
        if options.tokenized and is_mark(token[-1]):
            return "without --tokenized, punctuation is split off, and skipped if it is unknown."
        if len(vocabulary) <= _LARGEST_LEXICON_SEARCHED:
            return suggest_name(token[:100], vocabulary)
        return suggest_name(token, [w for w in (token.lower(), token.title()) if w in vocabulary])

    @cached_property
    def _frame_hints(self) -> "FailureHints":
        from pgdsl.mobiles.hints import FailureHints

        return FailureHints(self.engine.compiled)


def _refused(sentence: ParsedSentence, options: RunOptions) -> SentenceScores:
    """Return the scores of a sentence that is too long, without any parsing."""
    scores = sentence.engine.scores_of(sentence.terminals, sentence.padded([], math.nan))
    scores.measures.update({each.name: sentence.padded([], None) for each in options.measures})
    return scores
