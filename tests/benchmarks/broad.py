"""The broad grammars: minimal pairs, bits a word, SyntaxGym, and speed beside GPT-2 small.

Each part takes a grammar's name or path and yields figures, so that it can be called alone::

    print(*minimal_pairs("mine.pg", "de"), sep="\\n")
"""

import csv
import gzip
import math
import tempfile
from collections import defaultdict
from functools import cache
from itertools import chain
from pathlib import Path
from statistics import fmean

import pgdsl
from pgdsl.io.files import read_text
from tests.benchmarks import studies
from tests.benchmarks.figures import Figure, best_time
from tests.benchmarks.processes import ENVIRONMENT, usage_of_pgdsl

GRAMMARS = {"en": "english-treebank", "de": "german-treebank", "nl": "dutch-treebank"}
LEAST_ACCURACY = {"en": 92, "de": 95, "nl": 92}
BUNDLED = Path(__file__).resolve().parents[2] / "grammars"
STORIES = studies.STORIES / "all_stories.tok"
#: Sums of the same costs in another order differ by rounding.
TIE_BITS = 1e-6
TIMED_SENTENCES = 150
GPT2_BATCH = 16


def read_pairs(language, path=None):
    lines = read_text(path or BUNDLED / f"data/minimal-pairs-{language}.tsv").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def credit(good_bits, bad_bits):
    """Return 1 if the good sentence is cheaper, and a half for a tie or two impossible ones."""
    if math.isclose(good_bits, bad_bits, rel_tol=0, abs_tol=TIE_BITS):
        return 0.5
    return float(good_bits < bad_bits)


def score_pairs(grammar, language, path=None, jobs=None):
    """Return the pairs, each with the bits of its whole sentences and the credit it earns."""
    pairs = read_pairs(language, path)
    sentences = [pair[side] for pair in pairs for side in ("good", "bad")]
    rows = pgdsl.load(grammar).surprisal(sentences, by="sentence", eos=True, split=False, jobs=jobs)
    bits = [row["surprisal"] for row in rows]
    bits = [math.inf if value is None or math.isnan(value) else value for value in bits]
    return [
        pair | {"good_bits": good, "bad_bits": bad, "credit": credit(good, bad)}
        for pair, good, bad in zip(pairs, bits[::2], bits[1::2], strict=True)
    ]


def minimal_pairs(grammar, language, path=None, jobs=None):
    """Accuracy by phenomenon and on all pairs, the bundled ones or those at *path*."""
    credits = defaultdict(list)
    for pair in score_pairs(grammar, language, path, jobs):
        credits[pair["phenomenon"]].append(pair["credit"])
    for phenomenon, values in credits.items():
        yield Figure(f"{phenomenon} ({len(values)})", 100 * fmean(values), "%")
    values = list(chain(*credits.values()))
    name = f"all minimal pairs ({len(values)})"
    yield Figure(name, 100 * fmean(values), "%", at_least=LEAST_ACCURACY.get(language))


def word_costs(name, rows, most_bits=None, most_unknown=None):
    bits = fmean(math.inf if row["surprisal"] is None else row["surprisal"] for row in rows)
    unknown = 100 * fmean(row["status"].startswith("unknown") for row in rows)
    yield Figure(f"{name}: surprisal", bits, "bits/word", at_most=most_bits)
    yield Figure(f"{name}: unknown words of {len(rows):,}", unknown, "%", at_most=most_unknown)


def natural_stories(grammar, jobs=None):
    rows = pgdsl.load(grammar).score_stimuli(STORIES, jobs=jobs)
    yield from word_costs("Natural Stories", rows, most_bits=9, most_unknown=1)


