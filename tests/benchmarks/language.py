"""Reading and writing large grammars, and the editor's check after a keystroke."""

import random
import string
from itertools import count

from pgdsl.cli.editor.inspection import inspect_text
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.rules import Rule, WordList
from pgdsl.language.format.formatter import format_text
from pgdsl.language.format.printer import print_grammar
from pgdsl.language.loading import read_grammar
from pgdsl.language.modules.locating import find_grammar
from tests.benchmarks.figures import Figure, best_time

WORDS = 208_133


def invented_words(rng, size):
    return [f"{''.join(rng.choices(string.ascii_lowercase, k=5))}{n:x}" for n in range(size)]


def probabilities(rng, size):
    weights = [rng.random() ** 4 for _ in range(size)]
    total = sum(weights)
    return tuple(float(f"{weight / total:.5g}") for weight in weights)


def refined_grammar(rng):
    """500,000 binary rules and 500,000 listed words, as latent refinement makes them."""
    phrases, tags = [f"C{n // 16}^{n % 16}" for n in range(1000)], [f"T{n}" for n in range(500)]
    symbols, words = phrases + tags, invented_words(rng, 40_000)
    rules = []
    for head in phrases:
        pairs = (divmod(n, len(symbols)) for n in rng.sample(range(len(symbols) ** 2), 500))
        bodies = [(symbols[left], symbols[right]) for left, right in pairs]
        rules += map(Rule, [head] * 500, bodies, probabilities(rng, 500))
    lists = [
        WordList(tag, tuple(rng.sample(words, 1000)), probabilities(rng, 1000)) for tag in tags
    ]
    return Grammar(phrases[0], tuple(rules), tuple(lists))


def measure():
    from nltk import PCFG

    rng = random.Random(0)
    words = invented_words(rng, WORDS)
    lines = "".join(f"N -> '{word}' [{1 / WORDS:.12f}]\n" for word in words)
    listed = print_grammar(Grammar("N", (), (WordList("N", tuple(words), (1 / WORDS,) * WORDS),)))
    peer = best_time(lambda: PCFG.fromstring(lines), 1)
    for name, text in [("NLTK's notation", lines), ("a word list", listed)]:
        ours = best_time(lambda text=text: read_grammar(text))
        yield Figure(f"reading {WORDS:,} words in {name}, against NLTK", peer / ours, "times", 2)

    refined = refined_grammar(rng)
    text = print_grammar(refined)
    size = "500,000 rules and 500,000 words"
    yield Figure(f"reading {size}", best_time(lambda: read_grammar(text), 2), "s", at_most=3)
    yield Figure(f"writing {size}", best_time(lambda: print_grammar(refined), 2), "s")

    german = find_grammar("german")
    source = german.read_text(encoding="utf-8")
    for name in "german-core", "german", "german-large":
        edits = (f"use {name}\nword Eule: noun [fem]  # {number}\n" for number in count())
        recheck = best_time(lambda edits=edits: inspect_text(next(edits), None, {}), 5)
        yield Figure(
            f"checking a file that uses {name} after a keystroke", recheck, "s", at_most=0.1
        )
    yield Figure("formatting german.pg", best_time(lambda: format_text(source)), "s")
    large = find_grammar("dutch-treebank-plain").read_text(encoding="utf-8")
    yield Figure("formatting dutch-treebank-plain.pg", best_time(lambda: format_text(large)), "s")
