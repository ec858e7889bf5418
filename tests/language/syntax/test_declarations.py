"""Frames and mobiles read back as they are printed, and any other text gets a diagnostic."""

import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgdsl import GrammarError, InputError, Mobile, Model, print_grammar
from pgdsl.grammar.features import Restriction
from pgdsl.grammar.mobiles import MobileNode
from pgdsl.language.format.declaration_printer import print_mobile
from pgdsl.language.loading import load_grammar, read_grammar
from pgdsl.language.syntax.mobiles import LARGEST_MOBILE, read_mobile

EVERYTHING = r"""
feature number = sg | pl, default sg
feature mark = plain | +WH, default plain
feature level = main | embedded
root [main]
template clause: S { HD anchor v; SUBJ NP; MOD* NP [plain]; PRT before +; agree SUBJ, HD: number }
frame simple: clause { CMPR? 'if' when embedded }
frame governor: clause [main] { CMP S [embedded]; SUBJ [not pl] when has CMP }
frame noun: NP { HD anchor n; agree NP, HD: number; inflect forms }
extend simple { inflect forms }
spelling with-s { '(.)y$' -> '\1ies'; '$' -> 's' }
paradigm forms(lemma, plural = with-s(lemma)) {
  lemma [sg]; plural + '' [pl]; assume [plain] for 'o'
}
word up+fly, hoot: simple
word say: governor { 'says' [sg] }
word owl, ox (oxen): noun
topology S = F1 | M1 M2 | B1
linearizer S {
  F1 -> M1 when main place (own SUBJ xor +WH)!
  F1 -> M1a when embedded place own CMPR
  M1 -> M2 place MOD* until SUBJ
  M1a -> M2 place downward(SUBJ/NP < MOD*)
  M2 -> B1 place own PRT < own HD!
  B1 -> end place CMP
  send last: CMP[embedded] to B1 sharing F1 | F1..M1
  join PRT HD
  spell 'ox' as 'ax' before [sg]
}
arrival { SUBJ[sg] before MOD [0.7] }
weights { frame simple [3]; branch MOD in clause [0.2]; send last/M1 [2]; word owl [2] }
limit 2 verbs, 1 modifier
mobile m = say(SUBJ: ox, MOD: owl, CMP: upfly(SUBJ: owl[pl], MOD: ox))
"""
PIECE = re.compile(r"[\w-]+|'[^']*'|\s+|.")
MOBILE = "say[main](SUBJ: 'ox', # why\n CMP: up+fly(SUBJ: owl[pl | sg], MOD: ox()),)"


@st.composite
def damaged(draw, text):
    """Draw *text* with a few of its pieces removed, or replaced by others or by anything."""
    pieces = PIECE.findall(text)
    replacements = st.just("") | st.sampled_from(sorted(set(pieces))) | st.text(max_size=3)
    random = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        pieces[random.randrange(len(pieces))] = draw(replacements)
    return "".join(pieces)


@pytest.fixture(scope="module")
def everything():
    return Model.from_text(EVERYTHING)


def test_the_undamaged_texts_are_sound(everything):
    assert everything.orders(MOBILE).all()
    assert everything.orders("m").slots().rows


@given(damaged(EVERYTHING))
def test_a_damaged_grammar_runs_or_gets_a_message(text):
    with suppress(GrammarError, InputError):
        orders = Model.from_text(text).orders("m")
        assert sum(each.probability for each in orders.all()) == pytest.approx(1)
        assert orders.trace()


@given(damaged(MOBILE) | st.text(" ,:()[]#'\\+|aA\n"))
def test_a_damaged_mobile_runs_or_gets_a_message(everything, text):
    with suppress(GrammarError, InputError):
        assert read_mobile(print_mobile(read_mobile(text))) == read_mobile(text)
        assert everything.generate(text)


@pytest.mark.parametrize("name", ["german-core", "dutch-core", "english-core", None])
def test_a_printed_grammar_reads_back(name):
    grammar = (load_grammar(name) if name else read_grammar(EVERYTHING)).grammar

    assert read_grammar(print_grammar(grammar)).grammar.performance == grammar.performance


@given(st.lists(st.text(st.characters(max_codepoint=0x2FF), min_size=1), min_size=1, max_size=5))
def test_any_lemma_can_be_printed_in_a_mobile(lemmas):
    features = (Restriction(("sg", "pl"), "number", negated=True),)
    branches = (MobileNode(n // 2, "MOD", lemma, features) for n, lemma in enumerate(lemmas[1:3]))
    mobile = Mobile((MobileNode(-1, "", lemmas[0]), *branches))

    assert read_mobile(print_mobile(mobile)) == mobile


@pytest.mark.parametrize(
    ("text", "title", "column"),
    [
        ("", "a lemma is missing here", 0),
        ("go(SUBJ: )", "a lemma is missing here", 9),
        ("go(SUBJ: he,, MOD: now)", "a lemma is missing here", 12),
        ("go(he)", "he has no function", 3),
        ("HD: go", "the root of a mobile has no function", 0),
        ("go(SUBJ: he", "the ( after go is never closed", 11),
        ("go(SUBJ: he))", "this ) closes nothing", 12),
        ("go(SUBJ: he MOD: now)", "I did not expect MOD here", 12),
        ("go(SUBJ: he)[past]", "I did not expect [ here", 12),
        ("go, come", "I did not expect , here", 2),
        ("go[past present]", "[past present] is not a list of features", 2),
    ],
)
def test_a_faulty_mobile_is_pointed_at(text, title, column):
    with pytest.raises(GrammarError) as raised:
        read_mobile(text)

    [found] = raised.value.diagnostics
    assert (found.title, found.labels[0].span.start) == (title, column)


def test_a_mobile_may_be_as_deep_as_it_may_be_large():
    def chain(words):
        return "go(CMP: " * (words - 1) + "go" + ")" * (words - 1)

    assert print_mobile(read_mobile(chain(LARGEST_MOBILE))) == chain(LARGEST_MOBILE)
    with pytest.raises(GrammarError, match="at most 10,000 words"):
        read_mobile(chain(100 * LARGEST_MOBILE))


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("linearizer NP {{ place {}HD{} }}", "downward("),
        ("linearizer NP {{ place {}HD{} }}", "(HD[pl] or "),
        ("paradigm deep(lemma) {{ {}lemma{} }}\nword elk: noun, deep", "with-s("),
    ],
)
def test_brackets_nest_as_deep_as_is_stated(text, opening):
    def nested(depth):
        return Model.from_text(EVERYTHING + text.format(opening * depth, ")" * depth))

    assert nested(98).generate("owl") == "owl"
    assert print_grammar(nested(98).grammar)
    with pytest.raises(GrammarError, match="nested more than 100 deep"):
        nested(101)


def test_paradigms_that_multiply_their_work_are_cut_short():
    def tower(bottom, row):
        levels = (f"paradigm p{n + 1}(x) {{ {row.format(n)} }}\n" for n in range(15))
        words = f"paradigm p0(x) {{ {bottom} }}\nparadigm top(x) {{ p15(x); x }}\nword z: noun, top"
        return Model.from_text(EVERYTHING + "".join(levels) + words)

    assert tower("assume [sg]", "p{0}(x); p{0}(x); p{0}(x)").generate("z") == "z"
    with pytest.raises(InputError, match="over 1,000 characters"):
        tower("x", "p{0}(x + x)").generate("z")
    with pytest.raises(GrammarError, match="over 10,000 forms"):
        tower("x", "p{0}(x); p{0}(x)").generate("z")
