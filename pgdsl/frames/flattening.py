"""A grammar of several modules as one file, in which no line can give way to another."""

from collections.abc import Iterator
from itertools import groupby

import attrs

from pgdsl.frames.compiled import CompiledProduction, compile_production
from pgdsl.grammar.features import source_of
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.lexicon import Entry
from pgdsl.io.files import StrPath
from pgdsl.language.format import printer


def print_grammar(grammar: Grammar, *, header: str = "", overriding: bool = False) -> str:
    """Return *grammar* as the text of one file, with *header* above it as a comment.

    With *overriding* it is a module of weights: ``%override`` stands in place of the settings.
    """
    return printer.print_grammar(_flattened(grammar), header=header, overriding=overriding)


def write_grammar(
    grammar: Grammar, path: StrPath, *, header: str = "", overriding: bool = False
) -> None:
    """Write `print_grammar`'s text to *path*, compressed if it ends in .gz or .xz.

    A file that is there is replaced only if pgdsl wrote it and nobody has edited it since.
    """
    printer.write_grammar(_flattened(grammar), path, header=header, overriding=overriding)


def _flattened(grammar: Grammar) -> Grammar:
    """Return *grammar* without the words and weights that other modules put out of force."""
    if (written := grammar.performance) is None:
        return grammar
    homes = {source_of(word.lemma) for entry in written.entries for word in entry.headwords}
    if len(homes) < 2 and not (written.default_sources or written.fitted_sources):
        return grammar
    compiled = compile_production(grammar)
    assert compiled
    in_force = attrs.evolve(
        written,
        entries=tuple(_entries_in_force(compiled)),
        weights=tuple(each for each in written.weights if each.key in compiled.weights.written),
    )
    return attrs.evolve(grammar, performance=in_force)


def _entries_in_force(compiled: CompiledProduction) -> Iterator[Entry]:
    replaced = compiled.lexicon.replaced
    for line, entry in enumerate(compiled.source.entries):
        classes = (
            (word, tuple(name for name in entry.classes if (line, place, name) not in replaced))
            for place, word in enumerate(entry.headwords)
        )
        for names, run in groupby(classes, lambda pair: pair[1]):
            if not compiled.frames.keys().isdisjoint(names):
                yield attrs.evolve(entry, headwords=tuple(word for word, _ in run), classes=names)
