"""Tables as real studies have them give the values of their sentences, or say what is wrong."""

import datetime
import math
import re

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from pgdsl import Model
from pgdsl.errors import InputError
from pgdsl.io.tables import read_table
from pgdsl.studies.run_tables import read_run

GRAMMAR = """
S -> NP VP
NP -> 'the' N [3] | 'the' N ',' 'sadly' ',' [1]
N -> 'owl' [4] | 'mouse' [2] | 'NA' [1] | '50' '%' [1]
VP -> 'hoots' '.' [3] | 'sees' NP '.' [1]
"""
OWL, MOUSE = "The owl hoots.", "The mouse sees the owl."


@pytest.fixture(scope="module")
def model():
    return Model.from_text(GRAMMAR)


@pytest.fixture(scope="module")
def score(model, tmp_path_factory):
    """Score a file in which `` / `` parts the lines."""
    path = tmp_path_factory.mktemp("stimuli") / "items.csv"

    def score(text, **options):
        path.write_text(text.replace(" / ", "\n"), "utf-8")
        return model.score_stimuli(path, jobs=1, **options)

    return score


def word_rows(row, *sentences, first=1):
    """Spell out a row for each word, from its {item}, position {at}, {word} and {sentence}."""
    return " / ".join(
        row.format(item=item, at=at, word=word, sentence=sentence)
        for item, sentence in enumerate(sentences, 1)
        for at, word in enumerate(sentence.split(), first)
    )


def both(row, **options):
    return word_rows(row, OWL, MOUSE, **options)


