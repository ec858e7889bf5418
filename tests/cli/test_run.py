import csv
import gzip
import lzma
import math
import os
import select
import subprocess
import sys
import unicodedata

import pytest

from pgdsl.scoring.measures.catalogue import MEASURES

OWLS = """
%start S
S -> NP V [3] | NP ',' Adv ',' V [1]
NP -> 'the' N
N -> 'owl' [3] | 'bär' [1]
Adv -> 'sadly' | 'however'
V -> 'hoots' '.' [1] | 'did' "n't" 'hoot' '.' [1]
"""


@pytest.fixture
def run(cli, tmp_path):
    def run(grammar, text, *options):
        (tmp_path / "g.pg").write_text(grammar, "utf-8")
        return cli("run", tmp_path / "g.pg", "--surprisal", *options, stdin=text)

    return run


def column(outcome, name):
    return [row[name] for row in outcome.rows]


def numbers(outcome, name="surprisal"):
    values = [math.nan if cell == "NA" else float(cell) for cell in column(outcome, name)]
    return pytest.approx(values, abs=1e-9, nan_ok=True)


def test_the_edges_of_a_sentence(run):
    grammar = "S -> 'ja' [0.25] | 'nee' [0.75]"
    header = "sentence_id\ttoken_id\ttoken\tsurprisal\tstatus\n"
    assert run(grammar, "ja").out == header + "1\t1\tja\t2.0\tok\n"
    assert run(grammar, "ja", "--eos").out.endswith("ok\n1\t2\t</s>\t0.0\tok\n")
    assert run(grammar, " \n\n")[:2] == (0, header)


def test_counts_and_missing_weights_are_normalised_in_any_order_of_rules(run):
    rules = ["S -> N V", "N -> 'uil' [3]", "N -> 'mus' [1]", "V -> 'roept' | 'slaapt' | 'eet'"]
    first, second = (run("\n".join(["%start S", *r]), "uil eet") for r in (rules, rules[::-1]))
    assert numbers(first) == [math.log2(4 / 3), math.log2(3)] and first.out == second.out


def test_the_unit_is_stated(run):
    grammar = "S -> 'a' [0.125] | 'b' [0.875]"
    bits, nats = run(grammar, "a"), run(grammar, "a", "--unit", "nats")
    assert numbers(bits) == [3] and "in bits" in bits.err
    assert numbers(nats) == [math.log(8)] and column(nats, "unit") == ["nats"]


@pytest.mark.parametrize("declaration", ["", "%tokens penn\n%case lower"])
def test_a_word_is_the_sum_of_its_tokens(run, declaration):
    text = "The owl, sadly, didn’t hoot."
    words, tokens = (run(declaration + OWLS, text, "--by", by) for by in ("word", "token"))
    assert column(words, "token") == text.split()
    assert numbers(words) == [0, 2 + math.log2(4 / 3), 1, 1, 0]
    assert " ".join(column(tokens, "token")) == "the owl , sadly , did n't hoot ."
    assert "".join(column(tokens, "word_id")) == "122334455"
    assert numbers(tokens) == [0, math.log2(4 / 3), 2, 1, 0, 1, 0, 0, 0]


def test_marks_that_a_grammar_lacks_are_skipped_and_counted(run):
    grammar = "S -> 'ich' 'glaube' 'dass' 'die' N\nN -> 'Lehrerin' | 'Frau'"
    text = "Ich glaube, dass – die Lehrerin."
    words = run(grammar, text)
    assert numbers(words) == [0, 0, 0, math.nan, 0, 1]
    assert column(words, "status") == ["ok", "ok", "ok", "skipped", "ok", "ok"]
    assert 'skipped marks that the grammar lacks: ",", "--", "."' in words.err
    assert column(run(grammar, text, "--by", "token"), "status").count("skipped") == 3


def test_the_parser_restarts_at_each_sentence_of_a_line(run):
    text = "\nThe owl hoots. The bär hoots.\nThe owl hoots."
    outcome = run(OWLS, text, "--line-numbers")
    assert "".join(column(outcome, "sentence_id")) == "111222333"
    assert "".join(column(outcome, "line")) == "222222333"
    assert set(column(outcome, "status")) == {"ok"}
    assert "impossible" in column(run(OWLS, text, "--no-split"), "status")


