"""The ``%`` lines: what each takes, and how it is read and written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any

import attrs

from pgdsl.errors import InputError, suggest_name
from pgdsl.grammar.diagnostics import Span
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.settings import LetterCase, Settings, Tokenisation
from pgdsl.grammar.unknown_words import MAX_SPELLING_ORDER, UnknownWords
from pgdsl.language.syntax.notation import quote_category, quote_word, read_symbol, unquote


@attrs.frozen
class Directive:
    """The value that one ``%`` line declares."""

    value: Any
    span: Span


@attrs.frozen
class DirectiveForm:
    """One kind of ``%`` line. *read* turns its values into one, or into None if bad."""

    purpose: str
    usage: str
    read: Callable[[Sequence[str]], object]
    choices: tuple[str, ...] = ()


def _read_category(values: Sequence[str]) -> str | None:
    symbol = read_symbol(values[0]) if len(values) == 1 else None
    return symbol if isinstance(symbol, str) else None


def _read_mark(values: Sequence[str]) -> str | None:
    return unquote(values[0]) or None if len(values) == 1 else None


def _read_unknown_words(values: Sequence[str]) -> UnknownWords | None:
    orders = {("spelling", str(order)): order for order in range(MAX_SPELLING_ORDER + 1)}
    if tuple(values) in orders:
        return UnknownWords(orders[values[0], values[1]])
    return None if values else UnknownWords()


def _choice(name: str, purpose: str, options: type[StrEnum]) -> DirectiveForm:
    by_values: dict[tuple[str, ...], StrEnum] = {(option.value,): option for option in options}
    usage = f"%{name} and one of {', '.join(options)}"
    return DirectiveForm(purpose, usage, lambda values: by_values.get((*values,)), (*options,))


DIRECTIVES = {
    "start": DirectiveForm("The category of a whole sentence.", "%start S", _read_category),
    "tokens": _choice("tokens", "How a word of the text becomes tokens.", Tokenisation),
    "cuts": DirectiveForm(
        "Where %tokens learned cuts a word: after a prefix, before a suffix, or in an exception.",
        """%cuts and some of "l'|", '|-il' and 'va|-t-il'""",
        lambda values: tuple(map(unquote, values)) or None,
    ),
    "language": DirectiveForm("Whose abbreviations end no sentence.", "%language 'en'", _read_mark),
    "case": _choice("case", "How capitals are matched to the lexicon's.", LetterCase),
    "annotation": DirectiveForm(
        "A tree shows a label only up to this mark.", "%annotation '^'", _read_mark
    ),
    "intermediate": DirectiveForm(
        "A tree leaves out the nodes whose label begins with this mark.",
        "%intermediate '@'",
        _read_mark,
    ),
    "function": DirectiveForm(
        "What follows this mark in a label is a function; hd marks the head.",
        "%function '-'",
        _read_mark,
    ),
    "referents": DirectiveForm(
        "The tags that count in integration_cost.", "%referents 'N* V*'", _read_mark
    ),
    "arguments": DirectiveForm(
        "The functions that count in storage_cost.", "%arguments 'subj obj'", _read_mark
    ),
    "unknown": DirectiveForm(
        "A word outside the lexicon costs its class and its spelling.",
        f"%unknown, or %unknown spelling N with N from 0 to {MAX_SPELLING_ORDER}",
        _read_unknown_words,
        ("spelling",),
    ),
    "override": DirectiveForm(
        "This file's weights replace those that other files give the same rules.",
        "%override alone on its line",
        lambda values: None if values else True,
    ),
    "defaults": DirectiveForm(
        "This file's words and weights give way to those that other files write.",
        "%defaults alone on its line",
        lambda values: None if values else True,
    ),
}
_SETTINGS = {
    "language": "language",
    "tokens": "tokenisation",
    "case": "letter_case",
    "annotation": "annotation_mark",
    "intermediate": "intermediate_mark",
    "cuts": "cuts",
    "function": "function_mark",
    "referents": "referents",
    "arguments": "arguments",
}
_CUTS_A_LINE = 8


def read_directive(name: str, values: Sequence[str]) -> object:
    """Return what ``%name values`` declares, or raise `InputError`."""
    if name not in DIRECTIVES:
        known = [f"%{known}" for known in DIRECTIVES]
        hint = suggest_name(f"%{name}", known) or f"there are {', '.join(known)}."
        raise InputError(f"there is no setting called %{name}", hint)
    value = DIRECTIVES[name].read(values)
    if value is None:
        problem = f"cannot be {' '.join(values)}" if values else "needs a value"
        raise InputError(f"%{name} {problem}", f"write {DIRECTIVES[name].usage}.")
    return value


def settings_from(directives: Mapping[str, Directive]) -> Settings:
    """Return the settings that *directives* declare, with defaults for the rest."""
    declared = _SETTINGS.keys() & directives.keys()
    return Settings(**{_SETTINGS[name]: directives[name].value for name in declared})


def print_directives(grammar: Grammar) -> Iterator[str]:
    """Yield the ``%`` lines of *grammar*, leaving out defaults."""
    yield f"%start {quote_category(grammar.start)}"
    for name, field in _SETTINGS.items():
        value = getattr(grammar.settings, field)
        if name == "cuts":
            for start in range(0, len(value), _CUTS_A_LINE):
                yield " ".join(["%cuts", *map(quote_word, value[start : start + _CUTS_A_LINE])])
        elif value != getattr(Settings(), field):
            yield f"%{name} {value if DIRECTIVES[name].choices else quote_word(value)}"
    if grammar.unknown_words:
        yield f"%unknown spelling {grammar.unknown_words.spelling_order}"
