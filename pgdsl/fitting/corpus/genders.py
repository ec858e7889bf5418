"""A feature that a paradigm needs of every word, such as gender, from tags and by analogy."""

from collections import Counter, defaultdict
from collections.abc import Mapping

#: The votes that a word needs for a value, and their share of all its votes.
_LEAST_VOTES = 0.9
_LEAST_SHARE = 0.55
#: The same for a second value, as in *der See* and *die See*.
_SECOND_VOTES = 8
_SECOND_SHARE = 0.3
#: The same for a word from which others are judged.
_MODEL_VOTES = 3
_MODEL_SHARE = 0.75
#: An ending tells the value if it is a word of this length, or if so many words with it agree.
_SHORTEST_HEAD = 4
_LEAST_WORDS = 5
_LEAST_AGREEMENT = 0.9
_HEAD_VOTES, _ENDING_VOTES = 3.0, 1.0

Votes = Mapping[int, float]


class Genders:
    """Settles one feature, given the *votes* of each lemma for each of its values."""

    def __init__(self, votes: Mapping[str, Votes]) -> None:
        self._models = {
            lemma: value
            for lemma, tally in votes.items()
            if (value := _winner(tally, _MODEL_VOTES, _MODEL_SHARE))
        }
        self._endings: dict[str, Counter[int]] = defaultdict(Counter)
        for lemma, value in self._models.items():
            for start in range(1, len(lemma) - 1):
                self._endings[lemma[start:]][value] += 1

    def of(self, lemma: str, votes: Votes) -> int:
        """Return the values of a word, or 0 if nothing shows them."""
        tally = defaultdict(float, votes)
        value, weight = self._by_ending(lemma)
        tally[value] += weight * bool(value)
        least = max(_SECOND_VOTES, _SECOND_SHARE * sum(tally.values()))
        common = sum(value for value, count in tally.items() if count >= least)
        return common or _winner(tally, _LEAST_VOTES, _LEAST_SHARE)

    def _by_ending(self, lemma: str) -> tuple[int, float]:
        """Return the value that the end of *lemma* suggests, and the votes that this counts for."""
        for start in range(1, len(lemma) - 1):
            ending = lemma[start:]
            if start > 2 and len(ending) >= _SHORTEST_HEAD and ending in self._models:
                return self._models[ending], _HEAD_VOTES
            if ending in self._endings and self._endings[ending].total() >= _LEAST_WORDS:
                return _winner(self._endings[ending], _LEAST_WORDS, _LEAST_AGREEMENT), _ENDING_VOTES
        return 0, 0


def _winner(tally: Votes, least: float, share: float) -> int:
    bar = max(least, share * sum(tally.values()))
    return next((value for value, count in tally.items() if count >= bar), 0)
