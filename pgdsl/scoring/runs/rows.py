"""The rows that a chunk of sentences gives: which tokens each holds, and what names it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from pgdsl.parsing.scores import END_OF_SENTENCE
from pgdsl.scoring.measures.combining import NO_ROW, Indices
from pgdsl.scoring.models.protocol import WordReader
from pgdsl.scoring.runs.chunks import Chunk
from pgdsl.scoring.runs.options import Level, RunOptions
from pgdsl.scoring.stimuli.alignment import Alignment
from pgdsl.scoring.stimuli.values import Cell
from pgdsl.text.tokeniser import Word

#: A column that no user sees: the row of a table of words that a row of results stands for.
INPUT_ROW = "input row"
_TOKENS = attrgetter("tokens")


class TokenisedChunk:
    """A chunk as a model reads it, or with given *words*. Positions are as in `combining`."""

    def __init__(
        self, chunk: Chunk, tokeniser: WordReader, words: list[list[Word]] | None = None
    ) -> None:
        self.chunk, self._is_mark = chunk, tokeniser.is_mark
        self.words = words or list(map(tokeniser.read_sentence, chunk.sentences))
        self.tokens: list[list[str]] = [
            list(chain.from_iterable(map(_TOKENS, words))) for words in self.words
        ]
        self.starts = list(accumulate((len(tokens) + 1 for tokens in self.tokens), initial=0))
        self.ends = np.array(self.starts[1:], np.intp) - 1

    def final_stops(self) -> NDArray[np.bool_]:
        """Return which positions hold the punctuation at the end of a sentence."""
        stops = np.zeros(self.starts[-1], bool)
        for tokens, start in zip(self.tokens, self.starts, strict=False):
            first = len(tokens)
            while first and self._is_mark(tokens[first - 1]):
                first -= 1
            stops[start + first : start + len(tokens)] = True
        return stops

    def count_words(self, shown: Sequence[str]) -> int:
        """Return how many of some displayed words are no punctuation."""
        return sum(not self._is_mark(word) for word in shown)

    def unknown_positions(self) -> list[int]:
        """Return the positions of the tokens outside the lexicon."""
        positions = []
        for words, tokens, start in zip(self.words, self.tokens, self.starts, strict=False):
            doubtful = filter(attrgetter("unknown"), words)
            if unknown := {
                t for word in doubtful for text, t in word.pieces if text in word.unknown
            }:
                positions += [start + i for i, token in enumerate(tokens) if token in unknown]
        return positions


@attrs.frozen
class Rows:
    """The row of each position, and the columns that need no parsing.

    *passages* numbers the sentence or stimulus of each row, and *values* has the user's columns.
    """

    of_position: Indices
    passages: Indices
    labels: dict[str, Sequence[Any]]
    values: Sequence[tuple[str | None, ...]] = ()


class _Place(NamedTuple):
    """Where a piece of a word lies in its stimulus. The end of a sentence has no *word*."""

    origin: int
    word: int | None
    cell: int


def lay_out_rows(text: TokenisedChunk, options: RunOptions) -> Rows:
    """Return the rows of *text* at the level that *options* asks for."""
    if options.by is Level.REGION:
        return _region_rows(text, options.eos)
    if options.by is Level.SENTENCE:
        return _sentence_rows(text, options.eos)
    by_token = options.by is Level.TOKEN
    rows = _token_rows(text, options.eos) if by_token else _word_rows(text, options.eos)
    if options.add_stop:
        rows.labels["added_stop"] = _added_stops(text.chunk, rows, options.eos)
    if not text.chunk.alignments:
        return rows
    return _placed_in_stimuli(rows, text.chunk, list(_places(text, by_token, options.eos)))


def _added_stops(chunk: Chunk, rows: Rows, eos: bool) -> list[bool]:
    """Tell which *rows* of words or tokens end in a stop that the input lacks."""
    sentences = np.array(chunk.added_stops, np.intp)
    is_added = [False] * len(rows.passages)
    for row in np.searchsorted(rows.passages, sentences, "right") - 1 - eos:
        is_added[row] = True
    return is_added


def _spread(text: TokenisedChunk, rows: Indices, sizes: Indices, eos: bool) -> Indices:
    """Give the next *sizes* positions to each of *rows*, passing over the ends unless *eos*."""
    owners = np.repeat(rows, sizes)
    return owners if eos else np.insert(owners, text.ends - np.arange(len(text.ends)), NO_ROW)


def _numbered_rows(
    text: TokenisedChunk, names: Sequence[Sequence[str]], sizes: Indices, eos: bool
) -> Rows:
    """Return a row for each of each sentence's *names*, holding *sizes* tokens, and its end."""
    counts = np.fromiter(map(len, names), np.intp)
    if eos:
        sizes = np.insert(sizes, counts.cumsum(), 1)
        names = [[*sentence, END_OF_SENTENCE] for sentence in names]
        counts += 1
    rows = np.arange(len(sizes))
    sentences = np.repeat(np.arange(len(counts)), counts)
    labels: dict[str, Sequence[Any]] = {
        "sentence_id": (sentences + text.chunk.first_id).tolist(),
        "token_id": (rows - (counts.cumsum() - counts)[sentences] + 1).tolist(),
        "token": list(chain.from_iterable(names)),
    }
    return Rows(_spread(text, rows, sizes, eos), sentences, labels)


