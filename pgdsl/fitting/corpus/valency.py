"""Which frames a word has, given that a parser now and then sees any frame with any word.

A frame is kept if it is seen more often than slips would explain, by the binomial test of Brent
(1993, "From grammar to lexicon").
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import attrs
import numpy as np
from scipy.special import bdtrc

#: The rate of a frame's slips is at least this part of its share among all words, within bounds.
_SLIPS_PER_SHARE = 0.19
_LEAST_SLIP_RATE, _MOST_SLIP_RATE = 0.004, 0.085
#: Most words lack a frame whose share is below this. So its slips are told from the rate that this
#: percentage of the words with so many uses stay under, with a margin.
_RARE_SHARE = 0.15
_PERCENTILE, _LEAST_USES, _MARGIN = 75, 100, 1.5
#: A parser loses a branch more often than it invents one. This is the rate for a frame that lacks
#: one: a verb with no object, a noun with no determiner.
_LOST_BRANCH_RATE = 0.1
_SIGNIFICANCE = 0.08
_LEAST_COUNT = 2
_DATIVE, _TRANSITIVE, _DITRANSITIVE = "dative-verb", "transitive", "ditransitive"


@attrs.define
class Usage:
    """The uses of one word. *times* counts them all, also those that fit no frame."""

    times: int = 0
    #: Those in which a particle stands apart from the word.
    apart: int = 0
    #: By their frame, and by what the table of relations doubts in them.
    frames: Counter[tuple[str, tuple[str, ...]]] = attrs.Factory(Counter)
    #: For each frame, the features of the word, and those that its branches demand of it.
    features: dict[str, Counter[int]] = attrs.Factory(lambda: defaultdict(Counter))
    selected: dict[str, Counter[int]] = attrs.Factory(lambda: defaultdict(Counter))

    def evidence(self, frame: str) -> tuple[int, int]:
        """Return how many uses have *frame*, and how many in all, where it is not in doubt."""
        clear = [(name, n) for (name, doubts), n in self.frames.items() if frame not in doubts]
        return sum(n for name, n in clear if name == frame), sum(n for _, n in clear)

    def share(self, frame: str) -> float:
        count, total = self.evidence(frame)
        return count / (total or 1)

    def counts(self) -> Counter[str]:
        return Counter({name: tagged.total() for name, tagged in self.features.items()})


class Valency:
    """Tests the frames of the words of one class. The *bare* ones have no complement."""

    def __init__(self, usages: Collection[Usage], bare: Collection[str]) -> None:
        pooled = Usage()
        for usage in usages:
            pooled.frames.update(usage.frames)
        frequent = [usage for usage in usages if usage.times >= _LEAST_USES]
        self._shares, self._slip_rates = {}, {}
        for frame in {name for name, _ in pooled.frames}:
            self._shares[frame] = share = pooled.share(frame)
            rate = min(max(_LEAST_SLIP_RATE, _SLIPS_PER_SHARE * share), _MOST_SLIP_RATE)
            if share < _RARE_SHARE and frequent:
                usual = np.percentile([usage.share(frame) for usage in frequent], _PERCENTILE)
                rate = max(rate, _MARGIN * float(usual))
            self._slip_rates[frame] = _LOST_BRANCH_RATE if frame in bare else rate

    def frames_of(self, usage: Usage) -> Sequence[str]:
        """Return the frames that pass the test, or else the best attested of the common ones."""
        evidence = {frame: usage.evidence(frame) for frame in sorted(usage.features)}
        passed = [
            frame
            for frame, (count, total) in evidence.items()
            if is_more_than_slips(count, total, self._slip_rates[frame])
        ]
        # Many datives look like accusatives, so a dative verb often seems transitive.
        is_either = {_DATIVE, _TRANSITIVE, _DITRANSITIVE}.intersection(passed) == {
            _DATIVE,
            _TRANSITIVE,
        }
        if is_either and usage.share(_DATIVE) > usage.share(_TRANSITIVE):
            passed.remove(_TRANSITIVE)
        common = [f for f in evidence if evidence[f][0] and self._shares[f] >= _RARE_SHARE]
        common.sort(key=lambda frame: (-evidence[frame][0], self._slip_rates[frame]))
        return passed or common[:1]


def is_more_than_slips(count: int, total: int, rate: float) -> bool:
    return count >= _LEAST_COUNT and bool(bdtrc(count - 1, total, rate) < _SIGNIFICANCE)
