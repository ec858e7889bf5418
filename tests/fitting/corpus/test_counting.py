"""Weights and words from parsed text, in each scheme of relations."""

import pytest

import pgdsl
from pgdsl.errors import InputError

GRAMMAR = """
use std.clauses
use std.phrases
use std.english-inflection

topology S = F1 F2 | M1

linearizer S {
  F1 -> F2 when relative     place +REL!
  F1 -> F2 when not relative
  F2 -> M1                   place own CMPR < own SUBJ
  M1 -> end                  place HD < IOBJ < DOBJ < MOD* < CMP
}

extend clause { CMPR 'that' when subordinate, declarative, finite }
extend lexical { S [finite, not interrogative] }
frame to-verb: lexical
frame whether-verb: lexical

word the: determiner
word who: relative-pronoun
word laugh: intransitive
word attack: transitive
word reporter, senator: noun
"""

THE = "the the DET DT _ {} det"
PAST = "Tense=Past|VerbForm=Fin"


def conllu(*words):
    rows = ("\t".join([str(n), *word.split(), "_", "_"]) for n, word in enumerate(words, 1))
    return "\n".join(rows) + "\n\n"


def noun(form, head, relation, lemma=None):
    number = "Plur" if lemma else "Sing"
    return f"{form} {lemma or form} NOUN NN Number={number} {head} {relation}"


def relatives(scheme):
    obj, relcl = {"ud": ("obj", "acl:relcl"), "clearnlp": ("dobj", "relcl")}[scheme]
    start = THE.format(2), noun("reporter", 7, "nsubj")
    who, end = "who who PRON WP PronType=Rel {} {}", f"laughed laugh VERB VBD {PAST} 0 root"
    verb = f"attacked attack VERB VBD {PAST} 2 {relcl}"
    senator = THE.format(6), noun("senator", 4, obj)
    subject = conllu(*start, who.format(4, "nsubj"), verb, *senator, end)
    senator = THE.format(5), noun("senator", 6, "nsubj")
    return subject, conllu(*start, who.format(6, obj), *senator, verb, end)


def counted_model(grammar, text, folder):
    (folder / "text.conllu").write_text(text)
    pgdsl.Model.from_text(grammar).count_weights(folder / "text.conllu").save(folder / "w.pg")
    return pgdsl.Model.from_text(f'{grammar}use "{folder / "w.pg"}"')


def bits(model, sentence):
    return sum(model.surprisal(sentence, eos=True)["surprisal"])


@pytest.mark.parametrize("scheme", ["ud", "clearnlp"])
def test_object_relatives_are_cheap_where_the_corpus_has_99_of_them_for_1(scheme, tmp_path):
    subject, obj = relatives(scheme)
    (tmp_path / "text.conllu").write_text(subject + obj * 99)

    fit = pgdsl.Model.from_text(GRAMMAR).count_weights(tmp_path / "text.conllu")
    fit.save(tmp_path / "weights.pg")
    model = pgdsl.Model.from_text(f'{GRAMMAR}use "{tmp_path / "weights.pg"}"')

    assert scheme in fit.notes[0]
    rare = bits(model, "the reporter who attacked the senator laughed")
    assert 4 < rare - bits(model, "the reporter who the senator attacked laughed") < 7.5


def test_the_fitted_grammar_has_a_branch_as_often_as_the_corpus(tmp_path):
    plain = conllu(
        THE.format(2), noun("reporter", 3, "nsubj"), f"laughed laugh VERB VBD {PAST} 0 root"
    )

    model = counted_model(GRAMMAR, plain * 800 + relatives("ud")[0] * 200, tmp_path)

    words = " ".join(model.sample(3000, seed=1)).split()
    assert words.count("who") / 3000 == pytest.approx(0.2, abs=0.04)


def test_a_frame_with_no_word_is_named_and_leaves_the_other_weights_alone(tmp_path):
    laughed = f"laughed laugh VERB VBD {PAST}"
    plain = clause(noun("reporter", 3, "nsubj"), laughed)
    with_name = conllu("Ann Ann PROPN NNP Number=Sing 2 nsubj", f"{laughed} 0 root")
    (tmp_path / "text.conllu").write_text(plain * 400 + relatives("ud")[0] * 100 + with_name * 300)

    fit = pgdsl.Model.from_text(GRAMMAR).count_weights(tmp_path / "text.conllu")
    fit.save(tmp_path / "weights.pg")
    model = pgdsl.Model.from_text(f'{GRAMMAR}use "{tmp_path / "weights.pg"}"')

    assert fit.notes[2].startswith("not counted, for lack of a word")
    assert " name" in fit.notes[2]
    assert 0.05 < " ".join(model.sample(2000, seed=1)).split().count("who") / 2000 < 0.25


def clause(subject, verb, *rest):
    return conllu(THE.format(2), subject, f"{verb} 0 root", *rest)


