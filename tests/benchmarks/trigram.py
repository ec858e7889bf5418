"""A word trigram with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

import math
from collections import Counter, defaultdict

EDGE = "\n"


def _trigrams(tokens):
    padded = [EDGE, EDGE, *tokens, EDGE]
    return list(zip(padded, padded[1:], padded[2:], strict=False))


class Trigram:
    """A distribution over the tokens of *sentences*, the *other* tokens and a sentence's end."""

    def __init__(self, sentences, others=()):
        counts = Counter(trigram for tokens in sentences for trigram in _trigrams(tokens))
        self.vocabulary = {trigram[-1] for trigram in counts}.union(others)
        self.shares, self.left_over = {}, defaultdict(float)
        for _ in range(3):
            self._add_order(counts)
            # A shorter n-gram counts the different tokens that it was seen after.
            counts = Counter(gram[1:] for gram in counts)

    def _add_order(self, counts):
        often = Counter(counts.values())
        scale = often[1] / (often[1] + 2 * often[2])
        discounts = {n: n - (n + 1) * scale * often[n + 1] / often[n] for n in (1, 2, 3)}
        totals = Counter()
        for gram, count in counts.items():
            totals[gram[:-1]] += count
        for gram, count in counts.items():
            discount, total = discounts[min(count, 3)], totals[gram[:-1]]
            self.shares[gram] = (count - discount) / total
            self.left_over[gram[:-1]] += discount / total

    def probability(self, gram):
        if not gram:
            return 1 / len(self.vocabulary)
        left_over = self.left_over.get(gram[:-1], 1)
        return self.shares.get(gram, 0) + left_over * self.probability(gram[1:])

    def bits(self, tokens):
        """Return what *tokens* cost as a sentence, without its end."""
        return -sum(math.log2(self.probability(gram)) for gram in _trigrams(tokens)[:-1])
