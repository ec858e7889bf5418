"""Weights, mixed grammars, bounds and refusals, on grammars small enough to work out by hand."""

import math

import pytest

import pgdsl
from pgdsl.pcfg.from_frames import size
from tests.pcfg.from_frames.test_agreement import probabilities

SMALL = """
%start S
feature number = sg | pl
feature case = nom | acc
frame alone: S { HD anchor v; SUBJ NP [nom]; agree SUBJ, HD: number }
frame both: alone { DOBJ NP [acc] }
frame name: NP { HD anchor n; agree NP, HD: number, case }
linearizer S { place SUBJ < HD < DOBJ }
word run: alone { 'runs' [sg]; 'run' [pl] }
word see: both { 'sees' [sg]; 'see' [pl] }
word he: name [sg] { 'he' [nom]; 'him' [acc] }
"""
LITTLE_GERMAN = "use german-core\nlimit 1 verb, 0 modifiers\n"


def chances(text, *sentences):
    return probabilities(pgdsl.Model.from_text(text), sentences)


def test_a_feature_left_disjunctive_counts_once():
    he, it, him = chances(SMALL + "word it: name [sg]", "he runs", "it runs", "him runs")
    assert (it, him) == (pytest.approx(he), 0)


FREE_ORDER = (
    SMALL.replace("SUBJ < HD < DOBJ", "(SUBJ or DOBJ) < HD").replace("nom | acc", "nom | acc | dat")
    + """
    feature gender = masc | fem
    feature focus = given | new, default new
    extend name { agree NP, HD: gender, focus }
    word she: name [sg, fem] { 'she' [nom]; 'her' [acc] }
    word it: name [sg]
    """
)


@pytest.mark.parametrize("value", ["fem", "nom", "sg", "new"])
def test_an_order_statement_moves_weight_only_between_the_orders_of_a_mobile(value):
    sentences = ["he runs", "she runs", "it runs", "she him sees", "him she sees"]
    stated = FREE_ORDER + f"arrival {{ SUBJ[{value}] before DOBJ [0.9] }}"
    *others, first, second = chances(FREE_ORDER, *sentences)
    expected = [*others, 0.9 * (first + second), 0.1 * (first + second)]
    assert chances(stated, *sentences) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("value", "subject", "expected"),
    [
        ("nom", "it", 0.9),
        ("fem", "it", 0.5),
        ("fem", "it[fem]", 0.9),
        ("new", "it", 0.9),
        ("new", "it[given]", 0.5),
        ("given", "it[given]", 0.9),
    ],
)
def test_order_sees_what_the_branch_the_mobile_or_a_default_settles(value, subject, expected):
    model = pgdsl.Model.from_text(FREE_ORDER + f"arrival {{ SUBJ[{value}] before DOBJ [0.9] }}")
    orders = model.orders(f"see(SUBJ: {subject}, DOBJ: he)")
    assert orders.probability("it him sees") == pytest.approx(expected)


def test_an_order_statement_leaves_a_stated_feature_with_its_word():
    """A German clause has a number of its own, which is that of its relative pronoun."""
    model = pgdsl.Model.from_text("use german-core\narrival { [sg] before [pl] [0.6] }")
    assert model.generate("lachen[pl](SUBJ: sie)") == "sie lachen"
    with pytest.raises(pgdsl.UnificationError):
        model.generate("lachen[pl](SUBJ: er)")


def test_a_stated_feature_holds_for_the_word_even_if_a_when_tests_the_root():
    model = pgdsl.Model.from_text("use german-core\ntemplate unused: clause { DOBJ NP when past }")
    assert model.generate("lachen[past](SUBJ: er)") == "er lachte"


def test_a_mobile_can_state_a_feature_that_only_arcs_test():
    arcs = "S -> end when calm place SUBJ < HD < DOBJ; S -> end when urgent place HD < SUBJ < DOBJ"
    text = SMALL.replace("place SUBJ < HD < DOBJ", arcs) + "feature tone = calm | urgent"
    assert pgdsl.Model.from_text(text).generate("run[urgent](SUBJ: he)") == "runs he"


@pytest.mark.parametrize("part_of_speech", ["v", "NP"])
def test_order_sees_an_anchor_whatever_its_part_of_speech_is_called(part_of_speech):
    text = SMALL.replace("anchor v", f"anchor {part_of_speech}").replace(
        "SUBJ < HD < DOBJ", "HD[pl] < SUBJ < HD[sg] < DOBJ"
    )
    assert chances(text + "word they: name [pl, nom]", "he runs", "run they") == pytest.approx(
        [1 / 3, 1 / 3]
    )


