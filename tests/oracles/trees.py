"""Trees by brute force: every leftmost derivation is tried in turn."""

import heapq
import math
from functools import cache
from itertools import count

from pgdsl.grammar.rules import Word
from pgdsl.grammar.trees import Awaited, Tree
from tests.oracles.prefix import rule_probabilities


def likeliest_derivations(weights, start, words, how_many, *, prefix=False, patience=400):
    """Return the likeliest (probability, rules) pairs, and all that tie with the last; or None.

    A derivation of a *prefix* stops at its last word. None means that *patience* ran out.
    """
    arrival = count()
    queue, found = [(-1, next(arrival), (), (start,), 0)], []
    expansions = {rule.head: [] for rule in weights}
    for rule, weight in weights.items():
        expansions[rule.head].append((rule, weight))
    for _ in range(patience):
        if not queue or (len(found) >= how_many and -queue[0][0] < found[-1][0]):
            return found
        loss, _, rules, pending, read = heapq.heappop(queue)
        while pending and read < len(words) and pending[0] == Word(words[read]):
            pending, read = pending[1:], read + 1
        if read == len(words) and (prefix or not pending):
            found.append((-loss, rules))
        elif pending and (prefix or sum(isinstance(s, Word) for s in pending) <= len(words) - read):
            for rule, weight in expansions.get(pending[0], ()):
                state = ((*rules, rule), rule.body + pending[1:], read)
                heapq.heappush(queue, (loss * weight, next(arrival), *state))
    return None


def conditioned_probabilities(grammar):
    """Return the rules that can end, weighted given that they do; None if that is slow to say."""
    shares = {rule: float(share) for rule, share in rule_probabilities(grammar).items()}
    masses = {rule.head: 0.0 for rule in shares}
    for _ in range(300):
        before, masses = masses, dict.fromkeys(masses, 0.0)
        for rule, share in shares.items():
            below = (before[symbol] for symbol in rule.body if not isinstance(symbol, Word))
            masses[rule.head] += share * math.prod(below)
        if masses == before:
            break
    else:
        return None
    weights = {
        rule: weight * math.prod(masses.get(symbol, 1) for symbol in rule.body)
        for rule, weight in shares.items()
    }
    return {rule: weight / masses[rule.head] for rule, weight in weights.items() if weight}


def tree_of(rules, word_count):
    """Return the tree of a leftmost derivation; what follows *word_count* words is awaited."""
    rules, words_left = list(rules), word_count

    def expand(symbol):
        nonlocal words_left
        if isinstance(symbol, Word):
            words_left -= 1
            return symbol.text if words_left >= 0 else Awaited(f"'{symbol.text}'")
        return Tree(symbol, tuple(map(expand, rules.pop(0).body))) if rules else Awaited(symbol)

    return expand(rules[0].head)


def count_trees(grammar, words):
    """Return the number of trees: infinite if allowing twice the height gives more of them."""
    # Without a cycle, no tree is higher than this.
    height = (len(words) + 1) * len({rule.head for rule in grammar.rules})
    plenty = 10**30

    @cache
    def ways(symbols, start, end, height):
        if not symbols:
            return int(start == end)
        first, *rest = symbols
        if rest:
            total = sum(
                ways((first,), start, split, height) * ways(tuple(rest), split, end, height)
                for split in range(start, end + 1)
            )
        elif isinstance(first, Word):
            total = int(list(words[start:end]) == [first.text])
        else:
            bodies = [rule.body for rule in grammar.rules if rule.head == first and height]
            total = sum(ways(body, start, end, height - 1) for body in bodies)
        return min(total, plenty)

    low, high = (ways((grammar.start,), 0, len(words), limit) for limit in (height, 2 * height))
    return low if low == high < plenty else math.inf
