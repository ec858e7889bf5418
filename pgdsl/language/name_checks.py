"""Checks the symbols of a grammar: undefined and unreachable categories, words, word classes."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from pgdsl.grammar.diagnostics import Diagnostic, Label, Severity, Span, label
from pgdsl.grammar.rules import Category, Rule, Symbol, Word, WordClass
from pgdsl.grammar.unknown_words import WordClasses, parse_class_name
from pgdsl.language.definitions import Definition
from pgdsl.language.directives import Directive
from pgdsl.language.notation import CLASS, LABEL, NAME, WORD, quote_word, read_symbol
from pgdsl.language.weight_checks import is_from_nltk
from pgdsl.support.errors import InputError, suggest_name

#: A run reports this many undefined categories one by one; a warning names this many.
MOST_UNDEFINED = 50
MOST_NAMED = 3

Definitions = Mapping[Category, Definition]
_SYMBOL = re.compile(f"{WORD}|{CLASS}|{LABEL}|{NAME}")
_SPACE = re.compile(r"\s")


def check_defined(definitions: Definitions, defined: Collection[Category]) -> Iterator[Diagnostic]:
    """Report each category that a rule uses but that is not in *defined*."""
    used = {name for definition in definitions.values() for name in definition.categories}
    uses = _uses_of(used.difference(defined), definitions)
    strict = {
        name: rule for name, rules in uses.items() for rule in rules[::-1] if not is_from_nltk(rule)
    }
    for name, rule in islice(strict.items(), MOST_UNDEFINED):
        hint = f"give it a rule, or write {quote_word(str(name))} if it is a word."
        labels = label(_span_in(rule, name))
        yield Diagnostic(f"{name} has no rules", labels, suggest_name(str(name), defined) or hint)
    if len(strict) > MOST_UNDEFINED:
        yield Diagnostic(f"{len(strict) - MOST_UNDEFINED} more categories have no rules")
    if lenient := [str(name) for name in uses if name not in strict]:
        verb, pronoun = ("has", "it") if len(lenient) == 1 else ("have", "them")
        yield Diagnostic(
            f"{_listed(lenient)} {verb} no rules, so the rules that use {pronoun} derive nothing",
            label(_span_in(uses[lenient[0]][0], lenient[0])),
            suggest_name(lenient[0], defined) if len(lenient) == 1 else None,
            Severity.WARNING,
        )


def reachable_from(roots: Iterable[Category], definitions: Definitions) -> set[Category]:
    """Return *roots* and the categories that their rules lead to."""
    reached = set(roots)
    waiting = list(reached)
    while waiting:
        if definition := definitions.get(waiting.pop()):
            new = set(definition.categories) - reached
            reached |= new
            waiting += new
    return reached


def explain_unreachable(
    names: Sequence[Category], start: Category, definitions: Definitions
) -> Diagnostic:
    """Return the warning that *start* leads to none of *names*."""
    labels = chain.from_iterable(label(definitions[name].span) for name in names[:MOST_NAMED])
    pronoun = "it" if len(names) == 1 else "them"
    return Diagnostic(
        f"{_listed(names)} cannot be reached from the start symbol {start}",
        tuple(labels),
        f"use {pronoun} in a rule, remove {pronoun}, or declare another start symbol with %start.",
        Severity.WARNING,
    )


def check_words(definitions: Definitions) -> Iterator[Diagnostic]:
    """Report the words that no text can have: the empty one, and those with spaces."""
    odd: list[Rule] = []
    for definition in definitions.values():
        words = [symbol.text for symbol in definition.symbols if isinstance(symbol, Word)]
        words += chain.from_iterable(word_list.words for word_list in definition.word_lists)
        if "" in words or _SPACE.search("".join(words)):
            odd += (rule for rule in definition.alternatives() if _odd_words(rule))
    for rule in [rule for rule in odd if Word("") in rule.body][:MOST_NAMED]:
        hint = "for an empty rule, write nothing after the arrow or the bar."
        severity = Severity.WARNING if is_from_nltk(rule) else Severity.ERROR
        yield Diagnostic("this word is empty", label(_span_in(rule, Word(""))), hint, severity)
    if spaced := [(word, rule) for rule in odd for word in _odd_words(rule) if word.text]:
        word, rule = spaced[0]
        names = list(dict.fromkeys(quote_word(word.text) for word, _ in spaced))
        yield Diagnostic(
            f"text is split at spaces, so {_listed(names)} will never be found in it",
            label(_span_in(rule, word)),
            "write each part as a word of its own, as in 'New' 'York'.",
            Severity.WARNING,
        )


def _odd_words(rule: Rule) -> list[Word]:
    words = (symbol for symbol in rule.body if isinstance(symbol, Word))
    return [word for word in words if not word.text or _SPACE.search(word.text)]


def check_word_classes(definitions: Definitions, unknown: Directive | None) -> Iterator[Diagnostic]:
    """Report word classes with bad names or no ``%unknown``, and an ``%unknown`` with no classes."""
    symbols = chain.from_iterable(definition.symbols for definition in definitions.values())
    classes = sorted({symbol.name for symbol in symbols if isinstance(symbol, WordClass)})

    def place_of(name: str) -> tuple[Label, ...]:
        symbol = WordClass(name)
        return label(_span_in(_uses_of({symbol}, definitions)[symbol][0], symbol))

    misnamed = False
    for name in classes:
        try:
            parse_class_name(name)
        except InputError as error:
            misnamed = True
            yield Diagnostic(error.message, place_of(name), error.hint)
    if classes and not unknown:
        hint = "add the line %unknown."
        yield Diagnostic("word classes need a model of unknown words", place_of(classes[0]), hint)
    elif unknown and not classes:
        hint = "give a category a rule such as N -> <*>, which stands for any unknown word."
        yield Diagnostic("no rule has a word class", (Label(unknown.span),), hint)
    elif unknown and not misnamed:
        try:
            WordClasses(classes)
        except InputError as error:
            yield Diagnostic(error.message, (Label(unknown.span),), error.hint)


def _uses_of(symbols: Collection[Symbol], definitions: Definitions) -> dict[Symbol, list[Rule]]:
    uses: dict[Symbol, list[Rule]] = {}
    for definition in definitions.values() if symbols else ():
        if not definition.symbols.isdisjoint(symbols):
            for rule in definition.rules:
                for symbol in rule.body:
                    if symbol in symbols:
                        uses.setdefault(symbol, []).append(rule)
    return uses


def _span_in(rule: Rule, symbol: Symbol) -> Span | None:
    """Return the place of *symbol* in *rule*, or of the whole rule if a prefix has renamed it."""
    if span := rule.span:
        for match in _SYMBOL.finditer(span.source.text, span.start, span.end):
            if read_symbol(match[0]) == symbol:
                return Span(span.source, *match.span())
    return span


def _listed(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED:
        return f"{', '.join(names[:MOST_NAMED])} and {len(names) - MOST_NAMED:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