def test_the_grammar_is_conditioned_once_and_not_category_by_category():
    """Half of the names can be objects, so a clause with an object fails half of the time."""
    text = SMALL + "word they: name [pl, nom]\nweights { frame both [3] }"
    alone, both = 1 / 4, 3 / 4 * 1 / 2
    assert chances(text, "he runs", "they see him") == pytest.approx(
        [alone / 2 / (alone + both), both / 2 / (alone + both)]
    )


def test_more_words_add_no_phrasal_rules_and_leave_the_frames_alone():
    more = SMALL + "word hit: both { 'hits' [sg]; 'hit' [pl] }\nweights { word hit [3] }"
    before, after = (pgdsl.Model.from_text(each) for each in (SMALL, more))
    assert len(after.compiled.rules.weights) == len(before.compiled.rules.weights)
    assert chances(more, "he runs", "he sees him", "he hits him") == pytest.approx(
        [1 / 2, 1 / 8, 3 / 8]
    )


def test_rules_and_frames_use_each_other_and_are_conditioned_together():
    text = (
        SMALL.replace("%start S", "%start Text")
        + """
        Text -> S [0.5] | 'oh' [0.5]
        frame says: alone { DOBJ Quote }
        word say: says { 'says' [sg] }
        Quote -> 'yes' [3] | 'no' NP [1]
    """
    )
    quote = 3 / 4 + 1 / 4 * 2  # A rule states no case, so its NP is he or him.
    total = 1 / 2 + 1 / 2 * (1 + 1 + quote) / 3
    assert chances(text, "oh", "he runs", "he says no him") == pytest.approx(
        [1 / 2 / total, 1 / 6 / total, 1 / 24 / total]
    )


def test_the_rules_of_a_category_with_frames_count_as_one_more_frame():
    text = SMALL + "NP -> 'someone' [1] | 'that' 'one' [3]\nweights { frame name [2] }"
    he, someone, either, that = chances(
        text, "he runs", "someone runs", "someone run", "that one runs"
    )
    assert [someone / he, either / he, that / he] == pytest.approx([1 / 8, 1 / 8, 3 / 8])


def test_an_operator_with_a_slot_of_its_own_leaves_room_for_one_that_travels():
    text = """
        %start S
        feature mark = plain | +WH | +FOCUS
        frame inner: S { HD anchor v; A N [+WH]; B N [+FOCUS] }
        frame outer: S { HD anchor v; C S }
        frame pronoun: N { HD anchor n }
        word likes: inner
        word say: outer
        word who: pronoun
        topology S = F M E
        linearizer S {
          F -> M place +WH
          M -> E place own HD < +FOCUS
          E -> end place C
          send down: C to E sharing F
        }
    """
    assert chances(text, "who likes who", "who say say likes who") == pytest.approx([1 / 2, 1 / 8])


def test_rules_beside_an_order_model_alone_are_still_checked_as_rules():
    model = pgdsl.Model.from_text(
        "%start S\nS -> S S [0.7] | 'ha' [0.3]\nlimit 2 verbs, 1 modifier"
    )
    assert "3/7" in str(model.compiled.warnings[0])


def test_a_form_with_a_space_is_read_as_its_words():
    model = pgdsl.Model.from_text(SMALL + "word 'New York': name [sg]")
    assert probabilities(model, ["New York runs"]) == probabilities(model, ["he runs"])
    assert model.best_mobile("New York runs").text == "run(SUBJ: 'New York')"


@pytest.mark.parametrize("order_model", ["precedence", "constraints", "arrival"])
def test_a_module_from_fit_order_changes_surprisal(tmp_path, order_model):
    fit = pgdsl.fit_order("kempen_harbusch_table1", model=order_model)
    (tmp_path / "fit.pg").write_text(fit.module())
    (tmp_path / "mine.pg").write_text(LITTLE_GERMAN + 'use "fit.pg"\n')
    model = pgdsl.load(tmp_path / "mine.pg")
    sentences, expected = zip(*model.orders("example-4").all(), strict=True)
    found = probabilities(model, sentences)
    assert [each / sum(found) for each in found] == pytest.approx(expected)
    assert not math.isclose(expected[0], 0.2727, abs_tol=1e-3)


def test_a_sentence_beyond_the_bounds_is_told_of_them():
    text = SMALL + "frame adverb: ADVP { HD anchor a }\nword so: adverb\nextend alone { MOD* ADVP }"
    text = text.replace("HD < DOBJ", "HD < DOBJ < MOD*")
    model = pgdsl.Model.from_text(text)
    assert "2 modifiers" in model.compile()["bounds"]
    assert "may lie beyond" in model.surprisal("he runs so so so").notes[0]
    assert "beyond" not in model.surprisal("he so runs so").notes[0]
    assert chances(text + "\nlimit 3 verbs, 3 modifiers", "he runs so so so")[0] > 0


