"""The constructs for real sentences, each in both directions, on grammars to work out by hand."""

import pytest

import pgdsl
from tests.pcfg.from_frames.test_agreement import probabilities

BASE = """
%start S
feature person = first | second | third
feature number = sg | pl, default sg
feature case = nom | acc
feature mark = plain | +WH, default plain
feature level = main | sub
root [main]

template clause: S [plain] { HD anchor v; SUBJ NP [nom]; MOD* PP; agree SUBJ, HD: person, number }
frame alone: clause
frame both: clause { DOBJ NP [acc] }
frame saying: clause { CMP S [sub] }
frame pronoun: NP [plain] { HD anchor pro; agree NP, HD: person, number, case }
frame who: NP [+WH, third, sg] { HD anchor pro }
frame noun: NP [third, sg, plain] { HD anchor n; DET DP; REL? R }
frame article: DP { HD anchor det }
frame relative: R { HD anchor v; C 'that' }
frame preposition: PP [plain] { HD anchor p; OBJ NP [acc] }

topology S = F M B
linearizer S {
  F -> M   place +WH
  M -> B   place own SUBJ < own HD < DOBJ < MOD*
  B -> end place CMP
  send down: CMP to B sharing F
}
linearizer NP { place DET < HD < REL }
linearizer PP { place HD < OBJ }
linearizer R { place C < HD }

paradigm verb(lemma) { lemma + 's' [third, sg]; lemma [not third, sg]; lemma [pl] }
word run: alone, verb
word see: both, verb
word say: saying, verb
word I: pronoun [first, sg] { 'I' [nom]; 'me' [acc] }
word he: pronoun [third, sg] { 'he' [nom]; 'him' [acc] }
word who: who
word dog, park: noun
word the: article
word barks: relative
word in, with: preposition
weights { branch MOD [0.1] }
"""


def model_with(lines):
    return pgdsl.Model.from_text(BASE + lines)


def check_both_ways(model, mobile, expected):
    """The mobile generates just *expected*, which parse in the same ratio and give it back."""
    assert dict(model.orders(mobile).all()) == pytest.approx(expected)
    found = probabilities(model, expected)
    shares = []
    for sentence in expected:
        mobiles = {each.text: each for each in model.best_mobiles(sentence, 10)}
        assert sum(each.probability for each in mobiles.values()) == pytest.approx(1)
        assert model.orders(mobile).probability(sentence) == pytest.approx(expected[sentence])
        assert (
            " ".join(e.text for e in model.orders(mobile).trace(sentence) if e.action == "say")
            == sentence
        )
        shares.append(mobiles[mobile].probability)
    joint = [p * share for p, share in zip(found, shares, strict=True)]
    assert [each / sum(joint) for each in joint] == pytest.approx(list(expected.values()))


def impossible(model, *sentences):
    return not any(probabilities(model, sentences))


ADVERB = "frame adverb: ADVP { HD anchor adv }\nword often: adverb\nextend clause { ADV? ADVP }\n"


def test_an_extension_adds_a_function_to_an_inherited_arc():
    model = model_with(ADVERB + "extend linearizer S { B -> end place ADV < ... }")
    mobile = "say(SUBJ: I, ADV: often, CMP: run(SUBJ: he))"
    check_both_ways(model, mobile, {"I say often he runs": 1})


def test_a_function_can_be_placed_like_another():
    model = model_with(ADVERB + "extend linearizer S { place ADV like DOBJ }")
    check_both_ways(model, "run(SUBJ: he, ADV: often)", {"he runs often": 1})
    assert impossible(model, "he sees me often", "he sees often me")


def test_an_added_arc_wins_where_it_applies_and_a_send_line_replaces_its_namesake():
    model = model_with("""
        extend linearizer S {
          M -> B when sub place own SUBJ < DOBJ < MOD* < own HD
          send down: CMP to B
        }
    """)
    check_both_ways(model, "say(SUBJ: I, CMP: see(SUBJ: he, DOBJ: I))", {"I say he me sees": 1})
    assert impossible(model, "who I say he sees")


AND = """
frame and-phrase: NP [pl] { coordinate sharing case resolving person }
frame and-clause: S { coordinate sharing level }
word and: and-phrase, and-clause
word be: alone { 'are1' [first, pl]; 'are3' [third, pl] }
weights { frame and-phrase [0.1]; frame and-clause [0.1] }
"""


@pytest.fixture(scope="module")
def coordinating():
    return model_with(AND)


@pytest.mark.parametrize(
    ("mobile", "sentence"),
    [
        ("be(SUBJ: and(FIRST: he, LAST: I))", "he and I are1"),
        ("be(SUBJ: and(FIRST: he, LAST: dog(DET: the)))", "he and the dog are3"),
        ("see(SUBJ: he, DOBJ: and(FIRST: I, LAST: he))", "he sees me and him"),
        ("and(FIRST: run(SUBJ: he), LAST: run(SUBJ: I))", "he runs and I run"),
        (
            "say(SUBJ: I, CMP: and(FIRST: run(SUBJ: he), LAST: run(SUBJ: I)))",
            "I say he runs and I run",
        ),
    ],
)
def test_coordination_shares_case_and_resolves_person(coordinating, mobile, sentence):
    check_both_ways(coordinating, mobile, {sentence: 1})


