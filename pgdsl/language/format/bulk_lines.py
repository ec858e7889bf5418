"""The parts of each line of a statement that was read in bulk, without a token for each part."""

import re
from collections.abc import Iterator

from pgdsl.grammar.diagnostics import Span
from pgdsl.language.format.columns import ListedWord, spell_weight
from pgdsl.language.syntax.bulk import head_of
from pgdsl.language.syntax.notation import BARE_WORD, COMMENT, SYMBOL, WEIGHT, WORD

_find_rule_parts = re.compile(rf"{WEIGHT}|->|\||{SYMBOL}|{COMMENT}").findall
_find_entries = re.compile(rf"({COMMENT})|({BARE_WORD}|{WORD})(?:[ \t]*+({WEIGHT}))?").findall


def rule_parts(rules: Span) -> Iterator[tuple[list[str], str]]:
    """Yield the parts and the comment of each line."""
    for parts in map(_find_rule_parts, rules.text.split("\n")):
        comment = parts.pop().rstrip() if parts and parts[-1][0] == "#" else ""
        yield parts, comment


def listed_words(word_list: Span) -> Iterator[tuple[list[ListedWord], str]]:
    """Yield the entries and the comment of each line between the braces."""
    inside = word_list.text[len(head_of(word_list).text) :].partition("{")[2]
    for found in map(_find_entries, inside.split("\n")):
        comment = found.pop()[0].rstrip() if found and found[-1][0] else ""
        yield [(word, weight and spell_weight(weight)) for _, word, weight in found], comment
