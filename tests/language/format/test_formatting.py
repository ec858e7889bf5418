import re
from unittest.mock import patch

from hypothesis import given, settings

from pgdsl.grammar.diagnostics import GrammarError, Source
from pgdsl.io.files import write_text
from pgdsl.io.locations import GRAMMARS, STDLIB
from pgdsl.language.format import formatter
from pgdsl.language.format.formatter import format_text
from pgdsl.language.modules.module import read_module
from pgdsl.language.modules.sources import read_source
from pgdsl.language.syntax.notation import QUOTED_CATEGORY, WORD
from tests.strategies.language import garbled_texts, nltk_texts, untidy_texts


def module_of(text):
    return read_module(Source("g.pg", text))


def meaning(text):
    module = module_of(text)
    directives = {name: directive.value for name, directive in module.directives.items()}
    uses = [(use.name, use.prefix) for use in module.uses]
    declarations = [declaration.value for declaration in module.declarations]
    return repr(
        (module.rules, module.word_lists, directives, uses, module.judgements, declarations)
    )


def comments(text):
    found = re.findall(rf"(#.*)|\w'|{WORD}|{QUOTED_CATEGORY}", text)
    return [comment.rstrip() for comment in found if comment]


def check_formatting(text):
    once = format_text(text)
    assert meaning(once) == meaning(text)
    assert format_text(once) == once
    return once


@settings(max_examples=settings().max_examples * 2)
@given(untidy_texts())
def test_formatting_is_idempotent_and_keeps_meaning_and_comments(text):
    assert comments(check_formatting(text)) == comments(text)


@given(untidy_texts() | nltk_texts())
def test_what_is_read_in_bulk_is_laid_out_as_if_it_were_parsed(text):
    in_bulk = format_text(text)
    with patch.object(formatter, "PLAIN_RULES", re.compile("(?!)")):
        assert format_text(text) == in_bulk


@settings(max_examples=settings().max_examples * 4)
@given(garbled_texts)
def test_garbled_text_is_refused_or_keeps_its_meaning(text):
    try:
        format_text(text)
    except GrammarError as error:
        assert error.diagnostics
    else:
        check_formatting(text)


@given(nltk_texts())
def test_nltk_still_reads_its_files(text):
    from nltk import PCFG

    assert PCFG.fromstring(format_text(text)).productions() == PCFG.fromstring(text).productions()


def test_layout_of_rules_and_word_lists():
    assert format_text(
        "\n\n% start   S\n\n\n"
        "S->NP   VP[1.0]#sentence\n"
        "  # Noun phrases.\n"
        "NP → Det N [ 0.80 ]  # plain\n"
        "|NP 'en' NP [0.15] # joined\n"
        "   | [0.05]\n"
        "Det -> {de   het}\n"
        "VP -> 'roept'|'slaapt'\n\n"
        "N -> { uil [3]\n"
        "# rare\n"
        "     nachtegaal[1] }\n\n"
    ) == (
        "%start S\n\n"
        "S   -> NP VP      [1.0]  #sentence\n"
        "# Noun phrases.\n"
        "NP  -> Det N      [0.80]  # plain\n"
        "     | NP 'en' NP [0.15]  # joined\n"
        "     |            [0.05]\n"
        "Det -> { de het }\n"
        "VP  -> 'roept' | 'slaapt'\n\n"
        "N -> {\n"
        "  uil        [3]\n"
        "  # rare\n"
        "  nachtegaal [1]\n"
        "}\n"
    )


def test_layout_of_declarations():
    tidy = """\
feature case   = nom | acc, default nom
feature number = sg | pl

frame transitive: S {
  HD   anchor v
  # The object.
  DOBJ NP        [acc] when finite
  agree HD, SUBJ: number
  MOD* ADVP | PP
}
word sehen (sieht, sah): transitive, strong [haben]

linearizer S {
  F1  -> M1a when main        place (own SUBJ xor +TOP)!
  F1  -> M1b when subordinate
  M1a -> M2                   place SUBJ[pronoun]  # light first

  send far: CMP      to B2
  send to:  CMP[inf] to B1 sharing F1
}

arrival {
  SUBJ[full] before IOBJ   [0.60]
  SUBJ       before [full] [0.9]
}
"""
    untidy = re.sub(r" +", " ", tidy).replace(" [", "[").replace(", ", " ,").replace(" -> ", "→")
    assert format_text(untidy) == tidy


UNTIDY, TIDY = "S->'ü'  |'b'", "S -> 'ü' | 'b'\n"


def test_the_command_checks_and_then_mends_a_folder(cli, tmp_path):
    path, packed, foreign = tmp_path / "g.pg", tmp_path / "h.pg.xz", tmp_path / "toy.cfg"
    for each in (path, packed, foreign):
        write_text(each, UNTIDY)
    expected = f"{path} is not formatted\n{packed} is not formatted\n"
    assert cli("fmt", "--check", tmp_path) == (1, "", expected)
    assert read_source(path).text == UNTIDY
    assert cli("fmt", tmp_path).status == 0
    assert [read_source(each).text for each in (path, packed, foreign)] == [TIDY, TIDY, UNTIDY]
    assert cli("fmt", "--check", tmp_path) == (0, "", "")


def test_a_broken_file_is_left_alone_and_stops_no_other(cli, tmp_path):
    write_text(tmp_path / "a.pg", "S  NP VP")
    write_text(tmp_path / "b.pg", UNTIDY)
    status, _, err = cli("fmt", tmp_path / "missing.pg", tmp_path)
    assert (status, "cannot read" in err, "this rule has no arrow" in err) == (1, True, True)
    assert [read_source(tmp_path / name).text for name in ("a.pg", "b.pg")] == ["S  NP VP", TIDY]


def test_standard_input(cli):
    assert cli("fmt", "-", stdin=UNTIDY) == (0, TIDY, "")
    assert cli("fmt", "--check", "-", stdin=UNTIDY).status == 1


def test_bundled_files_are_formatted(cli):
    """Compressed ones are left out for their size: the printer wrote them, and it is canonical."""
    assert cli("fmt", "--check", *GRAMMARS.rglob("*.pg"), *STDLIB.rglob("*.pg")) == (0, "", "")