def test_a_lexicon_has_attested_forms_and_frames_and_no_slips(tmp_path):
    owl, mouse = noun("owl", 3, "nsubj"), (THE.format(5), noun("mouse", 3, "obj"))
    caught = f"caught catch VERB VBD {PAST}"
    text = (
        clause(owl, caught, *mouse) * 60
        + clause(owl, caught)  # The parser has lost an object.
        + clause(noun("mice", 3, "nsubj", "mouse"), f"squeaked squeak VERB VBD {PAST}") * 3
        + clause(noun("mouse", 3, "nsubj"), "squeaks squeak VERB VBZ VerbForm=Fin") * 3
        + clause(owl, "catches catch VERB VBZ VerbForm=Fin", *mouse) * 3
        + clause(owl, "catch catch VERB VBP VerbForm=Fin", *mouse) * 3
        + clause(noun("the", 3, "nsubj"), f"hooted hoote VERB VBD {PAST}") * 3
        + clause(noun("wren", 3, "nsubj"), f"laughed laugh VERB VBD {PAST}")
    )
    (tmp_path / "text.conllu").write_text(text)

    lines = pgdsl.Model.from_text(GRAMMAR).fit_lexicon(tmp_path).module().splitlines()

    assert [line for line in lines if line.startswith("word")] == [
        "word catch (caught): transitive",
        "word mouse (mice): noun",
        "word owl: noun",
        "word squeak: intransitive",
    ]
    assert "  word catch in transitive [67.0]" in lines


def test_a_scheme_that_no_table_knows_is_refused(tmp_path):
    (tmp_path / "text.conllu").write_text(conllu("owls owl N N _ 2 su", "hoot hoot V V _ 0 top"))
    with pytest.raises(InputError, match="names the relations of only 0%"):
        pgdsl.Model.from_text(GRAMMAR).count_weights(tmp_path / "text.conllu")


def test_a_table_of_ones_own_maps_another_scheme(tmp_path):
    text = conllu("the the D D _ 2 d", "senator senator N N _ 3 su", "laughs laugh V V _ 0 top")
    (tmp_path / "text.conllu").write_text(text * 50)
    rows = ["word,function,category", "rel=d,DET,DP", "rel=su,SUBJ,NP", "rel=top,,S"]
    (tmp_path / "mine.csv").write_text("\n".join(rows))

    model = pgdsl.Model.from_text(GRAMMAR)
    fit = model.count_weights(tmp_path / "text.conllu", relations=tmp_path / "mine.csv")

    assert fit.notes[1].startswith("100% of their phrases fit")


def test_a_table_may_have_a_relation_in_capitals_and_a_misspelt_category_is_named(tmp_path):
    text = conllu("the the D D _ 2 D", "senator senator N N _ 3 SU", "laughs laugh V V _ 0 top")
    (tmp_path / "text.conllu").write_text(text)
    rows = ["word,function,category", "rel=D,DET,DP", "rel=SU,SUBJ,NP", "rel=top,,S"]
    (tmp_path / "mine.csv").write_text("\n".join(rows).replace("DP", "dp"))

    model = pgdsl.Model.from_text(GRAMMAR)
    fit = model.count_weights(
        tmp_path / "text.conllu", relations=tmp_path / "mine.csv", iterations=0
    )

    assert fit.notes[-1] == "the grammar has no frame for dp"


EMBEDDING = """
use std.clauses
use std.phrases
use std.english-inflection

topology S = F1 F2 | M1

linearizer S {
  F1 -> F2 when interrogative, has SUBJ[+WH] place +WH
  F1 -> F2 when interrogative, no SUBJ[+WH]
  F1 -> F2 when not interrogative
  F2 -> M1                                   place own CMPR < own SUBJ
  M1 -> end                                  place HD < IOBJ < DOBJ < MOD* < CMP
}

extend clause { CMPR? 'that' when subordinate, declarative, finite }

word she: personal-pronoun [third, sg]
word who: wh-pronoun
word laugh: intransitive
word claim: that-verb
word try: to-verb
"""
SHE, LAUGHED = "she she PRON PRP Case=Nom {} nsubj", f"laughed laugh VERB VBD {PAST} {{}}"


def test_a_complement_without_that_counts_against_that(tmp_path):
    start = SHE.format(2), f"claimed claim VERB VBD {PAST} 0 root"
    bare = conllu(*start, SHE.format(4), LAUGHED.format("2 ccomp"))
    full = conllu(*start, "that that SCONJ IN _ 5 mark", SHE.format(5), LAUGHED.format("2 ccomp"))

    model = counted_model(EMBEDDING, bare * 400 + full * 100, tmp_path)

    cost = bits(model, "she claimed that she laughed") - bits(model, "she claimed she laughed")
    assert cost == pytest.approx(2, abs=0.1)


def test_a_wh_word_outside_a_question_is_not_counted(tmp_path):
    who, laughed = "who who PRON WP PronType=Int 2 nsubj", LAUGHED.format("0 root")
    asks = "? ? PUNCT . _ 2 punct"
    text = conllu(SHE.format(2), laughed) * 400 + conllu(who, laughed) * 400

    model = counted_model(EMBEDDING, text + conllu(SHE.format(2), laughed, asks) * 200, tmp_path)

    assert bits(model, "who laughed") - bits(model, "she laughed") > 6


def test_headings_in_the_corpus_do_not_make_its_clauses_rarer(tmp_path):
    plain = clause(noun("reporter", 3, "nsubj"), f"laughed laugh VERB VBD {PAST}")
    heading = conllu(THE.format(2), noun("senator", 0, "root"))
    text = plain * 800 + relatives("ud")[0] * 200 + heading * 1000

    model = counted_model(GRAMMAR, text, tmp_path)

    words = " ".join(model.sample(3000, seed=1)).split()
    assert words.count("who") / 3000 == pytest.approx(0.2, abs=0.03)
