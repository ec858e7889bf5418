"""Broad grammars from end to end, on a small language with agreement."""

import gzip
import math
import sys

import attrs
import numpy as np
import pytest

import pgdsl
from pgdsl import InputError, Model, Treebank
from pgdsl.grammar.rules import Rule, Word
from pgdsl.treebanks.broad import pieces
from pgdsl.treebanks.broad.estimation import Trainer
from pgdsl.treebanks.broad.vocabulary import build_vocabulary
from pgdsl.treebanks.sources import Document
from tests.oracles import prefix as oracle
from tests.strategies.dependencies import agreeing_conllu

LISTED = {"wrens": 1e-4, "wren": 2e-4, "don't": 0.1, "owl": 0.01}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    path = tmp_path_factory.mktemp("parsed") / "owls.conllu"
    path.write_text(agreeing_conllu(600))
    return path


@pytest.fixture(scope="module")
def grammar(trees):
    return pgdsl.induce_broad(trees, states=60, frequencies=LISTED, jobs=1).grammar


@pytest.fixture(scope="module")
def model(grammar):
    return Model.from_grammar(grammar)


def bits(model, sentence):
    return model.surprisal(sentence, by="sentence", eos=True)["surprisal"][0]


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("The owls near the yak sleep.", "The owls near the yak sleeps."),
        ("The owl near the yaks sleeps.", "The owl near the yaks sleep."),
        ("The hen finds the ant.", "The hen swims the ant."),
        ("The hen swims.", "The hen finds."),
    ],
)
def test_it_learns_agreement_and_valency(model, good, bad):
    assert bits(model, good) < bits(model, bad) - 2


def test_the_next_words_total_one_and_every_sentence_is_finite(model):
    parser = model.parser()
    for word in ["near", "wren", "blorfs", "the", "the", "7", "sleeps"]:
        assert math.fsum(p for _, p in parser.next_words(10_000)) == pytest.approx(1)
        assert math.isfinite(parser.feed(word))
    assert math.isfinite(parser.end_surprisal())


def test_words_come_from_the_list_too_but_not_those_that_are_cut(model):
    assert model.surprisal("The wrens hoot.")["status"] == ["ok"] * 3
    assert "don't" not in model.compiled.vocabulary


def test_surprisal_matches_the_oracle(trees):
    grammar = pgdsl.induce_broad(trees, states=6, fragments=0, jobs=1).grammar
    listed = [
        Rule(each.head, (Word(word),), weight)
        for each in grammar.word_lists
        for word, weight in zip(each.words, each.weights, strict=True)
    ]
    # The oracle knows no classes, so each stands in as a word.
    rules = [
        Rule(r.head, tuple(s if isinstance(s, str) else Word(s.name) for s in r.body), r.weight)
        for r in grammar.rules
    ]
    words = ["the", "owls", "see", "the", "yak", "."]
    expected = oracle.surprisals(attrs.evolve(grammar, rules=(*rules, *listed)), words)

    found = Model.from_grammar(grammar).engine.score([words])[0].surprisal

    assert list(found) == pytest.approx(expected, abs=1e-6)


def test_trees_show_heads_and_functions(model):
    assert str(model.parses("The owl sees the yak.")[0].tree) == (
        "(ROOT (S-root (NP-nsubj (DET-det the) (NOUN-hd owl)) (VERB-hd sees) "
        "(NP-obj (DET-det the) (NOUN-hd yak)) (PUNCT-punct .)))"
    )


def test_a_word_group_is_no_tag(model):
    rows = model.surprisal("DET NOUN VERB PUNCT", tags=True)
    assert rows["status"] == ["ok"] * 4
    assert model.surprisal("@words", tags=True)["status"] == ["unknown_word"]


def test_words_can_be_added_with_a_tag(model, tmp_path):
    (tmp_path / "words.txt").write_text("gnus 5 NOUN\nwren 5 NOUN\n")
    extended = Model.from_grammar(model.extend(words=tmp_path / "words.txt").grammar)

    assert extended.surprisal("The gnus hoot.")["status"] == ["ok"] * 3
    assert bits(extended, "The wren hoots.") == pytest.approx(bits(model, "The wren hoots."), 0.01)


