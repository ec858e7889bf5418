"""From the words of a derivation to those that are written: some fuse, and some are silent.

A word to which either can happen carries a note after its text until the sentence is complete, so
that listing and sampling need know nothing of it.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log
from random import Random
from typing import NamedTuple

from pgdsl.frames.fusions import Fusions, Tag, fused_text

_NOTE = "\0"
_FORMS_REMEMBERED = 50_000


class Step(NamedTuple):
    """What is *written* when a word comes, and the word that is then *held* for the next."""

    written: tuple[str, ...]
    held: str
    probability: float = 1.0
    is_fused: bool = False


class Writer:
    """The transducer of a grammar's ``fuse`` lines. Its state is the held word, or nothing."""

    def __init__(self, fusions: Fusions) -> None:
        self._fusions = fusions
        # Each form is held against all the lines, and the same forms come in most sentences.
        self._sides = lru_cache(_FORMS_REMEMBERED)(fusions.sides)

    def note(self, text: str, tag: Tag | None) -> str:
        """Return *text* with its note, if it needs one. With no *tag* it never fuses."""
        first, second = self._sides(text, tag) if tag and self._fusions else (0, 0)
        return f"{text}{_NOTE}{first}{_NOTE}{second}" if first or second or not text else text

    def steps(self, held: str, word: str) -> list[Step]:
        """Return what can happen when *word* follows *held*. An empty word ends the sentence."""
        (before, lines, _), (text, first, second) = _read(held), _read(word)
        apart = tuple(filter(None, (before, "" if first else text)))
        if line := self._fusions.line_for(lines, second):
            fused = Step((fused_text(line, before, text),), "", line.probability, True)
            return [s for s in (fused, Step(apart, "", 1 - line.probability)) if s.probability]
        return [Step(apart, word if first else "")]

    def write(self, sentence: str) -> list[tuple[str, float]]:
        """Return each way to write *sentence*, with its log probability."""
        ways: list[tuple[tuple[str, ...], str, float]] = [((), "", 0.0)]
        for word in (*sentence.split(" "), ""):
            ways = [
                (written + step.written, step.held, weight + log(step.probability))
                for written, held, weight in ways
                for step in self.steps(held, word)
            ]
        return [(" ".join(written), weight) for written, _, weight in ways]

    def draw(self, sentence: str, random: Random) -> str:
        """Return one way to write *sentence*, drawn exactly."""
        written: list[str] = []
        held = ""
        for word in (*sentence.split(" "), ""):
            steps = self.steps(held, word)
            [(more, held, _, _)] = random.choices(steps, [each.probability for each in steps])
            written += more
        return " ".join(written)

    def fusings(self, words: Sequence[str]) -> Iterator[tuple[str, tuple[str, str]]]:
        """Yield each word that two of *words* can be written as, and their texts."""
        noted = dict.fromkeys(word for word in words if has_note(word))
        for first in noted:
            for second in noted:
                for step in self.steps(first, second):
                    if step.is_fused:
                        yield step.written[0], (text_of(first), text_of(second))


def has_note(word: str) -> bool:
    return _NOTE in word


def text_of(word: str) -> str:
    return word.partition(_NOTE)[0]


def _read(word: str) -> tuple[str, int, int]:
    text, *sides = word.split(_NOTE)
    return (text, int(sides[0]), int(sides[1])) if sides else (text, 0, 0)