def ud_sentences(language):
    """Return the sentences of each of the language's UD files, as they are written."""
    prefix, sentences = "# text = ", {}
    for path in sorted((studies.DATA / "ud").glob(f"{language}_*.conllu.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts = [line.removeprefix(prefix).strip() for line in lines if line.startswith(prefix)]
        sentences[path.name.removesuffix(".conllu.gz")] = texts
    return sentences


def ud_text(grammar, language, jobs=None):
    model = pgdsl.load(grammar)
    for name, sentences in ud_sentences(language).items():
        yield from word_costs(name, model.surprisal(sentences, split=False, jobs=jobs))


def syntaxgym(grammar):
    for figure in studies.syntaxgym(grammar):
        yield figure._replace(at_least=70) if "mean over suites" in figure.name else figure


@cache
def story_sentences():
    return pgdsl.load("coordination").score_stimuli(STORIES, by="sentence", language="en")["text"]


def running_text(language, count):
    """Return *count* sentences, spread evenly over Natural Stories or the UD files."""
    in_files = chain.from_iterable(ud_sentences(language).values())
    sentences = story_sentences() if language == "en" else list(in_files)
    return sentences[:: max(1, len(sentences) // count)][:count]


def gpt2_seconds(sentences, repeats):
    """Time GPT-2 small from text to surprisals, on one thread, in batches of like length."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.set_num_threads(1)
    tokeniser = AutoTokenizer.from_pretrained("openai-community/gpt2")
    model = AutoModelForCausalLM.from_pretrained("openai-community/gpt2").eval()

    @torch.inference_mode()
    def score(texts):
        encoded = sorted(tokeniser([tokeniser.bos_token + t for t in texts]).input_ids, key=len)
        for start in range(0, len(encoded), GPT2_BATCH):
            batch = [torch.tensor(tokens) for tokens in encoded[start : start + GPT2_BATCH]]
            # Padding on the right needs no mask, since no token attends to a later one.
            tokens = torch.nn.utils.rnn.pad_sequence(batch, batch_first=True)
            logits = model(tokens[:, :-1], use_cache=False).logits
            logits.log_softmax(-1).gather(-1, tokens[:, 1:, None])

    score(sentences[:1])
    return best_time(lambda: score(sentences), repeats)


def speed(grammar, language, count=TIMED_SENTENCES, repeats=2):
    """Displayed words a processor second. GPT-2 cuts German and Dutch into many more tokens."""
    sentences, model = running_text(language, count), pgdsl.load(grammar)
    words = sum(len(sentence.split()) for sentence in sentences)
    model.surprisal(sentences[:1], split=False, jobs=1)
    seconds = best_time(lambda: model.surprisal(sentences, split=False, jobs=1), repeats)
    yield Figure("speed", words / seconds, "words/s")
    peer_seconds = gpt2_seconds(sentences, repeats)
    yield Figure("speed of GPT-2 small", words / peer_seconds, "words/s")
    yield Figure("speed over GPT-2 small", peer_seconds / seconds, "times", at_least=10)


def one_sentence(grammar, language, first=True):
    """The whole command: warm, and *first* with an empty cache, kernels included."""
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "sentence.txt")
        text.write_text(read_pairs(language)[0]["good"], encoding="utf-8")
        runs = {"warm run": (usage_of_pgdsl("run", grammar, text, repeats=3), 1.5, 1000)}
        if first:
            empty = {name: str(Path(folder, name)) for name in ("PGDSL_CACHE", "NUMBA_CACHE_DIR")}
            used = usage_of_pgdsl("run", grammar, text, environment=ENVIRONMENT | empty)
            runs["first run"] = used, 30, None
    for name, (used, most_seconds, most_megabytes) in runs.items():
        yield Figure(name, used.seconds, "s", at_most=most_seconds)
        yield Figure(f"{name}: processor time", used.processor_seconds, "s")
        yield Figure(f"{name}: memory", used.megabytes, "MB", at_most=most_megabytes)


def measure_grammar(grammar, language):
    yield from minimal_pairs(grammar, language)
    yield from one_sentence(grammar, language)
    if studies.DATA.is_dir():
        if language == "en":
            yield from chain(natural_stories(grammar), syntaxgym(grammar))
        else:
            yield from ud_text(grammar, language)
        yield from speed(grammar, language)


def measure():
    for language, grammar in GRAMMARS.items():
        for figure in measure_grammar(grammar, language):
            yield figure._replace(name=f"{grammar}: {figure.name}")
