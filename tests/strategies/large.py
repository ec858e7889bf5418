"""A grammar of the size of Brouwer, Fitz and Hoeks's (2010), drawn at random."""

import random
from itertools import pairwise

RULES, CATEGORIES, CAN_BE_EMPTY, WORDS = 650, 89, 29, 208_133
_TAGS = 25


def brouwer_size_rules(seed=0):
    """Return the (body, probability) pairs of each category. A word is in quotes."""
    rng = random.Random(seed)
    phrases, tags = [f"P{n}" for n in range(CATEGORIES - _TAGS)], [f"T{n}" for n in range(_TAGS)]
    solid = phrases[:-CAN_BE_EMPTY]
    bodies = {phrase: {(rng.choice(tags),): 8.0} for phrase in phrases}
    for phrase in phrases[-CAN_BE_EMPTY:]:
        bodies[phrase][()] = 3.0
    for parent, child in pairwise(phrases):
        bodies[parent][rng.choice(tags), child] = 1.0
    while sum(map(len, bodies.values())) < RULES:
        body = [rng.choice(rng.choice([tags, phrases])) for _ in range(rng.randrange(4))]
        body.insert(rng.randint(0, len(body)), rng.choice(rng.choice([tags, solid])))
        bodies[rng.choice(phrases)].setdefault(tuple(body), rng.uniform(0.1, 1))
    for number in range(WORDS):
        bodies.setdefault(tags[number % _TAGS], {})[f"'w{number}'",] = 1 / (1 + number // _TAGS)
    totals = {head: sum(weights.values()) for head, weights in bodies.items()}
    return {
        head: [(body, weight / totals[head]) for body, weight in weights.items()]
        for head, weights in bodies.items()
    }


def in_nltk_notation(rules):
    return "".join(
        f"{head} -> {' '.join(body)} [{weight:.20f}]\n"
        for head, pairs in rules.items()
        for body, weight in pairs
    )