def test_the_grammar_is_the_same_after_an_interruption_and_on_two_cores(
    trees, tmp_path, monkeypatch
):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 60_000)
    monkeypatch.setattr("pgdsl.treebanks.sources._BLOCK_BYTES", 10_000)
    whole = pgdsl.induce_broad(trees, states=60, jobs=1)

    def interrupt(note):
        if note.startswith("stage 1"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pgdsl.induce_broad(trees, states=60, jobs=2, checkpoint=tmp_path, report=interrupt)
    stages, next_stage = [], Trainer.next_stage
    monkeypatch.setattr(
        Trainer, "next_stage", lambda *a: stages.append(a[1].number) or next_stage(*a)
    )

    assert pgdsl.induce_broad(trees, states=60, jobs=2, checkpoint=tmp_path) == whole
    assert stages[0] == 1
    assert "Read 600 trees" in whole.notes[0]


def test_a_cluster_gives_the_same_grammar(trees):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    options |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        remote = pgdsl.induce_broad(trees, states=0, scheduler=cluster.scheduler_address)
    assert remote == pgdsl.induce_broad(trees, states=0, jobs=1)


def test_the_command_writes_a_grammar_and_leaves_nothing_else(cli, trees, tmp_path):
    (tmp_path / "list.txt").write_text("wren 3\n")
    output = tmp_path / "owls.pg.xz"
    outcome = cli(
        "induce", trees, "--broad", "-j1", "--frequencies", tmp_path / "list.txt", "-o", output
    )

    assert outcome.status == 0, outcome.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["list.txt", "owls.pg.xz"]
    assert [row["status"] for row in cli("run", output, stdin="The wren hoots.").rows] == ["ok"] * 3
    assert (
        "--parents does not go with --broad" in cli("induce", trees, "--broad", "--parents=1").err
    )
    assert "--states needs --refine or --broad" in cli("induce", trees, "--states=9").err


def _flat_tree(length, relation):
    rows = (f"{n}\towl\t_\tNOUN\t_\t_\t1\t{relation}\t_\t_\n" for n in range(2, length + 1))
    return f"1\towl\t_\tNOUN\t_\t_\t0\troot\t_\t_\n{''.join(rows)}\n"


@pytest.mark.parametrize("length", [1, pieces.MOST_TOKENS + 1])
def test_a_first_file_that_says_little_does_not_choose_the_scheme(trees, tmp_path, length):
    (tmp_path / "title.conllu").write_text(_flat_tree(length, "conj"))
    treebank = Treebank([tmp_path / "title.conllu", trees], weights={"title.conllu": 2})

    assert "the scheme ud accepts" in pgdsl.induce_broad(treebank, states=0, jobs=1).notes[0]


def test_a_later_file_with_another_annotation_is_refused(tmp_path):
    (tmp_path / "a.conllu").write_text(_flat_tree(10, "conj") * 500)
    (tmp_path / "b.conllu").write_text(_flat_tree(10, "cj") * 500)

    with pytest.raises(InputError, match=r"ud knows only 10% of the tokens in .*b\.conllu"):
        pgdsl.induce_broad(Treebank(tmp_path, weights={"b.conllu": 2}), states=0, jobs=1)


def test_with_spacy_patterns_name_the_raw_texts(tmp_path, monkeypatch):
    parses = {"new": agreeing_conllu(40), "test": agreeing_conllu(9), "older": agreeing_conllu(30)}
    for name in ("new.txt", "old/older.txt", "test.txt"):
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text("Owls hoot.")
    (tmp_path / "texts" / "blank.txt").write_text(" \n")
    for name, conllu in parses.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "trees.conllu").write_text(conllu)
    folders = [tmp_path / name for name in parses]
    monkeypatch.setattr("pgdsl.treebanks.broad.training.annotate", lambda *_, **__: folders)
    raw = Treebank(tmp_path / "texts", weights={"old": 3}, hold_out=["test.txt"])
    parsed = Treebank(folders[::2], weights={"older": 3})

    found = pgdsl.induce_broad(raw, spacy="en_owls", states=0, jobs=1)

    assert found == pgdsl.induce_broad(parsed, states=0, jobs=1)


