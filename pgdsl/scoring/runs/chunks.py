"""Cuts text or stimuli into sentences, and those into chunks of work."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

import attrs

from pgdsl.errors import InputError
from pgdsl.prose import MOST_LISTED, list_some
from pgdsl.scoring.models.protocol import WordReader
from pgdsl.scoring.runs.options import RunOptions
from pgdsl.scoring.stimuli.alignment import Alignment, add_stop, align, lacks_stop, refuse_marks
from pgdsl.scoring.stimuli.sources import Source
from pgdsl.scoring.stimuli.values import Stimuli
from pgdsl.text.sentences import displayed_words, guess_language, split_sentences, with_stop
from pgdsl.text.wrapping import Passage, Unwrapper, separate_passages

# Small chunks come first, so that a short input is shared among the cores too.
_FIRST_CHUNK_WORDS = 200
_LARGEST_CHUNK_WORDS = 2000
_CHUNKS_PER_SIZE = 8


@attrs.define
class Chunk:
    """Consecutive sentences, as displayed words.

    *origins* has for each sentence its line number or, for stimuli, its index in *alignments*.
    *notes* say what was assumed in cutting them. *added_stops* has the indices of those that end in
    a stop which the input lacks.
    """

    first_id: int
    sentences: list[list[str]] = attrs.Factory(list)
    origins: list[int] = attrs.Factory(list)
    alignments: list[Alignment] = attrs.Factory(list)
    word_count: int = 0
    notes: list[str] = attrs.Factory(list)
    added_stops: list[int] = attrs.Factory(list)

    def label(self, sentence: int) -> str:
        """Name the sentence at index *sentence* for a message."""
        name, origin = f"sentence {self.first_id + sentence}", self.origins[sentence]
        if self.alignments:
            return f"{name} ({self.alignments[origin].stimulus.label})"
        return name if origin == self.first_id + sentence else f"{name} (line {origin})"

    def following(self) -> "Chunk":
        """Return an empty chunk whose sentences are numbered after these."""
        return Chunk(self.first_id + len(self.sentences))


def cut_into_chunks(source: Source, tokeniser: WordReader, options: RunOptions) -> Iterator[Chunk]:
    """Yield the sentences of text or of stimuli."""
    if isinstance(source, Stimuli):
        return _stimulus_chunks(source, tokeniser, options)
    return _text_chunks(source, tokeniser, options)


def _sizes() -> Iterator[int]:
    size = _FIRST_CHUNK_WORDS
    while True:
        yield from [size] * _CHUNKS_PER_SIZE
        size = min(2 * size, _LARGEST_CHUNK_WORDS)


def splitting_language(
    tokeniser: WordReader, options: RunOptions, default: bool | None = None
) -> str | None:
    """Return the language by whose rules sentences are split, or None if they are not."""
    choices = (options.split, default, not (options.tokenized or options.tags))
    if next(choice for choice in choices if choice is not None):
        return options.language or tokeniser.language or guess_language(tokeniser.vocabulary)
    return None


def _text_chunks(
    blocks: Iterable[Sequence[str]], tokeniser: WordReader, options: RunOptions
) -> Iterator[Chunk]:
    """Yield the sentences in *blocks* of lines. No chunk waits for the next block to arrive.

    An empty block, which marks a pause in the input, gives an empty chunk.
    """
    language = splitting_language(tokeniser, options)
    sizes = _sizes()
    chunk, size, is_wrapped = Chunk(1), next(sizes), False
    if language and not options.add_stop:
        batches = Unwrapper(language, tokeniser.vocabulary).passages(blocks)
    else:
        batches = _separate_lines(blocks)
    for passages in batches:
        for words, line_numbers, line_starts in passages or ():
            if len(line_numbers) > 1 and not is_wrapped:
                is_wrapped = True
                chunk.notes.append(
                    f"joined lines that break in mid-sentence, first at line {line_numbers[0]}; "
                    "--no-split reads each line as a sentence"
                )
            start, given = 0, words
            if options.add_stop:
                line = with_stop(" ".join(given), spaced=not tokeniser.splits_words)
                words = displayed_words(line)
            for sentence in split_sentences(words, language) if language else (words,):
                chunk.sentences.append(sentence)
                chunk.origins.append(line_numbers[bisect_right(line_starts, start) - 1])
                chunk.word_count += len(sentence)
                start += len(sentence)
                if start == len(words) and words != given:
                    chunk.added_stops.append(len(chunk.sentences) - 1)
                if chunk.word_count >= size:
                    yield chunk
                    chunk, size = chunk.following(), next(sizes)
        if chunk.sentences or passages is None:
            yield chunk
            chunk = chunk.following()


def _separate_lines(blocks: Iterable[Sequence[str]]) -> Iterator[list[Passage] | None]:
    count = 0
    for block in blocks:
        yield separate_passages(block, count + 1) if block else None
        count += len(block)


def _stimulus_chunks(
    stimuli: Stimuli, tokeniser: WordReader, options: RunOptions
) -> Iterator[Chunk]:
    """Yield the sentences of *stimuli*, with each stimulus whole in one chunk."""
    language = splitting_language(tokeniser, options, stimuli.split)
    attach_marks = tokeniser.splits_words and not stimuli.cells_are_words
    sizes = _sizes()
    chunk, size = Chunk(1), next(sizes)
    divided, criticals = [], []
    if not (options.tokenized or options.tags):
        refuse_marks(stimuli)
    for number, stimulus in enumerate(stimuli.items, start=1):
        gets_stop = options.add_stop and lacks_stop(stimulus)
        if gets_stop:
            stimulus = add_stop(stimulus, spaced=not tokeniser.splits_words)
        alignment = align(number, stimulus, attach_marks=attach_marks)
        stimulus, words = alignment.stimulus, alignment.words
        if stimulus.critical is not None and stimulus.critical > len(words) > 0:
            raise InputError(
                f"{stimulus.label}: the critical word is word {stimulus.critical}, "
                f"but there are only {len(words)}"
            )
        # Neighbours that begin alike stay together, since the engine shares their work.
        if chunk.word_count >= size and (
            chunk.word_count >= 2 * size or words[:2] != chunk.alignments[-1].words[:2]
        ):
            yield chunk
            chunk, size = chunk.following(), next(sizes)
        sentences = split_sentences(words, language) if language else [words] * bool(words)
        if len(sentences) > 1:
            divided.append(f'{stimulus.label} (after "{sentences[0][-1]}")')
        if stimulus.critical and words:
            criticals.append(words[stimulus.critical - 1])
        chunk.sentences += sentences
        if gets_stop:
            chunk.added_stops.append(len(chunk.sentences) - 1)
        chunk.origins += [len(chunk.alignments)] * len(sentences)
        chunk.alignments.append(alignment)
        chunk.word_count += len(words)
    if criticals:
        chunk.notes.append(f"critical words: {list_some(list(dict.fromkeys(criticals)), ' ')}")
    if len(divided) == len(stimuli.items) > MOST_LISTED:
        chunk.notes.append(f"split each of the {len(divided):,} stimuli into several sentences")
    elif divided:
        chunk.notes.append(f"split into several sentences: {'; '.join(dict.fromkeys(divided))}")
    if chunk.alignments:
        yield chunk