def test_a_dead_sentence_is_explained_and_spares_the_others(run):
    outcome = run(
        "%start S\nS -> 'de' 'uil' 'roept'", "de roept uil\nde uil\nde wug zork\nde uil roept"
    )
    assert outcome.status == 0
    assert numbers(outcome) == [0, math.inf, math.nan, 0, 0, 0, math.inf, math.nan, 0, 0, 0]
    assert " ".join(column(outcome, "status")) == (
        "ok impossible not_reached ok unfinished ok unknown_word unknown_word ok ok ok"
    )
    assert outcome.err.splitlines()[:5] == [
        'sentence 1: word 2, "roept", is impossible after "de"',
        '  could have come there: "uil" (1)',
        'sentence 2: unfinished after "de uil"',
        '  could have come there: "roept" (1)',
        'sentence 3: word 2, "wug", is not in the grammar',
    ]
    assert "3 sentences failed: 1 impossible, 1 unknown_word, 1 unfinished" in outcome.err


def test_a_failure_inside_a_word_shows_what_was_read_of_it(run):
    outcome = run("%start S\nS -> 'de' 'uil' 'roept' '.'", "De uil.")
    assert 'word 2, ".", is impossible after "De uil"' in outcome.err


def test_an_unfinished_sentence_dies_at_its_end(run):
    outcome = run("NP -> NP 'en' NP [0.25] | 'Kees' [0.75]", "Kees en", "--eos")
    assert numbers(outcome) == [0, 2, math.inf]
    assert column(outcome, "status") == ["ok", "ok", "unfinished"]


def test_unknown_words_are_counted_and_flagged(run, tmp_path):
    grammar = "%unknown\nS -> 'de' N\nN -> 'uil' [3] | <*> [1]"
    (tmp_path / "t.txt").write_text("de uil\nde wug\nde uil")
    outcome = run(grammar, "", tmp_path / "t.txt")
    assert '1 unknown word: "wug"; --coverage lists them by item' in outcome.err
    assert column(outcome, "status") == ["ok", "ok", "ok", "unknown_class", "ok", "ok"]
    assert 2 < float(outcome.rows[3]["surprisal"]) < math.inf
    assert [[*row.values()] for row in run(grammar, "de uil\nde wug!", "--coverage").rows] == [
        ["2", "2", "wug!", "wug", "line 2"]
    ]


@pytest.mark.parametrize(("text", "lacking"), [("de uil", "none"), ("de wug", "1")])
def test_coverage_says_how_many_words_are_unknown(run, text, lacking):
    outcome = run("%unknown\nS -> 'de' N\nN -> 'uil' [3] | <*> [1]", text, "--coverage")
    assert f"lacks {lacking} of the 2 words" in outcome.err
    assert outcome.out.startswith("sentence_id\t")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "NFD"])
def test_any_encoding_on_standard_input(run, encoding):
    text = "The Bär didn’t hoot.\r\n"
    data = (
        unicodedata.normalize("NFD", text).encode() if encoding == "NFD" else text.encode(encoding)
    )
    assert run(OWLS, data).out == run(OWLS, text.strip()).out


@pytest.mark.parametrize(("extension", "pack"), [("gz", gzip.compress), ("xz", lzma.compress)])
def test_packed_text_is_read_as_a_stream(run, tmp_path, extension, pack):
    path, text = tmp_path / f"t.txt.{extension}", "The bär hoots.\n" * 3
    path.write_bytes(pack(text.encode()))
    assert run(OWLS, "", path).out == run(OWLS, text).out
    path.write_bytes(path.read_bytes()[:-9])
    assert "is damaged" in run(OWLS, "", path).err


def test_measures_combine_from_tokens_to_words(run):
    names = "log_prefix_probability,next_word_entropy,next_words,syntactic_surprisal"
    outcome = run(
        OWLS, "The owl, sadly, hoots.", "-m", names, "-m", "lexical-surprisal", "--top", 1
    )
    assert numbers(outcome, "log_prefix_probability") == [
        math.log2(p) for p in (1, 3 / 16, 3 / 32, 3 / 64)
    ]
    assert numbers(outcome, "next_word_entropy") == [0, 2 - 0.75 * math.log2(3), 1, 1]
    word, probability = outcome.rows[1]["next_words"].split()
    assert (word, float(probability)) == ("owl", pytest.approx(0.75))
    parts = [float(r["syntactic_surprisal"]) + float(r["lexical_surprisal"]) for r in outcome.rows]
    assert numbers(outcome) == parts


