"""The large grammars of frames: what they parse, and how fast they compile, start and parse."""

import math
import re
from itertools import chain

import pgdsl
from pgdsl.treebanks.formats.detection import find_treebank_files
from pgdsl.treebanks.formats.penn import read_trees
from pgdsl.treebanks.sources import unbroken
from pgdsl.treebanks.transforms.conventions import Conventions
from tests.benchmarks.broad import ud_sentences
from tests.benchmarks.figures import Figure
from tests.benchmarks.frames import LANGUAGES, compile_cold, words_per_second
from tests.benchmarks.processes import usage_of_pgdsl
from tests.benchmarks.structure import GUM
from tests.grammars.test_constructions import bits, cases

MOBILES = {"german": "lachen(SUBJ: ich)", "dutch": "lachen(SUBJ: ik)", "english": "laugh(SUBJ: I)"}
MOST_WORDS = 10


def held_out_text(language):
    """Return sentences from corpora that had no part in the grammars."""
    if language != "en":
        return chain.from_iterable(ud_sentences(language).values())
    documents = (document for document, _ in find_treebank_files([GUM]))
    trees = (tree for each in documents for tree in unbroken(read_trees(each, Conventions())))
    return (re.sub(r" (n['’]t|['’](s|m|re|ve|ll|d))\b", r"\1", " ".join(t.words())) for t in trees)


def coverage(model, language):
    """A heading is no sentence, so a stop is asked for."""
    texts = (text for text in held_out_text(language) if text.rstrip("\"'“”’ ").endswith((*".?!",)))
    short = [t for t in texts if sum(bool(re.search(r"\w", w)) for w in t.split()) <= MOST_WORDS]
    known = [t for t in short if model.compiled.vocabulary.keys() >= set(model.engine.tokens(t))]
    parsed = sum(map(math.isfinite, bits(model, known)))
    yield Figure(f"parsed of {len(short):,} short sentences", 100 * parsed / len(short), "%", 50)
    yield Figure(
        f"parsed of the {len(known):,} with no unknown word", 100 * parsed / len(known), "%"
    )


def measure_grammar(name, language, peer_speed):
    seconds, megabytes = compile_cold(f"{name}-large")
    yield Figure("compiling from cold", seconds, "s", at_most=30)
    yield Figure("memory to compile", megabytes, "MB", at_most=2000)
    start = usage_of_pgdsl("generate", f"{name}-large", MOBILES[name], repeats=5).seconds
    yield Figure("generate, once cached", start, "s", at_most=0.5)

    model, sentences = pgdsl.load(f"{name}-large"), sentences_of(language)
    pairs = zip(bits(model, sentences[::2]), bits(model, sentences[1::2]), strict=True)
    margins = [bad - good for good, bad in pairs if good < math.inf]
    yield Figure("ok cases parsed", 200 * len(margins) / len(sentences), "%", at_least=90)
    yield Figure("least margin over a bad partner", min(margins), "bits", at_least=3)
    ratio = speed_on_cases(model, language) / peer_speed
    yield Figure("parsing the cases, against english-treebank", ratio, "times", at_least=1)
    if GUM.exists():
        yield from coverage(model, language)


def sentences_of(language):
    """Return each ok sentence of the cases, followed by its bad partner."""
    return [row["sentence"] for row in cases("constructions.tsv", language)]


def speed_on_cases(model, language):
    sentences = sentences_of(language)[::2]
    parsed = (
        s for s, cost in zip(sentences, bits(model, sentences), strict=True) if cost < math.inf
    )
    return words_per_second(model, [model.engine.tokens(each.rstrip(".?")) for each in parsed])


def measure():
    peer_speed = speed_on_cases(pgdsl.load("english-treebank"), "en")
    yield Figure("english-treebank: parsing the cases", peer_speed, "words/s")
    for name, language in LANGUAGES.items():
        for figure in measure_grammar(name, language, peer_speed):
            yield figure._replace(name=f"{name}-large: {figure.name}")
        seconds, megabytes = compile_cold(name)
        yield Figure(f"{name}: compiling from cold", seconds, "s")
        yield Figure(f"{name}: memory to compile", megabytes, "MB")
