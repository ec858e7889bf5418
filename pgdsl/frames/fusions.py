"""Neighbouring words that are written as one, whichever frames they belong to: *im*, *didn't*."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pgdsl.frames.checks.findings import Findings
from pgdsl.frames.features import FeatureSpace, entails
from pgdsl.frames.variants import CompiledFrame
from pgdsl.grammar.lexicon import Fusion, WordPattern


class Tag(NamedTuple):
    """What a word is a form of. A particle, and a word that a frame supplies, have no frame."""

    frame: str = ""
    part_of_speech: str = ""
    features: int = -1

    @classmethod
    def of(cls, frame: CompiledFrame, features: int) -> "Tag | None":
        """Return the tag of an anchor; None for the words of hand-written rules."""
        part_of_speech = frame.variants[0].anchor.options[0].name
        return cls(frame.name, part_of_speech, features) if frame.name else None


class Sides(NamedTuple):
    """The ``fuse`` lines, as bits, of which a word can be the *first* part and the *second*."""

    first: int = 0
    second: int = 0


class Fusions:
    """The ``fuse`` lines of a grammar. Of several for one pair of words, the last counts."""

    def __init__(
        self,
        lines: Sequence[Fusion],
        frames: Mapping[str, CompiledFrame],
        space: FeatureSpace,
        findings: Findings,
    ) -> None:
        self.lines = lines
        patterns = [side for line in lines for side in (line.first, line.second)]
        self._features = {each: space.resolve(each.features, findings) for each in patterns}
        #: The forms that the lines name.
        self.texts = {each.text for each in patterns if each.text}
        self._sides: dict[tuple[str, Tag], Sides] = {}
        self._anything = space.anything
        variants = (variant for frame in frames.values() for variant in frame.variants)
        parts_of_speech = (each.anchor.options[0].name for each in variants)
        names = dict.fromkeys([*frames, *parts_of_speech]) if lines else {}
        for name in filter(None, (each.name for each in patterns)):
            findings.knows(name, names, "frame or part of speech")

    def __bool__(self) -> bool:
        return bool(self.lines)

    def sides(self, text: str, tag: Tag) -> Sides:
        """Return how a word can fuse. One that can be a second part is never a first."""
        if len(text.split()) != 1:
            return Sides(0, 0)
        # The words that no line names are all alike.
        key = text if text in self.texts else "", tag
        if key not in self._sides:
            self._sides[key] = self._find_sides(*key)
        return self._sides[key]

    def _find_sides(self, text: str, tag: Tag) -> Sides:
        first = second = 0
        for number, line in enumerate(self.lines):
            first |= self._fits(line.first, text, tag) << number
            second |= self._fits(line.second, text, tag) << number
        return Sides(0 if second else first, second)

    def line_for(self, first: int, second: int) -> Fusion | None:
        """Return the line that fuses two words with these `Sides`."""
        return self.lines[(first & second).bit_length() - 1] if first & second else None

    def _fits(self, pattern: WordPattern, text: str, tag: Tag) -> bool:
        return (
            pattern.text in (None, text)
            and pattern.name in (None, tag.frame, tag.part_of_speech)
            and entails(tag.features & self._anything, self._features[pattern])
        )


def fused_text(line: Fusion, first: str, second: str) -> str:
    return str(line.text or first + second)