@pytest.mark.parametrize("by", ["word", "token", "sentence"])
@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_is_named_in_the_help_and_survives_dead_sentences(run, cli, measure, by):
    assert measure in cli("run", "--help").out
    grammar = f"%function '-'{OWLS}"
    outcome = run(grammar, "The owl — hoots.\nowl the\n--", "-m", measure, "--by", by, "--eos")
    assert outcome.status == 0 and column(outcome, measure)[0] != "NA"


def test_tags_give_unlexicalised_surprisal(run):
    grammar = "S -> D N [3] | N [1]\nD -> 'de'\nN -> 'uil' | 'mus'"
    assert numbers(run(grammar, "N\nde/D wug/N", "--tags")) == [2, math.log2(4 / 3), 0]


def test_a_sweep_tells_a_lost_sentence_from_an_impossible_one(run):
    grammar = "S -> A 'x' [3] | B 'y' [1]\nA -> 'a' 'b'\nB -> 'a' 'b'"
    outcome = run(grammar, "a b y\na b a", "--beam", "1,exact", "--by", "sentence")
    assert [(row["sentence_id"], row["beam"], row["status"]) for row in outcome.rows][:2] == [
        ("1", "1", "lost_to_beam"),
        ("1", "exact", "ok"),
    ]
    assert column(outcome, "status")[3] == "impossible"


def corpus(size):
    forms = ["The owl hoots.", "The bär, sadly, didn't hoot.", "owl the", "The wug hoots."]
    return "\n".join(forms[number**2 % 7 % 4] for number in range(size))


def test_rows_and_messages_do_not_depend_on_the_workers(run):
    one, three = (run(OWLS, corpus(3000), "--eos", "--jobs", jobs) for jobs in (1, 3))
    assert one == three and one.rows[-1]["sentence_id"] == "3000"
    assert one.err.count("\nsentence ") < 25


def test_a_pipe_is_answered_while_it_is_open_without_polars_in_any_locale(tmp_path):
    (tmp_path / "g.pg").write_text(OWLS, "utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "pgdsl", "run", tmp_path / "g.pg", "-j2"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    with (
        (tmp_path / "imports").open("w") as imports,
        subprocess.Popen(command, **pipes, stderr=imports, env=environment) as process,
    ):
        process.stdin.write("The bär hoots.\n".encode())
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 300)[0]
        assert "\tbär\t".encode() in process.communicate()[0]
    assert "polars" not in (tmp_path / "imports").read_text()


@pytest.mark.parametrize(
    ("arguments", "text", "status", "message"),
    [
        (["--beam", "0"], "", 2, "a beam's width"),
        (["-m", "entropi"], "", 2, "did you mean entropy?"),
        (["-o", "x.docx"], "", 2, "must end in"),
        (["--by", "region"], "", 1, "no regions"),
        (["missing.txt"], "", 1, "cannot read missing.txt"),
        (["The owl hoots."], "", 1, "pipe it in"),
        (["-o", "missing/x.tsv"], "", 1, "cannot write"),
        ([], "item,sentence\n1,The owl hoots.", 1, "--format table"),
        ([], "1\tThe owl hoots.\n2\tThe owl hoots.", 1, "--format table"),
    ],
)
def test_mistakes_get_a_message_and_no_rows(run, arguments, text, status, message):
    outcome = run(OWLS, text, *arguments)
    assert (outcome.status, outcome.out) == (status, "") and message in outcome.err


@pytest.mark.parametrize("name", ["dutch", "english", "english-parent", "english-empty"])
def test_reference_grammars(cli, shared, name):
    path = shared / "reference" / name
    outcome = cli("run", f"{path}.pcfg", f"{path}.txt", "--surprisal", "--tokenized", "--eos")
    with path.with_suffix(".expected.tsv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    found = {(row["sentence_id"], row["token_id"]): row for row in outcome.rows}
    assert expected
    for row in expected:
        ours = found[row["sentence_id"], row["token_id"]]
        assert ours["status"] == "ok"
        assert abs(float(ours["surprisal"]) - float(row["surprisal"])) < 1e-6
