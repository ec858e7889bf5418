"""Lines up a stimulus's cells, its displayed words and their tokens, by character offsets."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise

import attrs

from pgdsl.errors import InputError
from pgdsl.scoring.stimuli.values import Stimuli, Stimulus
from pgdsl.text.sentences import displayed_words, has_stop, with_stop
from pgdsl.text.tokeniser import Piece
from pgdsl.text.tokens import fold_marks

# A region that begins so goes on with the word before it.
_CLOSING = re.compile(r"(?i)[,.;:!?)\]]+(?!\w)|(?:['’](?:s|re|ve|ll|d|m)|n['’]t)\b")
_DIVIDING_MARKS = {
    "|": r"\|",
    "/": r"\s/|/\s|/.*/.*/",
    # German has Lehrer_innen and Lehrer*in, and a hashtag begins a word.
    "_": r"[^\W_]_(?!innen\b)[^\W_]",
    "*": r"\*(?!\d|in(?:nen)?\b)",
    "#": r"\S#(?!\d)|#(?!\w)",
    **{mark: re.escape(mark) + r"(?!\d)" for mark in "^~"},
}
_ITEMS_LOOKED_AT = 1000


@attrs.frozen
class Alignment:
    """The displayed words of stimulus *number*, and the cell in which each of them begins.

    *cuts* has, for a word that runs on into other cells, each such cell with its offset there.
    """

    number: int
    stimulus: Stimulus
    words: list[str]
    cells: list[int]
    cuts: dict[int, list[tuple[int, int]]]

    def cells_of(self, word: int, pieces: Sequence[Piece]) -> list[int]:
        """Return the cell in which each of the *pieces* of the word at index *word* begins."""
        if word not in self.cuts:
            return [self.cells[word]] * len(pieces)
        starts = [(0, self.cells[word]), *self.cuts[word]]
        texts = accumulate((piece.text for piece in pieces), initial="")
        bounds = [len(unicodedata.normalize("NFC", text)) for text in texts]
        # A letter's later bytes and its accent add nothing to the length, and stay with it.
        offsets = (max(0, min(first, end - 1)) for first, end in pairwise(bounds))
        return [max(cell for start, cell in starts if start <= offset) for offset in offsets]


def align(number: int, stimulus: Stimulus, *, attach_marks: bool) -> Alignment:
    """Return *stimulus* as displayed words.

    With *attach_marks*, the regions ``The owl`` and ``, however,`` share the word ``owl,``. Its
    comma still counts towards the second.
    """
    words: list[str] = []
    cells: list[int] = []
    cuts: dict[int, list[tuple[int, int]]] = {}
    for index, cell in enumerate(stimulus.cells):
        own = displayed_words(cell.text)
        if attach_marks and words and own and _CLOSING.match(own[0]):
            cuts.setdefault(len(words) - 1, []).append((len(fold_marks(words[-1])), index))
            words[-1] += own.pop(0)
        words += own
        cells += [index] * len(own)
    if stimulus.critical_word and words:
        # That module loads polars, which a run on plain text does without.
        from pgdsl.scoring.stimuli.critical import find_critical_word

        stimulus = attrs.evolve(stimulus, critical=find_critical_word(stimulus, words))
    return Alignment(number, stimulus, words, cells, cuts)


def refuse_marks(stimuli: Stimuli) -> None:
    """Refuse stimuli of which most have a mark that no reader saw, since it would be scored."""
    texts = [
        " ".join(cell.text for cell in item.cells) for item in stimuli.items[:_ITEMS_LOOKED_AT]
    ]
    for mark, pattern in _DIVIDING_MARKS.items():
        marked = [text for text in texts if re.search(pattern, text)]
        if 2 * len(marked) > max(len(texts), 0 if mark == "|" else 2) and not stimuli.has_regions:
            raise InputError(
                f"most of the stimuli have the mark {mark}, as in: {marked[0][:80]}",
                hint=f"if it divides regions or joins their words, add --region-mark '{mark}'. "
                "If readers saw it, name the sentences' column with --region-columns.",
            )
    for text in texts:
        if re.search(r"(?<!\S)_{3,}", text):
            hint = (
                "give the words before it with --context-column, and the word with --word-column."
            )
            raise InputError(f"a stimulus has a blank to fill in: {text[:80]}", hint)


def lacks_stop(stimulus: Stimulus) -> bool:
    """Tell whether *stimulus* has text that does not end in a stop."""
    text = " ".join(cell.text for cell in stimulus.cells)
    return bool(text.strip()) and not has_stop(text)


def add_stop(stimulus: Stimulus, *, spaced: bool) -> Stimulus:
    """Return *stimulus* with a stop at the end of its last cell that has any text."""
    cells = list(stimulus.cells)
    for index, cell in reversed(list(enumerate(cells))):
        if cell.text.strip():
            cells[index] = cell._replace(text=with_stop(cell.text, spaced=spaced))
            break
    return attrs.evolve(stimulus, cells=tuple(cells))
