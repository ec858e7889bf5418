"""Refined grammars: bits a word beside a trigram's, F1 beside the plain grammar's, and speed."""

import math
import tempfile
import time
from pathlib import Path

import pgdsl
from tests.benchmarks.figures import Figure, best_time
from tests.benchmarks.reference import SHARED, load_reference, word_count
from tests.benchmarks.trigram import Trigram

DATA = SHARED / "data"
ENGLISH = [DATA / "gum/gum_open.tar.gz", DATA / "masc/masc_penn.tar.gz"]
HELD_OUT = {
    "GUM dev": ("english", "gum/gum_open.tar.gz", ["gum_open.tar.gz/dev"]),
    "GUM fiction": ("english", "gum/gum_noncommercial.tar.gz", ["train/GUM_fiction_[a-l]*"]),
    "Dutch newspaper": ("dutch", "alpino/cdb.tar.gz", ["*0.xml"]),
}
AS_WRITTEN = pgdsl.Conventions(tokenisation="spaces", letter_case="lower")


def measure():
    if DATA.is_dir():
        yield from measure_speed()
        yield from measure_held_out()
        yield from measure_stories()


def measure_speed():
    reference, sentences = load_reference("english")
    usual = words_a_second(reference, sentences)
    for language in ("english", "dutch"):
        _, sentences = load_reference(language)
        lowered = [[word.lower() for word in sentence] for sentence in sentences[:200]]
        speed = words_a_second(pgdsl.load(f"{language}-treebank"), lowered)
        name = f"{language}-treebank"
        yield Figure(f"{name}: speed", speed, "words/s")
        yield Figure(f"{name}: speed over the reference english", speed / usual, "times", 0.1)


def words_a_second(model, sentences):
    model.engine.score(sentences[:1])
    return word_count(sentences) / best_time(lambda: model.engine.score(sentences), repeats=2)


def measure_held_out():
    for name, (language, archive, patterns) in HELD_OUT.items():
        plain, refined = (
            pgdsl.load(f"{language}-treebank{kind}").evaluate(DATA / archive, only=patterns)[0]
            for kind in ("-plain", "")
        )
        wanted = 80 if language == "english" else plain["f1"] + 10
        for kind, row, least_f1 in (("plain", plain, None), ("refined", refined, wanted)):
            yield Figure(f"{name}, {kind}: finite sentences", row["coverage"], "%", at_least=99.9)
            yield Figure(f"{name}, {kind}: unknown tokens", row["unknown"], "%")
            yield Figure(f"{name}, {kind}: surprisal of a token", row["bits_per_token"], "bits")
            yield Figure(f"{name}, {kind}: labelled F1", row["f1"], "%", at_least=least_f1)


def measure_stories():
    """Natural Stories in the treebank's tokens. A word seen at most once costs its class only."""
    sentences, words = read_stories()

    def bits(induction):
        scores = pgdsl.Model.from_grammar(induction.grammar).engine.score(sentences)
        return math.fsum(sum(score.surprisal[:-1]) for score in scores) / words

    treebank = pgdsl.Treebank(ENGLISH, AS_WRITTEN)
    options = {"unknown": "class-only", "fragments": 0.001}
    plain = pgdsl.induce(treebank, **options)
    yield Figure("Natural Stories, plain grammar", bits(plain), "bits a word")
    trigram = trigram_bits(pgdsl.Model.from_grammar(plain.grammar), treebank, sentences) / words
    yield Figure("Natural Stories, Kneser-Ney trigram", trigram, "bits a word")
    with tempfile.TemporaryDirectory() as folder:
        options["checkpoint"] = Path(folder) / "checkpoint"
        start = time.process_time()
        single = pgdsl.refine(treebank, **options)
        minutes = (time.process_time() - start) / 60
        yield Figure("--refine 5 on GUM and MASC", minutes, "CPU minutes", at_most=15)
        yield Figure("Natural Stories, --refine 5", bits(single), "bits a word", at_most=trigram)
        mixed = bits(pgdsl.refine(treebank, mixture=4, prune=0.02, **options))
        name = "Natural Stories, --refine 5 --mixture 4 --prune 0.02"
        yield Figure(name, mixed, "bits a word", at_most=min(8.9, trigram))


def read_stories():
    """Return the sentences, and the number of displayed words. A leaf is ``word/story.zone.n``."""
    path = DATA / "naturalstories/all-parses-aligned.txt.penn"
    leaves = [
        [leaf.rpartition("/") for leaf in sample.tree.words()]
        for sample in pgdsl.Treebank(path, AS_WRITTEN)
    ]
    zones = {tuple(place.split(".")[:2]) for sentence in leaves for _, _, place in sentence}
    return [[word for word, _, _ in sentence] for sentence in leaves], len(zones)


def trigram_bits(model, treebank, sentences):
    """Return the bits of *sentences* over just the words and classes that *model* has."""

    def terminals(tokens):
        return model.engine.lexicon.look_up(tokens).numbers[:-1]

    every_terminal = range(len(model.compiled.rules.entry_starts) - 1)
    trigram = Trigram([terminals(sample.tree.words()) for sample in treebank], every_terminal)
    total = math.fsum(trigram.probability((0, 0, token)) for token in trigram.vocabulary)
    assert math.isclose(total, 1)
    return math.fsum(trigram.bits(terminals(tokens)) for tokens in sentences)
