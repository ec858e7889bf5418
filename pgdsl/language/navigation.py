"""What the name at a place in a file means, and what could be written there."""

import heapq
import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import takewhile

import attrs

from pgdsl.grammar.diagnostics import Span
from pgdsl.grammar.rules import Category, Rule, Word
from pgdsl.language.definitions import Definition
from pgdsl.language.directives import DIRECTIVES
from pgdsl.language.inspection import Inspection
from pgdsl.language.layout import align_rules
from pgdsl.language.locating import module_names
from pgdsl.language.modules import OWN_KEYWORDS
from pgdsl.language.notation import (
    ARROW,
    COMMENT,
    HEAD,
    NAME,
    SYMBOL,
    print_symbol,
    quote_category,
    read_symbol,
)
from pgdsl.language.production.reading import KEYWORDS

#: A description shows this many of a category's rules, the likeliest first.
RULES_SHOWN = 10

_PART = re.compile(rf"{COMMENT}|%\s*\w*|{HEAD}|{ARROW}|{SYMBOL}")
_UNFINISHED_NAME = re.compile(rf"(?:%\w*|{NAME})?\Z")


class Kind(StrEnum):
    KEYWORD = "keyword"
    MODULE = "module"
    CATEGORY = "category"
    VALUE = "value"


@attrs.frozen
class Meaning:
    """What the name at *span* is: a sentence, some lines of ``.pg``, and where it is defined."""

    span: Span
    summary: str
    code: str = ""
    places: tuple[Span, ...] = ()


def meaning_at(inspection: Inspection, offset: int) -> Meaning | None:
    """Return the meaning of the name that includes or ends at *offset*, if it has one."""
    text = inspection.source.text
    parts = _PART.finditer(text, text.rfind("\n", 0, offset) + 1)
    touching = [
        part for part in takewhile(lambda p: p.start() <= offset, parts) if part.end() >= offset
    ]
    if not touching or not inspection.assembly or touching[-1][0].startswith(("#", "->", "→")):
        return None
    span = Span(inspection.source, *touching[-1].span())
    if span.text.startswith("%"):
        form = DIRECTIVES.get(span.text[1:].strip())
        return form and Meaning(span, f"{form.purpose} Write {form.usage}.")
    for use, used in (pair for file in inspection.files for pair in file.used):
        if use.span == span:
            source = used.module.source
            header = takewhile(lambda line: line.startswith("#"), source.text.split("\n", 20)[:20])
            return Meaning(span, source.name, "\n".join(header), (Span(source, 0, 0),))
    definitions = inspection.assembly.definitions
    symbol = read_symbol(span.text)
    if isinstance(symbol, str) and symbol in definitions:
        return _describe_category(span, symbol, definitions[symbol])
    word = Word(symbol) if isinstance(symbol, str) else symbol
    shares = [
        (rule, share)
        for each in definitions.values()
        if word in each.symbols or (isinstance(word, Word) and word.text in each.words())
        for rule, share in _with_shares(each.alternatives())
        if word in rule.body
    ]
    summary = f"{print_symbol(word)} is in {_count(len(shares), 'rule')}."
    return Meaning(span, summary, _likeliest(shares)) if shares else None


def _describe_category(span: Span, category: Category, definition: Definition) -> Meaning:
    shares = _with_shares(definition.alternatives())
    firsts: dict[str, Span] = {}
    for place in filter(None, (part.span for part in (*definition.rules, *definition.word_lists))):
        firsts.setdefault(place.source.name, place)
    summary = f"{category} has {_count(len(shares), 'rule')}."
    return Meaning(span, summary, _likeliest(shares), tuple(map(_head_before, firsts.values())))


def _head_before(alternative: Span) -> Span:
    line_start = alternative.start - alternative.column + 1
    head = re.compile(rf"[^\S\n]*({HEAD})").match(alternative.source.text, line_start)
    return Span(alternative.source, *head.span(1)) if head else alternative


def _with_shares(rules: Sequence[Rule]) -> list[tuple[Rule, float]]:
    weights = [1 if rule.weight is None else rule.weight for rule in rules]
    total = sum(weights) or 1
    return [(rule, weight / total) for rule, weight in zip(rules, weights, strict=True)]


def _likeliest(shares: Sequence[tuple[Rule, float]]) -> str:
    rows = [
        (quote_category(rule.head), "->", " ".join(map(print_symbol, rule.body)), f"[{share:#.3g}]")
        for rule, share in heapq.nlargest(RULES_SHOWN, shares, key=lambda pair: pair[1])
    ]
    return "\n".join(align_rules(rows))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def completions_at(inspection: Inspection, offset: int) -> tuple[Span, dict[str, Kind]]:
    """Return the place of the unfinished name that ends at *offset*, and what could replace it."""
    text = inspection.source.text
    before = text[text.rfind("\n", 0, offset) + 1 : offset]
    last = next(reversed(list(_PART.finditer(before))), None)
    begun = (
        last[0] if last and last.end() == len(before) and _UNFINISHED_NAME.match(last[0]) else ""
    )
    span = Span(inspection.source, offset - len(begun), offset)
    if last and last[0].startswith("#"):
        return span, {}
    return span, dict(_offers(inspection, before.removesuffix(begun).split()))


def _offers(inspection: Inspection, before: Sequence[str]) -> Iterator[tuple[str, Kind]]:
    if before == ["use"]:
        yield from ((name, Kind.MODULE) for name in module_names(inspection.path))
    elif before and before[0].startswith("%") and before[0] != "%start":
        form = DIRECTIVES.get(before[0][1:])
        yield from ((choice, Kind.VALUE) for choice in (form.choices if form else ()))
    else:
        if not before:
            keywords = [*OWN_KEYWORDS, *sorted(KEYWORDS), *(f"%{name}" for name in DIRECTIVES)]
            yield from ((keyword, Kind.KEYWORD) for keyword in keywords)
        if inspection.assembly:
            yield from (
                (quote_category(name), Kind.CATEGORY) for name in inspection.assembly.definitions
            )
