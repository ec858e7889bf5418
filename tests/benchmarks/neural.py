"""GPT-2 small through pgdsl, beside a plain loop over batches that leaves out the correction."""

import pgdsl
from tests.benchmarks.broad import gpt2_seconds, running_text
from tests.benchmarks.figures import Figure, best_time

SENTENCES = 60
ENDINGS = ("was late.", "were late.", "left at noon.", "had left at noon.")


def measure(repeats=2):
    stories = running_text("en", SENTENCES)
    starts = [" ".join(text.split()[:8]) for text in stories]
    items = [f"{start} {ending}" for start in starts[: SENTENCES // 2] for ending in ENDINGS]
    model = pgdsl.load("hf:openai-community/gpt2")
    model.surprisal("Owls hoot.")
    for name, sentences in ("running text", stories), ("four conditions an item", items):
        seconds = best_time(lambda s=sentences: model.surprisal(s, split=False, jobs=1), repeats)
        words = sum(len(sentence.split()) for sentence in sentences)
        yield Figure(name, words / seconds, "words/s")
        ratio = gpt2_seconds(sentences, repeats) / seconds
        yield Figure(f"{name}: over the plain loop", ratio, "times", at_least=1)
