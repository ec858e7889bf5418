"""Reads a grammar and its modules, from a file, from text or from stored sources."""

from collections.abc import Sequence

import attrs

from pgdsl.compute.collection import collection_paused
from pgdsl.grammar.diagnostics import Diagnostic, GrammarError, Severity
from pgdsl.grammar.grammar import Grammar
from pgdsl.io.files import StrPath
from pgdsl.language.modules.assembly import Assembly
from pgdsl.language.modules.linking import DiskLibrary, Library, Linker
from pgdsl.language.modules.locating import find_grammar
from pgdsl.language.modules.sources import SourceFile, read_source, source_from_text
from pgdsl.prose import counted

#: One run reports at most this many errors and warnings.
MOST_DIAGNOSTICS = 100


@attrs.frozen
class LoadedGrammar:
    """A checked grammar, the files that it came from (its own first), and warnings and notes."""

    grammar: Grammar
    sources: tuple[SourceFile, ...]
    warnings: tuple[Diagnostic, ...]


def load_grammar(name_or_path: StrPath) -> LoadedGrammar:
    """Return the grammar in a file, or a bundled one. `GrammarError` holds all its errors."""
    path = find_grammar(name_or_path)
    return _load(DiskLibrary(read_source(path), path))


def read_grammar(text: str, name: str = "<text>") -> LoadedGrammar:
    """Return the grammar that *text* spells. Its modules are sought in the current folder.

    A *name* that ends in ``.cfg`` or ``.pcfg`` has it checked as leniently as NLTK would.
    """
    return _load(DiskLibrary(source_from_text(text, name), None))


def load_stored(sources: Sequence[SourceFile]) -> LoadedGrammar:
    """Return the grammar that was once read from *sources*, without touching any file."""
    return _load(Library(sources))


def _load(library: Library) -> LoadedGrammar:
    with collection_paused():
        assembly = Assembly(Linker(library))
    diagnostics = assembly.diagnostics
    if assembly.has_errors:
        diagnostics = [found for found in diagnostics if found.severity != Severity.NOTE]
    if len(diagnostics) > MOST_DIAGNOSTICS:
        errors_first = sorted(diagnostics, key=lambda found: found.severity != Severity.ERROR)
        hidden = len(diagnostics) - MOST_DIAGNOSTICS
        title = f"{counted(hidden, 'more message is', 'more messages are')} not shown"
        diagnostics = [*errors_first[:MOST_DIAGNOSTICS], Diagnostic(title, severity=Severity.NOTE)]
    if assembly.has_errors:
        raise GrammarError(diagnostics)
    return LoadedGrammar(assembly.grammar, tuple(library.files), tuple(diagnostics))
