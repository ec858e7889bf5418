"""Checks a file that is being edited: with unsaved text, and within the grammar that uses it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import attrs

from pgdsl.compute.collection import collection_paused
from pgdsl.errors import InputError
from pgdsl.frames.compiled import compile_production
from pgdsl.grammar.diagnostics import Diagnostic, GrammarError, Label, Severity, Source, Span
from pgdsl.grammar.grammar import Grammar
from pgdsl.io.locations import STDLIB
from pgdsl.language.checks.names import reachable_from
from pgdsl.language.loading import MOST_DIAGNOSTICS
from pgdsl.language.modules.assembly import Assembly
from pgdsl.language.modules.linking import DiskLibrary, LinkedModule, Linker
from pgdsl.language.modules.locating import bundled_grammars, find_module
from pgdsl.language.modules.module import read_module
from pgdsl.language.modules.sources import SourceFile, read_source, source_from_text
from pgdsl.language.syntax.notation import BARE_CATEGORY, WORD, unquote

#: A larger neighbour is not searched for ``use`` lines on every keystroke.
LARGEST_NEIGHBOUR_BYTES = 2**18

_USE_LINE = re.compile(rf"^[ \t]*use[ \t]+({BARE_CATEGORY}|{WORD})", re.MULTILINE)
_START_LINE = re.compile(r"^[ \t]*%[ \t]*start\b", re.MULTILINE)
_read_module_once = lru_cache(maxsize=16)(read_module)


@attrs.frozen
class Inspection:
    """One file's *source* and *diagnostics*, and as much of its grammar as could be understood."""

    source: Source
    path: Path | None
    diagnostics: tuple[Diagnostic, ...]
    files: tuple[LinkedModule, ...] = ()
    assembly: Assembly | None = None


def inspect_text(text: str, path: Path | None, unsaved: Mapping[Path, str]) -> Inspection:
    """Check *text*, the content of *path*. *unsaved* has other files' text, by resolved path.

    A file that does not stand alone is checked as part of a grammar that uses it, if one is near.
    """
    path = path and path.resolve()
    texts = {**unsaved, path: text} if path else unsaved

    def read(file: Path) -> SourceFile:
        file = file.resolve()
        return source_from_text(texts[file], str(file)) if file in texts else read_source(file)

    own = read(path) if path else source_from_text(text, "<text>")
    source = Source(own.name, own.text)
    try:
        for root in _possible_roots(path, texts) if path else [None]:
            with collection_paused():
                library = DiskLibrary(read(root) if root else own, root, read)
                linker = Linker(library, _read_module_once)
                assembly = Assembly(linker)
            further = () if assembly.has_errors else _check_frames(assembly.grammar)
            findings = [*assembly.diagnostics, *further]
            if all(found.severity != Severity.ERROR for found in findings):
                break
    except InputError as error:
        found = error.diagnostics if isinstance(error, GrammarError) else [Diagnostic(str(error))]
        return Inspection(source, path, tuple(_seen_from(source, each, ()) for each in found))
    files = tuple(linker.files)
    concerning = list(dict.fromkeys(each for each in findings if _concerns(source, each, files)))
    shown = [_seen_from(source, each, files) for each in concerning[:MOST_DIAGNOSTICS]]
    return Inspection(source, path, tuple(shown), files, assembly)


def _check_frames(grammar: Grammar) -> tuple[Diagnostic, ...]:
    """Of the compiler's checks, only these are quick enough to run after a keystroke."""
    try:
        return compiled.warnings if (compiled := compile_production(grammar)) else ()
    except GrammarError as error:
        return error.diagnostics


def _possible_roots(path: Path, texts: Mapping[Path, str]) -> Iterator[Path]:
    """Of *path*, its user, that file's user and so on, yield those with a start, and the last."""
    chain = [path]
    while True:
        if has_start := _START_LINE.search(_text_of(chain[-1], texts)):
            yield chain[-1]
        user = next((user for user in _users_of(chain[-1], texts) if user not in chain), None)
        if not user:
            break
        chain.append(user)
    if not has_start:
        yield chain[-1]


def _users_of(module: Path, texts: Mapping[Path, str]) -> Iterator[Path]:
    neighbours = [*sorted(module.parent.glob("*.pg")), *sorted(module.parent.parent.glob("*.pg"))]
    if module.is_relative_to(STDLIB):
        neighbours += (path for path in bundled_grammars().values() if path.suffix == ".pg")
    for user in dict.fromkeys([*texts, *map(Path.resolve, neighbours)]):
        used = (
            find_module(unquote(name), user) for name in _USE_LINE.findall(_text_of(user, texts))
        )
        if any(path and path.resolve() == module for path in used):
            yield user


def _text_of(path: Path, texts: Mapping[Path, str]) -> str:
    if path in texts:
        return texts[path]
    with suppress(OSError, InputError):
        if path.is_file() and path.stat().st_size <= LARGEST_NEIGHBOUR_BYTES:
            return read_source(path).text
    return ""


def _concerns(source: Source, found: Diagnostic, files: tuple[LinkedModule, ...]) -> bool:
    """Say whether *found* is in *source*, or is an error in a module that it uses."""
    if any(label.span.source == source for label in found.labels):
        return True
    if not found.labels:
        return files[0].module.source == source
    return found.severity == Severity.ERROR and bool(_use_leading_to(found, source, files))


def _seen_from(source: Source, found: Diagnostic, files: tuple[LinkedModule, ...]) -> Diagnostic:
    """Return *found* with a first label that is in *source*."""
    labels = sorted(found.labels, key=lambda label: label.span.source != source)
    if not labels or labels[0].span.source != source:
        labels.insert(0, Label(_use_leading_to(found, source, files) or Span(source, 0, 0)))
    return attrs.evolve(found, labels=tuple(labels))


def _use_leading_to(
    found: Diagnostic, source: Source, files: tuple[LinkedModule, ...]
) -> Span | None:
    places = {label.span.source for label in found.labels}
    leads_to = {file.module.source: [used.module.source for _, used in file.used] for file in files}
    own_uses = (use for file in files if file.module.source == source for use in file.used)
    leading = (
        use for use, used in own_uses if places & reachable_from(used.module.source, leads_to)
    )
    return next((use.span for use in leading), None)