def test_a_coordination_agrees_as_a_whole_and_is_an_island(coordinating):
    wrong = ["he and I are3", "he and me are1", "he and he runs", "who I say he runs and I see"]
    assert impossible(coordinating, *wrong, "who and he run")


FAR = """
extend linearizer NP { send near: REL to NP; send far: REL to governor }
extend linearizer S { B -> end place ... < REL }
weights { send near [3] }
"""


def test_a_relative_clause_can_be_extraposed():
    mobile = "see(SUBJ: dog(DET: the, REL: barks), DOBJ: he)"
    expected = {"the dog that barks sees him": 0.75, "the dog sees him that barks": 0.25}
    check_both_ways(model_with(FAR), mobile, expected)


def test_an_extraposed_clause_passes_through_a_phrase_only_if_that_sends_it_on():
    mobile = "run(SUBJ: he, MOD: in(OBJ: park(DET: the, REL: barks)), MOD: with(OBJ: I))"
    far = "he runs in the park with me that barks"
    assert model_with(FAR).orders(mobile).probability(far) == 0
    model = model_with(FAR + "extend linearizer PP { send on: REL to governor }")
    assert model.orders(mobile).probability(far) == pytest.approx(1 / 8)
    assert model.best_mobile(far).text == mobile


def test_a_preposition_can_be_stranded():
    model = model_with(
        "extend linearizer PP { send here: OBJ to PP; send out: OBJ[+WH] to governor }"
    )
    mobile = "say(SUBJ: I, CMP: run(SUBJ: he, MOD: with(OBJ: who)))"
    check_both_ways(model, mobile, {"who I say he runs with": 1})


def test_a_long_phrase_comes_late():
    model = model_with("""
        feature weight = light | heavy from 4 words
        extend linearizer S { M -> B place own SUBJ < own HD < (DOBJ or MOD*) }
        arrival { [light] before [heavy] [0.9] }
    """)
    mobile = "see(SUBJ: I, MOD: with(OBJ: he), DOBJ: dog(DET: the{}))"
    light = {"I see with him the dog": 0.5, "I see the dog with him": 0.5}
    heavy = {"I see with him the dog that barks": 0.9, "I see the dog that barks with him": 0.1}
    check_both_ways(model, mobile.format(""), light)
    check_both_ways(model, mobile.format(", REL: barks"), heavy)


def test_words_fuse_across_frames_with_their_probability():
    model = model_with("fuse 'in' + det 'the' as 'inth' [0.8]")
    mobile = "run(SUBJ: he, MOD: in(OBJ: park(DET: the)))"
    check_both_ways(model, mobile, {"he runs inth park": 0.8, "he runs in the park": 0.2})
    assert probabilities(model, ["he runs with the dog"]) == pytest.approx(
        probabilities(model_with(""), ["he runs with the dog"])
    )
    assert set(model.orders(mobile).sample(50, seed=1)) == {
        "he runs inth park",
        "he runs in the park",
    }


def test_a_clitic_is_written_on_to_any_verb():
    model = model_with("fuse v + pronoun [acc]")
    check_both_ways(model, "see(SUBJ: I, DOBJ: he)", {"I seehim": 1})
    assert impossible(model, "I see him")
    assert "fuse v + pronoun [acc]" in str(model.why_not("see(SUBJ: I, DOBJ: he)", "I see him"))


@pytest.mark.parametrize(
    ("weight", "favoured", "other"),
    [
        ("frame noun as SUBJ", "the dog sees him", "he sees the dog"),
        ("word dog as DOBJ", "the park sees the dog", "the dog sees the park"),
        ("value +WH as DOBJ", "who he sees", "who sees him"),
        ("value first as SUBJ", "I see him", "he sees me"),
        ("frame both as CMP", "I say he sees me", "I say he runs"),
    ],
)
def test_a_weight_by_function_multiplies_just_the_phrases_with_that_function(
    weight, favoured, other
):
    plain, weighed = (model_with(each) for each in ("", f"weights {{ {weight} [3] }}"))
    before, after = (probabilities(each, [favoured, other]) for each in (plain, weighed))
    assert after[0] / after[1] == pytest.approx(3 * before[0] / before[1])
    assert weighed.best_mobile(favoured).probability == pytest.approx(1)


