"""The three core grammars of frames: compiling from cold, with more words, and parsing."""

import csv
import itertools
import sys
import tempfile
import time
from pathlib import Path

import pgdsl
from pgdsl.language.modules.locating import GRAMMARS
from tests.benchmarks.figures import Figure, best_time
from tests.benchmarks.processes import ENVIRONMENT, usage_of_pgdsl
from tests.benchmarks.reference import load_reference, word_count

LANGUAGES = {"german": "de", "dutch": "nl", "english": "en"}
ADDED_WORDS = 10_000
#: How the added words end, and the rest of their lines.
KINDS = {
    "german": ["en: transitive", "en: ditransitive", "ung: noun [fem]", "er: noun [masc]"],
    "dutch": ["en: transitive", "en: ditransitive", "ing: noun [common]", "je: noun [neuter]"],
    "english": [": transitive", ": ditransitive", "er: noun [human]", "ing: noun [thing]"],
}
GROWN = {
    "german-core with control, lassen and 4 modifiers": """use german-core
frame accusative-control: lexical { DOBJ NP [acc]; CMP S [to-infinitive] }
frame dative-control: lexical { IOBJ NP [dat]; CMP S [to-infinitive] }
frame letting: clause [not participle] { DOBJ NP [acc]; CMP S [infinitive] }
word bitten (bittet, bat, gebeten): accusative-control
word erlauben: dative-control
word lassen (lässt, ließ, gelassen): letting
limit 3 verbs, 4 modifiers
""",
    "dutch-core with 4 verbs": "use dutch-core\nlimit 4 verbs\n",
}
EMBEDDINGS = {
    "german": ("ich glaube dass", "der Vater denkt dass"),
    "dutch": ("ik denk dat", "de vader denkt dat"),
    "english": ("he", "thinks today that he"),
}


def compile_cold(grammar):
    """Return the processor seconds and the peak megabytes of ``pgdsl compile`` with no cache."""
    with tempfile.TemporaryDirectory() as cache:
        environment = ENVIRONMENT | {"PGDSL_CACHE": cache}
        used = usage_of_pgdsl("compile", grammar, environment=environment)
    return used.processor_seconds, used.megabytes


def with_more_words(name):
    stems = map("".join, itertools.product("bdfgklmpjs", "aeiou", "lmn", "bdfgk", "aeiou", "kpx"))
    endings = itertools.cycle([*KINDS[name], "ig: adjective"])
    lines = (f"word {stem}{ending}" for stem, ending in zip(stems, endings, strict=False))
    return "\n".join([f"use {name}-core", *itertools.islice(lines, ADDED_WORDS)])


def case_sentences(language):
    with (GRAMMARS / "data" / "word-order.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["language"] == language]
    return [row["sentence"].split() for row in rows if row["judgement"] == "ok"]


def lengthened(name, sentences):
    """Return the sentences that can be embedded, about as long as those of english-parent."""
    start, link = (text.split() for text in EMBEDDINGS[name])
    cut = len(start)
    return [start + link * 4 + each[cut:] for each in sentences if each[:cut] == start]


def words_per_second(model, sentences):
    """An empty sentence comes after each, so that those that begin alike share no work."""
    score = model.engine.score
    score(sentences)
    seconds = best_time(lambda: [(score([each]), read_nothing(model)) for each in sentences])
    return word_count(sentences) / seconds


def read_nothing(model):
    model.engine.reader.read([model.engine.lexicon.look_up([]).numbers])


def measure_compiling(name):
    seconds, megabytes = compile_cold(f"{name}-core")
    yield Figure(f"{name}-core: compiling from cold", seconds, "s", at_most=10)
    yield Figure(f"{name}-core: memory to compile", megabytes, "MB", at_most=1000)
    with tempfile.TemporaryDirectory() as folder:
        larger = Path(folder) / "larger.pg"
        larger.write_text(with_more_words(name), "utf-8")
        ratio = compile_cold(larger)[0] / seconds
    yield Figure(
        f"{name}-core: compiling with {ADDED_WORDS:,} more words", ratio, "times", at_most=2
    )


def compile_text(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "grown.pg"
        path.write_text(text, "utf-8")
        return compile_cold(path)


def with_each_verb_frame_twice(text):
    frames = pgdsl.Model.from_text(text).analyser.compiled.frames.values()
    verbs = [frame.name for frame in frames if frame.category == "S" and frame.paradigm]
    return text + "".join(f"frame {v}-2: {v}\nword blorken: {v}-2\n" for v in verbs)


def measure_growing():
    for title, text in GROWN.items():
        seconds, megabytes = compile_text(text)
        yield Figure(f"{title}: compiling from cold", seconds, "s", at_most=10)
        yield Figure(f"{title}: memory to compile", megabytes, "MB", at_most=1000)
        ratio = compile_text(with_each_verb_frame_twice(text))[0] / seconds
        yield Figure(f"{title}: compiling twice the verb frames", ratio, "times", at_most=3)
    dutch = pgdsl.Model.from_text("use dutch-core\nlimit 5 verbs, 0 modifiers")
    dutch.best_mobile("Jan zwemt")
    start = time.process_time()
    dutch.best_mobile("ik denk dat Jan Piet Marie hem mij ziet helpen zien helpen zwemmen")
    yield Figure(
        "dutch-core: the best mobile of five verbs", time.process_time() - start, "s", at_most=1
    )


def measure():
    yield from measure_growing()
    for name in LANGUAGES:
        yield from measure_compiling(name)
    peer_speed = words_per_second(*load_reference("english-parent"))
    yield Figure("english-parent: parsing", peer_speed, "words/s")
    for name, language in LANGUAGES.items():
        model, cases = pgdsl.load(f"{name}-core"), case_sentences(language)
        for kind, sentences in (("the cases", cases), ("long sentences", lengthened(name, cases))):
            if any(each.failure for each in model.engine.score(sentences)):
                sys.exit(f"{name} rejects one of {kind}")
            ratio = words_per_second(model, sentences * 5) / peer_speed
            yield Figure(
                f"{name}-core: parsing {kind}, against english-parent", ratio, "times", at_least=1
            )
