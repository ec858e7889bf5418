"""The spellings of each open class as the corpus has them, with a verb's particle taken off."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

import attrs

from pgdsl.fitting.corpus.observations import Use
from pgdsl.fitting.corpus.particles import Particles, plain_spelling
from pgdsl.frames.features import bits_of

#: What a vote for a feature counts if the table of relations doubts it.
_DOUBTED_VOTE = 0.3


class Spelt(NamedTuple):
    """A use's form and the parser's lemma for it, in lower case and without the *particle*."""

    text: str
    lemma: str
    particle: str


@attrs.define
class Attestations:
    """What is seen of one class of words. All spellings but the *written* ones are lower case."""

    #: The frames and paradigms that the table of relations opens to the class.
    classes: dict[str, None] = attrs.Factory(dict)
    #: For each spelling, how often it is tagged with each set of features.
    tags: dict[str, Counter[int]] = attrs.Factory(lambda: defaultdict(Counter))
    #: The same, with what the table of relations doubts in each use.
    votes: dict[str, dict[tuple[int, tuple[str, ...]], int]] = attrs.Factory(
        lambda: defaultdict(Counter)
    )
    #: For each of the parser's lemmas, the spellings that it is given to.
    texts: dict[str, Counter[str]] = attrs.Factory(lambda: defaultdict(Counter))
    written: dict[str, Counter[str]] = attrs.Factory(lambda: defaultdict(Counter))

    def count(self, text: str) -> int:
        return self.tags[text].total() if text in self.tags else 0

    def values(self, texts: Iterable[str], feature: str, field: int) -> dict[int, float]:
        """Return the votes of *texts* for each value of a *feature*, whose bits are *field*."""
        tally: dict[int, float] = defaultdict(float)
        for text in texts:
            for (features, doubts), count in self.votes.get(text, {}).items():
                if (features & field).bit_count() == 1:
                    tally[features & field] += count * (_DOUBTED_VOTE if feature in doubts else 1)
                else:
                    # *Ein* leaves two genders, but speaks against the third.
                    for bit in bits_of(field & ~features):
                        tally[bit] -= count
        return {value: votes for value, votes in tally.items() if votes > 0}


class Attester:
    """Sorts uses into their classes. A class is known by its first frame, its *kind*."""

    def __init__(
        self, particles: Mapping[str, Particles], features: Callable[[tuple[str, ...]], int]
    ) -> None:
        self._particles, self._features = particles, features
        self.kinds: dict[str, Attestations] = defaultdict(Attestations)
        self._spell = cache(self._find_spelling)

    def spelt(self, use: Use) -> Spelt:
        return self._spell(use.shape.meaning.frames[0], *plain_spelling(use), use.shape.particle)

    def _find_spelling(self, kind: str, *spelt: str) -> Spelt:
        return Spelt(*self._particles[kind].split(*spelt) if kind in self._particles else spelt)

    def add(self, use: Use, count: int) -> None:
        meaning = use.shape.meaning
        seen, (text, lemma, _) = self.kinds[meaning.frames[0]], self.spelt(use)
        features = self._features(use.shape.phrase_features + meaning.word_features)
        if meaning.frames[-1] not in seen.classes:
            seen.classes |= dict.fromkeys(meaning.frames)
        seen.tags[text][features] += count
        seen.votes[text][features, meaning.doubts] += count
        seen.texts[lemma][text] += count
        seen.written[text][use.form[-len(text) :]] += count
