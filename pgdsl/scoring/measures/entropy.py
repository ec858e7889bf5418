"""Uncertainty: about the next word, and about the whole derivation."""

import math
from typing import TYPE_CHECKING

from pgdsl.scoring.measures.measure import Combine, Needs, Ranked, measure

if TYPE_CHECKING:
    from pgdsl.parsing.sentence import ParsedSentence

_ROUNDING_BITS = 1e-12


@measure(Needs.PREDICTIONS, Combine.FIRST, logarithm=True)
def next_word_entropy(sentence: "ParsedSentence") -> list[float]:
    """Entropy of the distribution that the token is drawn from."""
    return sentence.predictions(top=0)[0]


@measure(Needs.PREDICTIONS, Combine.FIRST)
def next_words(sentence: "ParsedSentence") -> list[Ranked | None]:
    """The `--top` (5) likeliest outcomes of that distribution."""
    _, outcomes = sentence.predictions(sentence.top)
    return [None if each is None else Ranked(each) for each in outcomes]


@measure(Needs.DERIVATIONS, Combine.LAST, logarithm=True)
def entropy(sentence: "ParsedSentence") -> list[float]:
    """Entropy over the derivations that fit the prefix."""
    return sentence.entropies[1:]


@measure(Needs.DERIVATIONS, Combine.SUM, logarithm=True)
def entropy_reduction(sentence: "ParsedSentence") -> list[float]:
    """The [fall in that entropy](#entropy-reduction), or 0 (Hale 2006).

    A stop only says that the sentence is over, so what falls there goes to the end of the sentence,
    where it is in a grammar without stops.
    """
    falls = map(float.__sub__, sentence.entropies, sentence.entropies[1:])
    reductions = [0.0 if fall < _ROUNDING_BITS else fall for fall in falls]
    for position in _stops(sentence):
        if not math.isnan(reductions[position]):
            reductions[-1] += reductions[position]
            reductions[position] = 0.0
    return reductions


def _stops(sentence: "ParsedSentence") -> list[int]:
    """Return where a sentence could end, as in a quotation, and the marks with which it does."""
    last_word = max((at for at, flag in enumerate(sentence.is_word) if flag), default=-1)
    stops = map(sentence.engine.is_stop, sentence.tokens)
    return [at for at, is_stop in enumerate(stops) if at > last_word or is_stop]