def test_a_weight_by_function_chooses_among_the_senses_of_a_lemma():
    model = model_with("word he: who\nweights { frame who as SUBJ [0] }")
    check_both_ways(model, "run(SUBJ: he)", {"he runs": 1})


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("extend linearizer S { F -> B place ... < DOBJ }", "inherits nothing"),
        ("extend linearizer VP { place HD }", "no linearizer called VP"),
        ("extend linearizer S { place DOBJ like OBJ }", "no function in these arcs called OBJ"),
        ("extend linearizer S { send up: DOBJ to governor }", "S shares slots"),
        ("extend linearizer NP { send up: HD to governor }", "HD is a word"),
        ("feature weight = a | b from 5 words | c from 3 words", "do not follow one another"),
        ("feature weight = a | b from 3 words\nextend noun { DET DP when b }", "its own weight"),
        ("fuse 'in' + artikel", "no frame or part of speech called artikel"),
        ("fuse 'in' + 'the' [2]", "not a probability"),
        ("weights { frame noun as CMP [2] }", "never CMP"),
        ("weights { word in as SUBJ [2] }", "in makes PP, which is never SUBJ"),
        ("extend linearizer NP { send far: REL to govenor }", "did you mean governor"),
        ("weights { branch REL as SUBJ [2] }", "cannot be weighed by function"),
        ("frame and: NP { coordinate resolving persons }", "no feature called persons"),
        ("limit 2 split verbs", "cannot be limited"),
    ],
)
def test_a_faulty_line_is_named(lines, message):
    with pytest.raises(pgdsl.GrammarError, match=message):
        model_with(lines).compile()


@pytest.mark.parametrize(
    ("faulty", "sound", "message"),
    [
        ("fuse 'inn' + 'the'", "fuse 'in' + 'the'\nfuse 'dog' + 'that'", "the form 'inn'"),
        ("extend linearizer NP { send far: REL to governor }", FAR, "no frame above NP places"),
    ],
)
def test_a_line_that_can_give_no_sentence_gets_a_warning(faulty, sound, message):
    [warning] = model_with(faulty).compiled.warnings
    assert message in warning.title
    assert not model_with(sound).compiled.warnings


def test_sentences_that_differ_by_fusing_are_not_counted_as_orders():
    place = "(OBJ: park(DET: the))"
    model = model_with("fuse p + 'the' [0.5]")
    table = model.orders(f"run(SUBJ: I, MOD: in{place}, MOD: with{place})").table(5)
    assert table.notes == ("the likeliest 5 sentences of 2 orders",)


def test_the_constructs_are_printed_as_they_are_read():
    lines = (
        AND
        + FAR
        + """
        feature weight = light | heavy from 4 words
        fuse 'in' + det 'the' [sg] as 'inth' [0.8]
        extend linearizer S { place MOD like DOBJ }
        weights { word dog in noun as SUBJ [2] }
        limit 1 split phrase, 4 phrases
    """
    )
    grammar = model_with(lines).grammar
    assert pgdsl.Model.from_text(pgdsl.print_grammar(grammar)).grammar == grammar
    assert pgdsl.Model.from_text(pgdsl.format_text(BASE + lines)).grammar == grammar


def test_speaking_and_why_not_follow_an_extraposed_clause_and_a_coordination():
    model = model_with(AND + FAR)
    mobile = "see(SUBJ: dog(DET: the, REL: barks), DOBJ: and(FIRST: he, LAST: I))"
    far = "the dog sees him and me that barks"
    assert " ".join(model.speak(mobile, like=far).arrive_all()) == far
    assert str(model.orders(mobile).slots(far).rows[0].cells[-1]) == "that barks"
    assert model.why_not(mobile, "the dog sees that barks him and me").fault.position == 3
    assert model.why_not(mobile, "the dog sees he and me that barks").fault.name == "case"


def test_a_fit_finds_the_weights_by_function(tmp_path):
    sentences = ["he sees the dog"] * 19 + ["the dog sees him"]
    (tmp_path / "base.pg").write_text(BASE)
    (tmp_path / "text.txt").write_text("\n".join(sentences))
    pgdsl.load(tmp_path / "base.pg").fit_weights(tmp_path / "text.txt", prior=0.01).save(
        tmp_path / "fit.pg"
    )
    (tmp_path / "mine.pg").write_text('use "base.pg"\nuse "fit.pg"')
    common, rare = probabilities(pgdsl.load(tmp_path / "mine.pg"), sentences[-2:])
    assert common / rare > 19


def test_a_branch_stays_where_the_line_that_would_replace_it_does_not_apply():
    """The later line tests a branch that is decided after the earlier one."""
    model = model_with("extend alone { DOBJ? NP [acc]; SUBJ NP [nom, first] when no DOBJ }")
    sentences = ["I run", "he runs", "he runs him", "runs him"]

    assert [each > 0 for each in probabilities(model, sentences)] == [True, False, True, False]


def test_counting_words_changes_nothing_where_no_order_depends_on_weight():
    """Long phrases are merged as soon as their frame is heavy, and none may count twice."""
    frames = """
        extend noun { MOD* PP }
        extend linearizer NP { place DET < HD < MOD* < REL }
        weights { frame noun as SUBJ [0.3]; frame pronoun as OBJ [4] }
    """
    sentences = [
        "the dog runs",
        "the dog with him that barks runs",
        "I see the dog with him in the park with the dog that barks",
    ]
    expected = probabilities(model_with(frames), sentences)

    for words in (3, 4, 7):
        model = model_with(f"{frames} feature weight = light | heavy from {words} words")
        assert probabilities(model, sentences) == pytest.approx(expected, rel=1e-9)
    assert all(expected)