def _word_rows(text: TokenisedChunk, eos: bool) -> Rows:
    sizes = np.fromiter(map(len, map(_TOKENS, chain.from_iterable(text.words))), np.intp)
    return _numbered_rows(text, text.chunk.sentences, sizes, eos)


def _token_rows(text: TokenisedChunk, eos: bool) -> Rows:
    pieces = [[piece for word in words for piece in word.pieces] for words in text.words]
    names = [[piece.token or piece.text for piece in sentence] for sentence in pieces]
    sizes = np.array([p.token is not None for p in chain.from_iterable(pieces)], np.intp)
    rows = _numbered_rows(text, names, sizes, eos)
    owners: list[tuple[int, str]] = []
    for shown, words in zip(text.chunk.sentences, text.words, strict=True):
        for number, word in enumerate(words, start=1):
            owners += [(number, shown[number - 1])] * len(word.pieces)
        owners += [(len(words) + 1, END_OF_SENTENCE)] * eos
    rows.labels.update(word_id=[number for number, _ in owners], word=[word for _, word in owners])
    return rows


def _places(text: TokenisedChunk, by_token: bool, eos: bool) -> Iterator[_Place]:
    """Yield the place of each row that `_token_rows` or `_word_rows` gives."""
    next_word = [0] * len(text.chunk.alignments)
    for origin, words in zip(text.chunk.origins, text.words, strict=True):
        alignment = text.chunk.alignments[origin]
        for index, word in enumerate(words, start=next_word[origin]):
            cells = alignment.cells_of(index, word.pieces) if by_token else [alignment.cells[index]]
            for cell in cells:
                yield _Place(origin, index, cell)
        next_word[origin] += len(words)
        if eos:
            yield _Place(origin, None, cell)


def _placed_in_stimuli(rows: Rows, chunk: Chunk, places: Sequence[_Place]) -> Rows:
    owners = [chunk.alignments[place.origin] for place in places]
    cells = [owner.stimulus.cells[place.cell] for owner, place in zip(owners, places, strict=True)]
    positions = [None if place.word is None else place.word + 1 for place in places]
    criticals = (owner.stimulus.critical for owner in owners)
    labels: dict[str, Sequence[Any]] = {
        **rows.labels,
        "stimulus_id": [owner.number for owner in owners],
        "position": positions,
        "region": [cell.region for cell in cells],
        INPUT_ROW: [cell.row for cell in cells],
        "offset": [
            position - critical if position and critical else None
            for position, critical in zip(positions, criticals, strict=True)
        ],
    }
    # A row for the end of a sentence must not repeat what belongs to the last word alone.
    shared = {
        origin: _shared_values(chunk.alignments[origin].stimulus.cells)
        for origin in {place.origin for place in places if place.word is None}
    }
    values = [
        shared[place.origin] if place.word is None else cell.values
        for place, cell in zip(places, cells, strict=True)
    ]
    passages = np.array([place.origin for place in places], np.intp)
    return Rows(rows.of_position, passages, labels, values)