def test_a_listed_word_keeps_its_letters(trees):
    listed = {"Fußweg": 5, "fussweg": 1, "λόγος": 3}
    grammar = pgdsl.induce_broad(trees, states=0, frequencies=listed, jobs=1).grammar

    assert {"fußweg", "λόγος"} <= {word for each in grammar.word_lists for word in each.words}


@pytest.mark.parametrize("frequency", [-1, math.nan, math.inf])
def test_a_frequency_that_is_no_count_is_refused(trees, frequency):
    with pytest.raises(InputError, match="frequencies must be finite"):
        pgdsl.induce_broad(trees, frequencies={"wren": frequency})


def test_a_contraction_is_one_word_and_a_second_root_joins_the_first():
    rows = [
        "1 Geh 0 root",
        "2-3 zum _ _",
        "2 zu 4 case",
        "3 dem 4 det",
        "4 Zug 1 obl",
        "5 ! 0 root",
    ]
    text = "".join("{}\t{}\t_\tX\t_\t_\t{}\t{}\t_\t_\n".format(*row.split()) for row in rows)

    tokens, _ = pieces.read_tokens(pieces.Piece([Document("a", text.encode())], 1))

    assert tokens["form"].texts[:4] == ["Geh", "zum", "Zug", "!"]
    assert tokens.heads.tolist() == [4, 2, 0, 0, 4]


def test_a_broken_tree_is_refused_with_its_line_or_else_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 5_000)
    monkeypatch.setattr("pgdsl.treebanks.sources._BLOCK_BYTES", 1_000)
    sound = agreeing_conllu(60)
    cycle = "1\ta\t_\tX\t_\t_\t2\tdep\t_\t_\n2\tb\t_\tX\t_\t_\t1\tdep\t_\t_\n\n"
    path = tmp_path / "owls.conllu.gz"
    path.write_bytes(gzip.compress(f"{sound}1\tshort\n\n{cycle}".encode()))

    with pytest.raises(InputError, match=f"(?s)gz:{sound.count(chr(10)) + 1}: .*no whole tree"):
        pgdsl.induce_broad(path, jobs=1)
    notes = pgdsl.induce_broad(Treebank(path, skip_broken=True), states=0, jobs=1).notes
    assert "Skipped 2 broken trees" in notes[1]


def test_what_cannot_work_is_refused_before_the_work(trees, tmp_path, monkeypatch):
    (tmp_path / "a.mrg").write_text("(S (N owls) (V hoot))")
    with pytest.raises(InputError, match="which is penn"):
        pgdsl.induce_broad(tmp_path / "a.mrg")
    with pytest.raises(InputError, match="no scheme called klingon"):
        pgdsl.induce_broad(trees, scheme="klingon")
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    with pytest.raises(InputError, match=r"extra \[frequencies\]") as refusal:
        pgdsl.induce_broad(trees, frequencies="en")
    assert "pip install" in refusal.value.hint


def test_a_word_with_vowel_signs_is_a_word_of_letters():
    vocabulary = build_vocabulary(["किताब"], np.ones(1), np.ones(1, int), {"हिंदी": 0.5}, 10)

    assert vocabulary.words == ["किताब", "हिंदी"]


@pytest.mark.parametrize("weight", [0.1, 8])
def test_a_weight_does_not_change_which_words_were_seen_once(weight):
    words, seen = ["the", "owl", "yak", "owl/hen"], np.array([9, 4, 1, 1])
    plain = build_vocabulary(words, 1.0 * seen, seen, LISTED, 10)

    weighted = build_vocabulary(words, weight * seen, seen, LISTED, 10)

    assert weighted.words == plain.words
    assert weighted.are_novel.tolist() == [False, False, True, True]
    assert weighted.probabilities == pytest.approx(plain.probabilities)


def test_a_heavy_weight_makes_an_unknown_word_no_dearer(tmp_path):
    novel = "1\t{}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
    path = tmp_path / "owls.conllu"
    path.write_text(agreeing_conllu(60) + "".join(novel.format(f"b{c}rf") for c in "aeiouy"))
    weighted = (Treebank(path, weights={path.name: weight}) for weight in (1, 20))
    grammars = (pgdsl.induce_broad(each, states=0, jobs=1).grammar for each in weighted)

    plain, heavy = (bits(Model.from_grammar(grammar), "glorf") for grammar in grammars)

    assert heavy == pytest.approx(plain, abs=0.5)
