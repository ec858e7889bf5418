"""Compiling large grammars, beside NLTK reading them."""

import gzip
import tempfile
from pathlib import Path

import nltk

import pgdsl
from tests.benchmarks.figures import Figure, best_time
from tests.benchmarks.processes import usage_of_pgdsl
from tests.benchmarks.reference import SHARED
from tests.strategies.large import WORDS, brouwer_size_rules, in_nltk_notation


def against_nltk(name, text, read, target=None):
    own = best_time(lambda: pgdsl.Model.from_text(text, "large.pcfg").compiled, 2)
    yield Figure(f"{name}: reading and compiling", own, "s")
    ratio = best_time(lambda: read(text), 2) / own
    yield Figure(f"{name}: against NLTK reading alone", ratio, "times", at_least=target)


def measure():
    name, text = f"650 rules and {WORDS:,} words", in_nltk_notation(brouwer_size_rules())
    yield from against_nltk(name, text, nltk.PCFG.fromstring, 1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "large.pcfg").write_text(text)
        Path(folder, "words.txt").write_text("w1 w2 w3 w4 w5\n")
        usage_of_pgdsl("compile", "large.pcfg", "-o", "large.pgc", folder=folder)
        used = usage_of_pgdsl("run", "large.pgc", "words.txt", repeats=4, folder=folder)
    yield Figure(f"{name}: one sentence, warm", used.seconds, "s", at_most=1)
    yield Figure(f"{name}: one sentence, memory", used.megabytes, "MB", at_most=400)

    packed = SHARED / "data/grammars/commandtalk/commandtalk.cfg.gz"
    if packed.exists():
        text = gzip.decompress(packed.read_bytes()).decode("latin-1")
        yield from against_nltk("CommandTalk", text, nltk.CFG.fromstring)
