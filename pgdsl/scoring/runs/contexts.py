"""Lets a model read a whole text as if it were one sentence, while rows keep their sentences.

A text is a stimulus, or else all of the input.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, islice
from typing import Any

from pgdsl.parsing.scores import SentenceScores
from pgdsl.scoring.measures.measure import Combine
from pgdsl.scoring.models.protocol import LanguageModel, WordReader
from pgdsl.scoring.runs.chunks import Chunk
from pgdsl.scoring.runs.options import RunOptions
from pgdsl.text.tokeniser import Word


def whole_texts(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Yield *chunks*, joined wherever a text would lie in several."""
    plain = Chunk(1)
    for chunk in chunks:
        if chunk.alignments:
            yield chunk
            continue
        plain.added_stops += (len(plain.sentences) + index for index in chunk.added_stops)
        plain.sentences += chunk.sentences
        plain.origins += chunk.origins
        plain.word_count += chunk.word_count
    if plain.sentences:
        yield plain


def _texts(chunk: Chunk, sentences: Sequence[Sequence[Any]]) -> list[list[Sequence[Any]]]:
    """Group *sentences*, which has something for each sentence of *chunk*, by text."""
    owners = chunk.origins if chunk.alignments else [0] * len(sentences)
    groups = groupby(zip(owners, sentences, strict=True), lambda pair: pair[0])
    return [[sentence for _, sentence in group] for _, group in groups]


def read_texts(chunk: Chunk, tokeniser: WordReader) -> list[list[Word]]:
    """Return the words of each sentence, as they are read after the sentences before it."""
    sentences = []
    for text in _texts(chunk, chunk.sentences):
        words = iter(tokeniser.read_sentence(list(chain.from_iterable(text))))
        sentences += [list(islice(words, len(sentence))) for sentence in text]
    return sentences


def score_texts(
    model: LanguageModel, chunk: Chunk, tokens: Sequence[Sequence[str]], options: RunOptions
) -> list[SentenceScores]:
    """Return the scores of each sentence of *tokens*. Only the end of a text has a cost."""
    texts = _texts(chunk, tokens)
    wholes = model.score([list(chain.from_iterable(text)) for text in texts], options)
    scores = []
    for text, whole in zip(texts, wholes, strict=True):
        ends = accumulate(map(len, text))
        for number, (sentence, end) in enumerate(zip(text, ends, strict=True), start=1):
            start, goes_on = end - len(sentence), number < len(text)
            measures: dict[str, Sequence[Any]] = {
                each.name: _part(whole.measures[each.name], start, end, each.combine, goes_on)
                for each in options.measures
            }
            unknown = tuple(at - start for at in whole.unknown if start <= at < end)
            surprisal = _part(whole.surprisal, start, end, Combine.SUM, goes_on)
            scores.append(SentenceScores(surprisal, unknown, None, measures))
    return scores


def _part(values: Sequence[Any], start: int, end: int, how: Combine, goes_on: bool) -> list[Any]:
    if goes_on and how is not Combine.FIRST:
        return [*values[start:end], 0.0 if how is Combine.SUM else values[end - 1]]
    return list(values[start : end + 1])