IBEX = "# / # Results on Monday. / #     1. Time results were received. / "
LAYOUTS = {
    "ids typed once": ("item,word / 1,The / ,owl / ,hoots. / 2,The / ,mouse / ,sees the owl.", {}),
    "ids and conditions typed once": (
        "item,cond,word / 1,a,The / ,,owl / ,,hoots. / ,b,The / ,,mouse / ,,sees the owl.",
        {},
    ),
    "ids that R has made NA": (
        "item,zone,word / 1,1,The / NA,2,owl / NA,3,hoots. / 2,1,The / NA,2,mouse sees the owl.",
        {},
    ),
    "a condition on the critical row only": (
        "item,cond,word / 1,,The / 1,a,owl / 1,,hoots. / 2,,The mouse / 2,b,sees / 2,,the owl.",
        {},
    ),
    "R's empty regions": (
        '"item","a","b","c" / 1,"The owl",NA,"hoots." / 2,"The mouse","sees the owl.",NA',
        {"region_columns": "a,b,c"},
    ),
    "other empty regions": (
        "a,b,c / The owl,-,hoots. / The mouse,sees the owl.,#N/A",
        {"region_columns": "a,b,c"},
    ),
    "R's missing conditions": (f"a,b / {OWL},NA / NA,{MOUSE}", {"condition_columns": "a,b"}),
    "pivoted regions": (
        "item,word / 1,The owl / 1,hoots. / 1,NA / 2,The mouse / 2,sees / 2,the owl.",
        {},
    ),
    "pivoted regions with an empty one": (
        "item,word / 1,The owl / 1,NA / 1,hoots. / 2,The mouse / 2,sees / 2,the owl.",
        {},
    ),
    "a region that one item lacks": (
        "item,region,word / 1,1,The owl / 1,3,hoots. / 2,1,The mouse / 2,2,sees / 2,3,the owl.",
        {},
    ),
    "regions that R has pasted": (
        "sentence / *The|owl|NA|hoots. / The mouse|sees|the owl.",
        {"region_mark": "|"},
    ),
    "numbered regions": (
        "1,2 / The owl,hoots. / The mouse,sees the owl.",
        {"region_columns": "1,2"},
    ),
    "a condition called context": (
        "item,context,word / " + both("{item},level {item},{word}"),
        {},
    ),
    "A-maze": (f"a;1;{OWL} / b;1;{MOUSE}", {"sentence_column": 3}),
    "no header and no numbers": (f"a,{OWL} / b,{MOUSE}", {"sentence_column": "2"}),
    "a header, and columns by number": (f"item,s / 1,{OWL} / 2,{MOUSE}", {"sentence_column": 2}),
    "a stated header": (f"a,b / x,{OWL} / y,{MOUSE}", {"sentence_column": 2, "header": True}),
    "Ibex": (
        IBEX + both("17,abc,DashedSentence,{item},{at},{word},310 / # next", first=1),
        {"word_column": 6, "position_columns": [4, 5]},
    ),
    "Linger": (
        both("4 owls {item} a {at} {word} - 310", first=0),
        {"word_column": 6, "position_columns": "3,5"},
    ),
    "Dundee": ("WORD  TEXT  WNUM / " + both("{word:10} {item}  {at}"), {}),
    "write.table": ('"item" "word" / ' + both('"{item}{at}" {item} "{word}"'), {}),
    "jsPsych": (f"stimulus,rt / <p>The&nbsp;<b>owl</b><br>hoots.</p>,1 / {MOUSE},2", {}),
    "judgements": (f"sentence / *{OWL} / ?? {MOUSE}", {}),
    "EyeLink": ("TRIAL_INDEX,IA_ID,IA_LABEL / " + both("{item},{at},{word} "), {}),
    "MECO": ("subid,trialid,sentnum,ianum,ia / " + both("s1,{item},1,{at},{word}"), {}),
    "GECO": (
        "PART,TRIAL,WORD_ID,WORD_ID_WITHIN_TRIAL,WORD / "
        + both("1,{item},1-{item}-{at},{at},{word}"),
        {},
    ),
    "positions in tens": ("item,position,word / " + both("{item},{at}0,{word}"), {}),
    "words without their stops": (
        "item,word,sentence / " + re.sub(r"\.,", ",", both("{item},{word},{sentence}")),
        {"word_column": "word"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_the_values_of_its_sentences(model, score, layout):
    text, options = LAYOUTS[layout]
    table, plain = score(text, **options), model.surprisal([OWL, MOUSE], jobs=1)
    for name in ("sentence_id", "token", "surprisal"):
        assert [row[name] for row in table if row["token"]] == plain[name]


@pytest.mark.parametrize(
    "text",
    [
        "id,word / 1,The / 1,owl / 2,The / 2,mouse",
        "item,type,word / 1,a,The / 1,a,owl / 1,b,The / 1,b,mouse",
        "id,word / 1,The / ,owl / 2,The / ,mouse",
        "word / The / owl /  / The / mouse",
        "item,pos,word / 1,2,owl / 1,1,The / 2,1,The / 2,2,mouse",
    ],
)
def test_columns_of_other_names_are_known_by_what_they_hold(score, text):
    assert score(text, by="sentence")["text"] == ["The owl", "The mouse"]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("id,word / 1,the / 1,owl / 2,the / 2,mouse", ["the owl", "the mouse"]),
        ("item,line,word / 1,1,Owls / 1,1,see / 1,2,Mary / 1,2,now.", ["Owls see Mary now."]),
        ("context,word / NA,The / The owl,hoots.", ["The", OWL]),
        ("sentence" + " / Die Lehrer*innen lachen." * 3, ["Die Lehrer*innen lachen."] * 3),
        ("sentence" + " / We love #owls." * 3, ["We love #owls."] * 3),
    ],
)
def test_a_guess_leaves_ordinary_text_as_it_is(score, text, sentences):
    assert score(text, by="sentence")["text"] == sentences


@pytest.mark.parametrize("ending", ["tsv", "csv", "parquet", "xlsx", "jsonl"])
def test_a_row_without_a_word_keeps_its_place_and_is_no_word_later(cli, tmp_path, ending):
    (grammar := tmp_path / "g.pg").write_text(GRAMMAR)
    (items := tmp_path / "items.csv").write_text("item,word\n1,\n1,The\n1,owl\n1,\n1,hoots.")
    output = tmp_path / f"words.{ending}"
    assert cli("run", grammar, items, "--beam", "8,9", "-j1", "-o", output).status == 0
    table = read_table(output)
    assert table.texts("token")[::2] == ["", "The", "owl", "", "hoots."]
    assert table.texts("status")[::2] == ["skipped", "ok", "ok", "skipped", "ok"]
    assert (table.texts("beam"), table.texts("item")) == (["8", "9"] * 5, ["1"] * 10)
    assert read_run(output).texts("token")[::2] == OWL.split()


def test_what_was_assumed_is_said(score):
    [summary] = score(LAYOUTS["ids typed once"][0]).notes
    assert 'read the words from the column "word", in the order of the rows' in summary
    assert 'texts are told apart by the column "item"' in summary
    assert "filled item down" in summary


def test_items_typed_once_over_their_conditions_are_filled_but_fillers_are_not(score):
    rows = f"item,condition,sentence / 1,a,{OWL} / ,b,{OWL} / 2,a,{OWL} / ,b,{OWL}"
    assert score(rows, by="sentence")["item"] == list("1122")
    assert score(f"{rows} / ,filler,{OWL}", by="sentence")["item"][-1] == ""


def test_the_word_na_and_ibexs_commas_stay(score):
    assert score("word / The / NA / hoots.")["status"] == ["ok"] * 3
    assert score("sentence / The owl%2C sadly%2C hoots.")["token"][1:3] == ["owl,", "sadly,"]


@pytest.mark.parametrize("flags", [",,1", "0,0,1", "FALSE,FALSE,TRUE", ",,x", "3,3,3", "3,,"])
def test_a_critical_word_is_flagged_or_numbered(score, flags):
    rows = zip("123", OWL.split(), flags.split(","), strict=True)
    table = score(" / ".join(["position,word,c", *map(",".join, rows)]), critical="c")
    assert table["offset"] == [-2, -1, 0]
    assert "critical words: hoots." in table.notes[-1]


@pytest.mark.parametrize(
    ("text", "options", "places"),
    [
        (f"sentence,c / {OWL},Hoots / {MOUSE},the owl / {OWL},", {}, [3, 4]),
        (f"a,b,c / {OWL},{MOUSE},owl", {"condition_columns": "a,b"}, [2, 5]),
        (
            f"a,b,c,d / {OWL},{MOUSE},hoots,mouse / {MOUSE},{OWL},sees,owl",
            {"condition_columns": "a,b", "critical": "c,d"},
            [3, 2, 3, 2],
        ),
        ('a,b,c / The owl,", sadly, hoots.",hoots', {"region_columns": "a,b"}, [4]),
        ("word,c / The,owl / owl,owl / hoots.,", {}, [2]),
    ],
)
def test_the_critical_column_may_have_the_word_itself(score, text, options, places):
    table = score(text, **{"critical": "c"} | options)
    assert [row["position"] for row in table if row["offset"] == 0] == places
    assert "critical words: " in table.notes[-1]


def test_a_flagged_region_counts_the_words_before_it(score):
    table = score("word,c / The mouse,0 / sees,1 / the owl.,1", critical="c")
    assert table["offset"] == [-2, -1, 0, 1, 2]


@pytest.mark.parametrize(
    ("text", "options", "kept"),
    [
        (f"item,position,word,sentence / 1,2,mouse,{MOUSE} / 1,3,sees,{MOUSE}", {}, [1, 2]),
        (f"item,position,word,sentence / 1,4,the,{MOUSE}", {}, [3]),
        (f"item,word,sentence / 1,sees,{MOUSE} / 2,owl,{MOUSE}", {}, [2, 4]),
        ("item,word / The,mouse / The mouse,sees", {"context_column": "item"}, [1, 2]),
        ("context,word / The mouse sees ___,the / The,mouse", {}, [3, 1]),
        (
            "Text_ID,Text,Word_Number,Sentence_Number,Word / "
            f"1,{OWL} {MOUSE},2,1,owl / 1,{OWL} {MOUSE},5,2,mouse",
            {},
            [6, 1],
        ),
    ],
)
def test_words_are_read_in_the_context_that_the_table_gives(model, score, text, options, kept):
    whole = model.surprisal(f"{MOUSE} {OWL}", jobs=1)
    table = score(text, word_column="word", **options)
    assert all(table[name] == [whole[name][i] for i in kept] for name in ("token", "surprisal"))


@given(st.permutations(range(8)), st.sampled_from(["word", "token", "region"]))
def test_rows_come_back_in_the_users_order(model, order, by):
    rows = [(i, n, w) for i, s in enumerate([OWL, MOUSE]) for n, w in enumerate(s.split(), 1)]
    sheet = dict(zip(("item", "zone", "word"), zip(*(rows[i] for i in order)), strict=True))  # noqa: B905
    table = model.score_stimuli(sheet | {"row": range(8)}, by=by, jobs=1)
    costs = [math.fsum(r["surprisal"] for r in table if r["row"] == str(n)) for n in range(8)]
    plain = model.surprisal([OWL, MOUSE], jobs=1)["surprisal"]
    assert table["row"] == sorted(table["row"])
    assert costs == pytest.approx([plain[i] for i in order])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "item,position,word / 1,2,owl / 1,3,hoots.",
            {},
            'position 2, with "owl": the word before',
        ),
        ("item,position,word / 1,0,The / 1,1,owl / 2,1,Anne / 2,2,left", {}, "item 2 begins at"),
        ("item,index,word / 1,2,owl / 1,3,hoots.", {}, "item 1 begins at index 2"),
        ("start,word / The owl,hoots. / The owl,sees", {}, "--context-column start"),
        ("sentence,word / The owl,hoots. / The mouse,sees", {}, "--context-column sentence"),
        ("context,sentence / The owl,hoots.", {}, "--region-columns context,sentence"),
        ("word,c / The, / owl, / hoots.,2", {"critical": "c"}, "the rows disagree"),
        (f"sentence,c / {MOUSE},the", {"critical": "c"}, "is at positions 1, 4"),
        (f"sentence,c / {OWL},hoot", {"critical": "c"}, '"hoot" is not in: The owl'),
        (f"sentence,c / {OWL},2 / {OWL},3 / {OWL},owl", {"critical": "c"}, "not a number"),
        ("word,c / The,owl / owl,the / hoots.,", {"critical": "c"}, "the rows disagree"),
        ("word,c / The owl,2 / hoots.,2", {"critical": "c"}, "may count regions or words"),
        (f"sentence,c / {OWL},TRUE", {"critical": "c"}, "whether there is a critical word"),
        ("item,sentence / 1,The owl, sadly, hoots.", {}, "4 cells, under a header of 2"),
        (
            "zone,word,c / 1,The,3 / 2,,3 / 3,owl,3 / 4,hoots.,3",
            {"critical": "c"},
            "may count words, or be a value of zone",
        ),
        (
            "item,zone,word,c / 1,1,Owls,2 / 1,2,hoot.,2 / 2,3,The,3 / 2,4,owl,3 / 2,5,hoots.,3",
            {"critical": "c"},
            "item 2: the critical position 3 may count words",
        ),
        (
            f"item,word,sentence / 1,owl,{OWL} / 1,hoots,{OWL} / 2,mose,{MOUSE} / 2,sees,{MOUSE}",
            {"word_column": "word"},
            "item 2.*: its words are not found in sentence",
        ),
        ("zone,word / 1,The / 3,hoots.", {}, "has no row for zone 2"),
        ("item,word / The,owl / The owl,hoots.", {}, "whole sentence.*--context-column item"),
        ("item,word,sentence / 1,owl,The / 2,hoots,The owl", {"word_column": "word"}, "whole sent"),
        ("item,sentence,word / 1,The ___ hoots.,owl", {}, "a blank to fill in"),
        ("item,word / ,The / 1,owl / ,hoots.", {}, "row 2, column item is empty"),
        ("item,word / 1,The / 1,owl / ,sees / 1,mice.", {}, "row 4, column item is empty"),
        ("item,word / 1,The / 1,owl / 2,A / 2,mouse / 1,hoots.", {}, "is of item 1 again"),
        ("word / " + " / ".join("abcdefgh"), {}, "alphabetical order"),
        ("item,region,text / 1,1,The owl / 1,2,hoots.", {}, "--word-column text"),
        ("stimulus / The / owl / hoots.", {}, "--word-column stimulus"),
        (f"a;1;{OWL} / b;1;{MOUSE}", {}, "has no header.*3 is 'The owl hoots.'"),
        (f"a;1;{OWL} / b;1;{MOUSE}", {"sentence_column": 2}, "column 2 of .* has no words"),
        (LAYOUTS["Ibex"][0], {"word_column": "word"}, "has no header"),
        ("sentence / The|owl hoots. / The owl|hoots.", {}, "--region-mark '\\|'"),
        ("sentence / The_owl hoots. / The_mouse hoots.", {}, "--region-mark '_'"),
        (f"sentence,c / {OWL},1 / {MOUSE},1", {"critical": "c"}, "has only 1"),
        ("zone,word,c / 0,The,2 / 1,owl,2 / 2,hoots.,2", {"critical": "c"}, "counts from 0"),
        ("word / The / #NAME? / hoots.", {}, "row 3, column word: '#NAME\\?' is a spreadsheet's"),
    ],
)
def test_a_table_that_would_give_wrong_values_is_refused(score, text, options, message):
    with pytest.raises(InputError) as raised:
        score(text, **options)
    assert re.search(message, f"{raised.value.message} {raised.value.hint}")


