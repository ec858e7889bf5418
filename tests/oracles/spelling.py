"""Kneser-Ney spelling probabilities from dictionaries, and sums over all strings by brute force."""

import itertools
from collections import Counter, defaultdict
from functools import cache

from pgdsl.grammar.unknown_words import Shape, shape_of

UNICODE = 0x110000


def weight(character):
    return 1 if character.isascii() else 2**-13


@cache
def shape_weights():
    weights = Counter()
    for character in map(chr, range(UNICODE)):
        weights[shape_of(character)] += weight(character)
    return weights


def draws(word, order):
    """Each character from last to first, with whether it begins the word, and its context."""
    backwards = ["edge", *word[::-1]]
    for place in range(1, len(backwards)):
        context = tuple(backwards[max(0, place - order + 1) : place])
        yield context, (backwards[place], place == len(word))


def word_probability(word, lexicon, order):
    counts = defaultdict(Counter)
    for known in lexicon:
        for context, symbol in draws(known, order):
            counts[len(context)][shape_of(known), context, symbol] += 1
    for length in range(order - 1, 0, -1):
        for shape, context, symbol in counts[length]:
            counts[length - 1][shape, context[1:], symbol] += 1

    def discount(length, count):
        n = Counter(counts[length].values()) + Counter([1, 2, 3, 4])
        k = min(count, 3)
        return min(max(k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k], 0.1), 0.95 * k)

    shape = shape_of(word)
    result = (sum(shape_of(known) == shape for known in lexicon) + 1) / (len(lexicon) + 4)
    for context, (character, begins) in draws(word, order):
        weights = shape_weights()
        probability = weight(character) * (
            1 / 8 / weights[shape] if begins else 7 / 8 / weights.total()
        )
        for length in range(len(context) + 1):
            where = (shape, context[len(context) - length :])
            seen = {key[2]: count for key, count in counts[length].items() if key[:2] == where}
            if seen:
                own = seen.get((character, begins), 0)
                spare = sum(discount(length, count) for count in seen.values())
                kept = own and own - discount(length, own)
                probability = (kept + spare * probability) / sum(seen.values())
        result *= probability
    return result


def stand_ins(alphabet):
    """The ASCII *alphabet*, and for each shape one character that counts for all its others."""
    others = dict(zip(Shape, "zZ9#", strict=True))
    spare = shape_weights().copy()
    spare.subtract(map(shape_of, alphabet))
    return dict.fromkeys(alphabet, 1) | {others[shape]: spare[shape] for shape in Shape}


def strings_of_length(length, characters):
    """Each string over *characters*, and how many strings of Unicode it counts for."""
    for string in itertools.product(characters, repeat=length):
        multiplicity = 1
        for character in string:
            multiplicity *= characters[character]
        yield "".join(string), multiplicity