def test_the_report_names_the_weights_that_are_equal_shares():
    report = pgdsl.Model.from_text(SMALL + "word it: name\nweights { frame both [3] }").compile()
    assert {topic: text for topic, text in report.items() if "equal" in topic} == {
        "equal shares: word weights": "words of name"
    }


def test_the_report_has_the_singular_for_one_of_anything():
    text = "frame f: S { HD anchor v }\nword go: f\narrival times { HD at 1 }"
    reports = [pgdsl.Model.from_text(each).compile() for each in (text, "S -> A A\nA -> 'a'")]
    assert reports[0]["frames"] == "1, with 1 lemma"
    assert reports[0]["order"].startswith("1 arrival time,")
    assert reports[1]["automata"].endswith(" 1 arc")


def test_each_missing_word_is_named_with_a_line_to_copy():
    notes = pgdsl.Model.from_text(SMALL + "word Ann: name [sg]").surprisal("Sue sees Bo").notes
    assert '"Sue" needs a line like   word Ann: name [sg]' in "".join(notes)
    assert '"Bo" needs a line like   word Ann: name [sg]' in "".join(notes)


FEATURES = "".join(f"feature f{n} = a{n} | b{n} | c{n} | d{n}\n" for n in range(8))
FORMS = "; ".join(f"'w{n}{v}' [{v}{n}]" for n in range(8) for v in "abcd")
NAMES = ", ".join(f"f{n}" for n in range(8))
REFUSED = {
    "features": (
        f"""{FEATURES}
        frame wide: S {{ HD anchor v; A N; B N; C N; D N; E N; agree HD, A, B, C, D, E: {NAMES} }}
        frame noun: N {{ HD anchor n; agree N, HD: {NAMES} }}
        linearizer S {{ place HD < A < B < C < D < E }}
        word go: wide
        word w: noun {{ {FORMS} }}""",
        "the branches of wide can be filled in over 5,000 ways.*the features f0, f1",
    ),
    "orders": (
        """frame wide: S { HD anchor v; M* N }
        frame noun: N { HD anchor n }
        linearizer S { place HD < M* }
        word go: wide
        word w: noun
        arrival times { M at 1 }
        limit 3 verbs, 12 modifiers""",
        "the branches of wide can arrive in over 5,040 orders.*limit 6 phrases",
    ),
    "no finite total": (
        """feature number = sg | pl | dual
        frame chain: S { HD anchor v; NEXT? S }
        linearizer S { place HD < NEXT }
        word go: chain { 'a' [sg]; 'b' [pl]; 'c' [dual] }""",
        r"the weights of S have no finite total.*branch NEXT \[0.1\]",
    ),
    "no sentence": (
        "frame clause: S { HD anchor v; A N }\nframe noun: N { HD anchor n }\nword go: clause\n"
        "linearizer S { place HD < A }",
        "S has no sentence.*no words: noun",
    ),
    "a faulty automaton": (
        "frame clause: S { HD anchor v; A S }\nword go: clause\nlinearizer S { place HD }",
        r"\bA\b",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_compiling_refuses_and_names_the_cause(case, monkeypatch):
    monkeypatch.setattr(size, "MOST_USES_OF_VARIANT", 5000)
    text, message = REFUSED[case]
    with pytest.raises(pgdsl.GrammarError, match=message):
        pgdsl.Model.from_text("%start S\n" + text).compile()


def test_an_operator_is_found_behind_another_phrase_of_the_first_slot():
    model = pgdsl.Model.from_text("""
        feature mark = plain | +WH, default plain
        %start S
        frame verb: S { HD anchor v; SUBJ NP }
        frame saying: verb { CMP S }
        frame name: NP [plain] { HD anchor n }
        frame wh: NP [+WH] { HD anchor n }
        word runs: verb
        word says: saying
        word Al: name
        word who: wh
        topology S = F1 | M1 | B1
        linearizer S {
          F1 -> M1  place own SUBJ < +WH
          M1 -> B1  place own HD!
          B1 -> end place CMP
          send finite: CMP to B1 sharing F1
        }
        limit 2 verbs, 1 modifier
    """)
    assert model.best_mobile("Al who says runs").text == "says(SUBJ: Al, CMP: runs(SUBJ: who))"


MANY = """
%start S
frame wide: S { HD anchor v; A N; B N; M* D }
frame noun: N { HD anchor n }
frame adverb: D { HD anchor d }
linearizer S { place HD < (A or B or M*) }
word go: wide
word it: noun
word so: adverb
arrival { A before B [0.8]; M before A [0.3] }
"""


def test_rules_grow_with_the_number_of_modifiers_and_not_with_their_orders():
    models = [pgdsl.Model.from_text(MANY + f"limit {most} modifiers") for most in (6, 12)]
    few, many = (len(model.compiled.rules.weights) for model in models)
    assert many < 2 * few
    assert probabilities(models[1], ["go so so so it so so so so so it so so so so"])[0] > 0


def test_a_combination_past_a_bound_is_impossible_and_leaves_the_rest_in_proportion():
    sentences = ["go it it", "go it so it", "go so it so it"]
    *bounded, past = chances(MANY + "limit 3 phrases", *sentences)
    *free, possible = chances(MANY, *sentences)
    assert possible > 0 == past
    assert bounded[0] / bounded[1] == pytest.approx(free[0] / free[1])


def test_a_limit_line_changes_only_what_it_names(tmp_path):
    (tmp_path / "base.pg").write_text(MANY + "limit 4 phrases, 1 modifier")
    (tmp_path / "mine.pg").write_text('use "base.pg"\nlimit 3 modifiers')
    assert "3 modifiers and 4 phrases" in pgdsl.load(tmp_path / "mine.pg").compile()["bounds"]


ANIMATE = """
feature animacy = animate | inanimate
word Ann: name [sg, animate]
"""


@pytest.mark.parametrize(
    "test",
    [
        "arrival { SUBJ[animate] before DOBJ [0.9] }\nframe thing: NP [inanimate] { HD anchor n }",
        "extend linearizer S { place DOBJ[animate] < SUBJ < HD < DOBJ }",
    ],
)
def test_a_test_of_a_feature_that_is_not_passed_up_draws_a_warning(test):
    def hints(text):
        return [each.hint for each in pgdsl.Model.from_text(text).compiled.warnings]

    line = "extend name { agree NP, HD: animacy }"
    assert hints(SMALL + ANIMATE + test) == [f"add {line}."]
    assert hints(f"{SMALL}{ANIMATE}{line}\n{test}") == []


def test_a_replaced_linearizer_loses_only_what_it_cannot_order(tmp_path):
    (tmp_path / "base.pg").write_text(SMALL)
    (tmp_path / "mine.pg").write_text('use "base.pg"\nlinearizer S { place HD < SUBJ }')
    model = pgdsl.load(tmp_path / "mine.pg")
    assert "DOBJ has no slot in both" in model.compiled.warnings[0].hint
    assert probabilities(model, ["runs he"]) == pytest.approx([1])


def test_competitors_are_not_shuffled_across_a_phrase_that_stands_between_them():
    arcs = """topology S = W X Y Z
    linearizer S { W -> X place HD; X -> Y place M < A; Y -> Z place M*; Z -> end place B }"""
    model = pgdsl.Model.from_text(MANY.replace("linearizer S { place HD < (A or B or M*) }", arcs))
    assert dict(model.orders("go(A: it, B: it, M: so, M: so)").all()) == {
        "go so it so it": pytest.approx(1)
    }


def test_split_clusters_that_are_too_large_are_bounded_and_do_not_disable_the_grammar():
    text = """
        %start S
        feature level = high | low
        root [high]
        frame upper: S [high] { HD anchor v; M* D; C S [low] }
        frame lower: S [low] { HD anchor v; M* D }
        frame adverb: D { HD anchor d }
        word tries: upper
        word go: lower
        word so: adverb
        topology S = X Y | H B
        linearizer S {
          X -> Y place M; Y -> H place M*; H -> B place own HD; B -> end place C
          send third: C to B sharing X
        }
        limit 7 modifiers
    """
    model = pgdsl.Model.from_text(text)
    sentences = ["so tries so so go", "so so tries so so go"]
    assert "limit 3 split phrases" in model.compiled.warnings[0].hint
    stated = chances(text.replace("7 modifiers", "7 modifiers, 3 split phrases"), *sentences)
    assert probabilities(model, sentences) == stated
    assert stated[0] > 0 == stated[1]
    listable = pgdsl.Model.from_text(text.replace("7 modifiers", "6 modifiers"))
    assert not listable.compiled.warnings
    assert all(probabilities(listable, [*sentences, "so so so tries so so so go"]))
    assert sum(each.probability for each in model.best_mobiles(sentences[0], 9)) == pytest.approx(1)