def _shared_values(cells: Sequence[Cell]) -> tuple[str | None, ...]:
    """Return the user's columns where *cells* agree on them, and None elsewhere."""
    listed = [cell for cell in cells if cell.row is not None] or cells
    columns = zip(*(cell.values for cell in listed), strict=True)
    return tuple(values[0] if len(set(values)) == 1 else None for values in columns)


def _last_row(cells: Sequence[Cell]) -> int | None:
    return next((cell.row for cell in reversed(cells) if cell.row is not None), None)


def _sentence_rows(text: TokenisedChunk, eos: bool) -> Rows:
    chunk = text.chunk
    rows = np.arange(len(chunk.sentences))
    sizes = np.fromiter(map(len, text.tokens), np.intp) + eos
    labels: dict[str, Sequence[Any]] = {
        "sentence_id": (rows + chunk.first_id).tolist(),
        "text": list(map(" ".join, chunk.sentences)),
        "words": list(map(text.count_words, chunk.sentences)),
    }
    if not chunk.alignments:
        return Rows(_spread(text, rows, sizes, eos), rows, labels)
    labels["stimulus_id"] = [chunk.alignments[origin].number for origin in chunk.origins]
    last_rows = [_last_row(alignment.stimulus.cells) for alignment in chunk.alignments]
    labels[INPUT_ROW] = [last_rows[origin] for origin in chunk.origins]
    shared = [_shared_values(alignment.stimulus.cells) for alignment in chunk.alignments]
    values = [shared[origin] for origin in chunk.origins]
    return Rows(_spread(text, rows, sizes, eos), np.array(chunk.origins, np.intp), labels, values)


def _regions(alignment: Alignment) -> list[Sequence[Cell]]:
    cells = alignment.stimulus.cells
    return [list(run) for _, run in groupby(cells, attrgetter("region"))]


def _region_rows(text: TokenisedChunk, eos: bool) -> Rows:
    names = ("stimulus_id", "region", "text", "words", INPUT_ROW)
    labels: dict[str, list[Any]] = {name: [] for name in names}
    passages, values = [], []
    #: By origin and cell. The cell None stands for the ends of a stimulus's sentences.
    row_of: dict[tuple[int, int | None], int] = {}
    regions = list(map(_regions, text.chunk.alignments))
    sentence_counts = Counter(text.chunk.origins)
    # A region of several rows has no position of its own, so only its place can say when it came.
    stay_together = [
        any(len(cells) > 1 and _last_row(cells) is not None for cells in own) for own in regions
    ]

    def add_row(origin: int, name: str, shown: str, words: int, cells: Sequence[Cell]) -> None:
        alignment, place = text.chunk.alignments[origin], _last_row(cells)
        if place is not None and stay_together[origin]:
            place = _last_row(alignment.stimulus.cells)
        row = (alignment.number, name, shown, words, place)
        for column, value in zip(labels.values(), row, strict=True):
            column.append(value)
        passages.append(origin)
        values.append(_shared_values(cells))

    for origin, alignment in enumerate(text.chunk.alignments):
        first_cell = 0
        for cells in regions[origin]:
            row_of |= {(origin, first_cell + i): len(passages) for i in range(len(cells))}
            first_cell += len(cells)
            shown = " ".join(cell.text for cell in cells)
            add_row(origin, cells[0].region, shown, text.count_words(shown.split()), cells)
        if eos and alignment.words:
            row_of[origin, None] = len(passages)
            ends = " ".join([END_OF_SENTENCE] * sentence_counts[origin])
            add_row(origin, END_OF_SENTENCE, ends, 0, alignment.stimulus.cells)

    places = _places(text, by_token=True, eos=eos)
    region_of_token = [row_of[origin, None if w is None else cell] for origin, w, cell in places]
    # The extra entry keeps a position without a row as it is.
    lookup = np.array([*region_of_token, NO_ROW], np.intp)
    of_position = lookup[_token_rows(text, eos).of_position]
    return Rows(of_position, np.array(passages, np.intp), dict(labels), values)
