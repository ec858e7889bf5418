"""Production beside pyrealb, and how it grows with free constituents and with depth."""

from itertools import cycle, islice, product
from random import Random

import pgdsl
from tests.benchmarks.figures import Figure, best_time

NOUNS = [
    "teacher",
    "child",
    "woman",
    "doctor",
    "student",
    "artist",
    "letter",
    "apple",
    "box",
    "city",
]
VERBS = ["offer", "hand", "send", "show", "promise", "sell"]
LEXICON = """
use english
word teacher, doctor, student, artist, letter, apple, box, city: noun
word child (children), woman (women): noun
word offer, hand, promise, show (showed, shown), send (sent), sell (sold): ditransitive
"""
TWELVE = [f"A{number}" for number in range(12)]


def _clauses(count):
    """Return ditransitive clauses that vary in their words, tense, numbers and articles."""
    random = Random(0)
    phrases = list(product(NOUNS, [("the", "sg"), ("a", "sg"), ("the", "pl")]))
    return [
        (random.choice(VERBS), random.choice(["present", "past"]), random.sample(phrases, 3))
        for _ in range(count)
    ]


def _mobile(verb, tense, phrases):
    s, i, o = (f"{noun}[{number}](DET: {article})" for noun, (article, number) in phrases)
    return f"{verb}[{tense}](SUBJ: {s}, IOBJ: {i}, DOBJ: {o})"


def _peer_clause(verb, tense, phrases):
    from pyrealb import NP, VP, D, N, S, V

    s, i, o = (NP(D(article), N(noun).n(number[0])) for noun, (article, number) in phrases)
    return S(s, VP(V(verb).t("p" if tense == "present" else "ps"), i, o))


def _fresh_mobiles():
    from pyrealb import loadEn

    loadEn()
    clauses = _clauses(5000)
    model = pgdsl.Model.from_text(LEXICON)
    for clause in clauses[:300]:
        assert model.generate(_mobile(*clause)) == _peer_clause(*clause).realize().lower().strip(
            ". "
        )

    def ours(some):
        """Every run starts with a grammar that has just been compiled."""
        fresh = pgdsl.Model.from_text(LEXICON)
        assert fresh.analyser
        return best_time(lambda: [fresh.generate(_mobile(*each)) for each in some], repeats=1)

    for count in (100, 1000, 5000):
        some = clauses[:count]
        peer = best_time(lambda some=some: [_peer_clause(*clause).realize() for clause in some])
        ratio = peer / min(ours(some) for _ in range(3))
        yield Figure(f"the first {count:,} ditransitives, beside pyrealb", ratio, "x", at_least=3)


def _samples(count=2000):
    from pyrealb import loadEn

    loadEn()
    model = pgdsl.Model.from_text(LEXICON + "word hand+over: ditransitive")
    orders = model.orders(
        "handover(SUBJ: teacher(DET: the), IOBJ: to(OBJ: child(DET: the)), DOBJ: letter(DET: a))"
    )
    assert orders.count().orders == 2
    # pyrealb has no orders to choose among, so it only realises one that is built already.
    built = _peer_clause("hand", "present", [(noun, ("the", "sg")) for noun in NOUNS[:3]])
    peer = best_time(lambda: [built.realize() for _ in range(count)])
    random = Random(0)
    singly = best_time(lambda: [orders.sample(seed=random) for _ in range(count)])
    together = best_time(lambda: orders.sample(100 * count, seed=random)) / 100
    yield Figure("samples of a built mobile, beside pyrealb", peer / together, "x", at_least=50)
    yield Figure("the same, one a call", peer / singly, "x", at_least=50)


def _twelve_constituents():
    random = Random(0)
    pairs = [(a, b) for a in TWELVE for b in TWELVE if a < b]
    arrivals = (f"{a} before {b} [{random.uniform(0.1, 0.9):.2f}]" for a, b in pairs)
    grammar = f"""
        frame verb: S {{ HD anchor v; {"; ".join(f"{each} NP" for each in TWELVE)} }}
        frame noun: NP {{ HD anchor n }}
        word go: verb
        word {", ".join(TWELVE).lower()}: noun
        linearizer S {{ place ({" or ".join(TWELVE)}) < HD }}
        arrival {{ {"; ".join(arrivals)} }}
    """
    mobile = f"go({', '.join(f'{each}: {each.lower()}' for each in TWELVE)})"

    def count_sample_and_rank():
        orders = pgdsl.Model.from_text(grammar).orders(mobile)
        assert orders.count() == (479_001_600, True)
        return orders.sample(1000, seed=0), orders.top(10)

    seconds = best_time(count_sample_and_rank, repeats=1)
    yield Figure("twelve free constituents: count, 1,000 samples, best 10", seconds, "s", at_most=1)


def _embedded(depth):
    subjects = islice(cycle(["ich", "du", "Maria", "wir"]), depth)
    above = "".join(f"glauben(SUBJ: {subject}, CMP: " for subject in subjects)
    return f"{above}kaufen(SUBJ: er, DOBJ: Wagen(DET: der)){')' * depth}"


def _depth():
    model = pgdsl.load("german")

    def seconds(depth, action):
        def run():
            model.analyser = type(model.analyser)(model.analyser.compiled)
            action(_embedded(depth))

        return best_time(run)

    for name, action in [
        ("best order", model.generate),
        ("word by word", lambda mobile: model.speak(mobile).arrive_all()),
    ]:
        shallow, deep = seconds(50, action), seconds(200, action)
        yield Figure(f"depth 200, {name}", deep, "s")
        yield Figure(
            f"depth 200 over depth 50 (4 is linear), {name}", deep / shallow, "x", at_most=5
        )


def measure():
    yield from _fresh_mobiles()
    yield from _samples()
    yield from _twelve_constituents()
    yield from _depth()
