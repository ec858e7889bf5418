"""Exact surprisal beside genlm-grammar: one core, the same sentences, parsing alone."""

import gc
import math
import time
from collections import Counter

from genlm.grammar import CFG, Float
from genlm.grammar.parse.earley import Earley

from pgdsl.grammar.rules import Word
from tests.benchmarks.figures import Figure, best_time
from tests.benchmarks.reference import NAMES, load_reference, word_count

PEER_SENTENCES = 10
TARGETS = {"dutch": 3000, "english": 3000, "english-parent": 2000}


def pooled_rules(grammar, used_words):
    """Return the weight of each (head, body), with the words that are not used pooled into one.

    A word is a string, and a category a tuple of its name.
    """
    rules = [(rule.head, rule.body, rule.weight) for rule in grammar.rules]
    for words in grammar.word_lists:
        pairs = zip(words.words, words.weights, strict=True)
        rules += [(words.head, (Word(word),), weight) for word, weight in pairs]

    def symbol(part):
        if isinstance(part, Word):
            return part.text if part.text in used_words else "<other>"
        return (part,)

    pooled = Counter()
    for head, body, weight in rules:
        pooled[(head,), tuple(map(symbol, body))] += weight
    return pooled


def prefix_parser(grammar, sentences):
    """Return the peer's parser of the prefix grammar, which its own method is too slow to build."""

    def cut(symbol):
        """The symbol's trees that hold the prefix's last word."""
        return symbol if isinstance(symbol, str) else ("cut short", symbol)

    def binary(body):
        """The body as two symbols at most. Rules that begin alike share the first."""
        if len(body) <= 2:
            return body
        beginning = ("beginning", *body[:-1])
        rules[beginning, binary(body[:-1])] = 1.0
        return beginning, body[-1]

    words = {word for sentence in sentences for word in sentence}
    rules = Counter()
    for (head, body), weight in pooled_rules(grammar, words).items():
        rules[head, binary(body)] += weight
        for last, symbol in enumerate(body):
            rules[cut(head), binary((*body[:last], cut(symbol)))] += weight
    prefixes = CFG(Float, cut((grammar.start,)), words | {"<other>"})
    for (head, body), weight in rules.items():
        prefixes.add(weight, head, *body)
    return Earley(prefixes)


def run_peer(parser, sentences, collecting):
    """Return the seconds taken, and the surprisal of each word."""
    surprisals, seconds = [], 0
    if not collecting:
        gc.disable()
    for sentence in sentences:
        start = time.process_time()
        weights = [1, *(parser(sentence[: read + 1]) for read in range(len(sentence)))]
        seconds += time.process_time() - start
        surprisals += [math.log2(weights[at] / weights[at + 1]) for at in range(len(sentence))]
        parser.clear_cache()
    gc.enable()
    return seconds, surprisals


def compare(name):
    model, sentences = load_reference(name)
    few = sentences[:PEER_SENTENCES]
    peer = prefix_parser(model.grammar, few)
    peer_seconds, peer_values = run_peer(peer, few, collecting=True)
    # Python's garbage collector slows the peer down, and a user could switch it off.
    tuned_seconds, _ = run_peer(peer, few, collecting=False)
    values = [bits for scores in model.engine.score(few) for bits in scores.surprisal[:-1]]
    gap = max(abs(own - theirs) for own, theirs in zip(values, peer_values, strict=True))

    def after_other_sentences():
        """Repeating so few sentences on their own would flatter the caches."""
        model.engine.score(sentences[-100:])
        return best_time(lambda: model.engine.score(few), 1)

    seconds = min(after_other_sentences() for _ in range(5))
    all_seconds = best_time(lambda: model.engine.score(sentences))
    yield Figure(
        f"{name}: pgdsl, all 500 sentences", word_count(sentences) / all_seconds, "words/s"
    )
    yield Figure(f"{name}: genlm-grammar", word_count(few) / peer_seconds, "words/s")
    yield Figure(f"{name}: largest difference in values", gap, "bits", at_most=1e-6)
    for label, theirs in (("", peer_seconds), (", its collector off", tuned_seconds)):
        ratio = theirs / seconds
        yield Figure(f"{name}: against genlm-grammar{label}", ratio, "times", TARGETS[name])


def measure():
    for name in NAMES:
        yield from compare(name)