@pytest.mark.parametrize(
    ("value", "code", "outcome"),
    [
        (0.5, "0%", None),
        (5, '"$"0', "formatted number"),
        (1000, "#,##0", "formatted number"),
        (datetime.date(2020, 3, 4), "d-m", "a date"),
        ("=-ing", "General", "'#NAME\\?' is a spreadsheet's error"),
    ],
)
def test_a_workbooks_word_is_what_its_cell_shows(model, tmp_path, value, code, outcome):
    with xlsxwriter.Workbook(path := tmp_path / "words.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 1, ["word", "The", "", "hoots."])
        sheet.write_column(0, 2, ["rt", 1.5, 2.5, 3.5], book.add_format({"num_format": "0.00"}))
        result = ["#NAME?"] * isinstance(value, str)
        sheet.write(2, 1, value, book.add_format({"num_format": code}), *result)
    if outcome is None:
        table = model.score_stimuli(path, jobs=1)
        assert (table["token"][1], table["status"]) == ("50%", ["ok"] * 3)
        return
    with pytest.raises(InputError, match=f"row 3, column word: .*{outcome}"):
        model.score_stimuli(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"a;1;{OWL}", "a table without a header"),
        (LAYOUTS["Ibex"][0].replace(" / ", "\n"), "a table without a header"),
        (f"# owls 1 a\n{OWL}\n? Does it? Y", "Linger"),
        (f'[["a", 1], "DashedSentence", {{s: "{OWL}"}}],', "Ibex"),
        (f"1. {OWL}\n2. {MOUSE}", "a numbered list"),
        (f"(1a) {OWL}\n(1b) {MOUSE}", "a numbered list"),
    ],
)
def test_a_text_file_that_is_not_only_text_is_refused(cli, tmp_path, text, message):
    (tmp_path / "g.pg").write_text(GRAMMAR)
    (tmp_path / "items.txt").write_text(text)
    outcome = cli("run", tmp_path / "g.pg", tmp_path / "items.txt")
    assert outcome.status == 1 and message in outcome.err
