"""Slow, plain answers about weighted grammars. They share no code with the engine."""

import math
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from pgdsl.grammar.rules import Word


def rule_probabilities(grammar):
    """Return each rule's share of its category, exactly."""
    weights = {rule: Fraction(1 if rule.weight is None else rule.weight) for rule in grammar.rules}
    return {
        rule: weight / sum(other for rival, other in weights.items() if rival.head == rule.head)
        for rule, weight in weights.items()
    }


def sentence_masses(grammar, words, weights=None):
    """Return the weight of the finite trees that begin with each prefix, and that yield *words*.

    The grammar is intersected with an automaton, by plain iteration; None if that is too slow to
    settle, as it is for a critical grammar. State i has read i words as given, and state
    n + 1 + i has read another word after those.
    """
    weights = weights or rule_probabilities(grammar)
    length, size = len(words), 2 * len(words) + 2
    steps = {}
    for word in {s for rule in grammar.rules for s in rule.body if isinstance(s, Word)}:
        steps[word] = np.zeros((size, size))
        for at in range(length + 1):
            as_given = at < length and words[at] == word.text
            steps[word][at, at + 1 if as_given else length + 1 + at] = 1
            steps[word][length + 1 + at, length + 1 + at] = 1

    nothing = np.zeros((size, size))
    paths = {rule.head: nothing for rule in grammar.rules}
    for _ in range(600):
        before, paths = paths | steps, dict.fromkeys(paths, nothing)
        for rule, weight in weights.items():
            through = float(weight) * np.eye(size)
            for symbol in rule.body:
                through = through @ before.get(symbol, nothing)
            paths[rule.head] = paths[rule.head] + through
        if all((paths[head] - before[head] <= 1e-15 * paths[head]).all() for head in paths):
            ends = paths[grammar.start][0]
            by_matched_words = ends[: length + 1] + ends[length + 1 :]
            return [by_matched_words[at:].sum() for at in range(length + 1)], ends[length]
    return None


def surprisals(grammar, words):
    """Return each word's surprisal and the end's: Inf where the sentence dies, then NaN."""
    masses = sentence_masses(grammar, words)
    if masses is None:
        return None
    steps = [*masses[0], masses[1]]
    return [
        math.nan if not before else math.log2(before / after) if after else math.inf
        for before, after in zip(steps, steps[1:], strict=False)  # noqa: RUF007
    ]


class Derivation(NamedTuple):
    words: tuple
    probability: Fraction
    #: In the order of a leftmost derivation.
    rules: tuple


def derivations(grammar):
    """Return every derivation of a grammar without recursion."""
    probabilities = rule_probabilities(grammar)

    def expand(symbol):
        if isinstance(symbol, Word):
            return [Derivation((symbol.text,), Fraction(1), ())]
        return [
            Derivation(
                sum((part.words for part in parts), ()),
                probability * math.prod(part.probability for part in parts),
                sum((part.rules for part in parts), (rule,)),
            )
            for rule, probability in probabilities.items()
            if rule.head == symbol
            for parts in product(*map(expand, rule.body))
        ]

    return expand(grammar.start)


def entropy(weights):
    """Return the entropy, in bits, of the distribution in proportion to *weights*."""
    whole = sum(weights)
    return -sum(weight / whole * math.log2(weight / whole) for weight in weights if weight)
