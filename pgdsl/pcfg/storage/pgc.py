"""The ``.pgc`` file: a zip archive of JSON and NumPy arrays, with nothing in it that can run.

``manifest.json`` and ``sources.json.z`` are the format proper. All else is valid only for the
compiler that the manifest names, and any other compiler builds it again from the sources.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, get_type_hints

import attrs
import msgspec
import numpy as np

from pgdsl.errors import InputError
from pgdsl.grammar.diagnostics import Diagnostic, Label, Severity, Source, Span
from pgdsl.grammar.settings import Settings
from pgdsl.io.cache_entries import code_digest
from pgdsl.io.files import StrPath, replacing
from pgdsl.io.guard import note_read
from pgdsl.language.modules.sources import SourceFile
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.rule_table import RuleTable
from pgdsl.pcfg.storage.portable import portable_sources
from pgdsl.pcfg.storage.table_checks import are_sound
from pgdsl.pcfg.tables.records import Tables

#: Version 2 states the edition of the language that each source is in.
FORMAT_VERSION = 2
LARGEST_PGC_BYTES = 2 << 30


def compiler_identity() -> str:
    """Return a digest of all the code that has a say in a grammar's tables."""
    return code_digest("grammar", "language", "frames", "pcfg", "compute", "io")


class _PackedSources(Sequence[SourceFile]):
    """Sources whose texts, which can be large and are seldom needed, are unpacked on first use."""

    def __init__(self, path: StrPath, outlines: Sequence[SourceFile], packed: bytes) -> None:
        self.path, self.outlines, self.packed = path, outlines, packed

    @cached_property
    def files(self) -> list[SourceFile]:
        with _reporting_damage(self.path):
            texts = json.loads(zlib.decompressobj().decompress(self.packed, LARGEST_PGC_BYTES))
            pairs = zip(self.outlines, texts, strict=True)
            return [attrs.evolve(outline, text=str(text)) for outline, text in pairs]

    def __len__(self) -> int:
        return len(self.outlines)

    def __getitem__(self, index: Any) -> Any:
        return self.files[index]


class PgcFile:
    """A ``.pgc`` file that has been opened. *outlines* are its sources without their texts."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        note_read(path)
        with self._archive() as archive:
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["format"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} was written by a later release of pgdsl",
                    hint="upgrade pgdsl, or compile the grammar's source again.",
                )
            self.has_usable_tables = manifest["compiler"] == compiler_identity()
            blank = {"text": "", "edition": 1}
            self.outlines = [SourceFile(**blank | source) for source in manifest["sources"]]
            uses = [used for source in self.outlines for used in source.uses.values()]
            if not all(0 <= used < len(self.outlines) for used in [0, *uses]):
                raise ValueError("a source is missing")
            self.sources = _PackedSources(path, self.outlines, archive.read("sources.json.z"))

    def read_tables(self) -> CompiledGrammar:
        """Return the compiled grammar as stored. Call it only if *has_usable_tables*."""
        with self._archive() as archive:
            facts = json.loads(archive.read("facts.json"))
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name.endswith(".npy")
            }
            rules = _restore(RuleTable, "rules", arrays | facts)
            tables = _restore(Tables, "tables", arrays | facts)
            if not are_sound(rules, tables):
                raise ValueError("the tables do not fit together")
            return CompiledGrammar(
                rules=rules,
                tables=tables,
                settings=msgspec.convert(facts["settings"], Settings),
                unknown_words=_restore_unknown_words(arrays),
                warnings=tuple(self._restore_diagnostic(*found) for found in facts["warnings"]),
                report=tuple((topic, finding) for topic, finding in facts["report"]),
                sources=self.sources,
                version=facts["version"],
                has_frames=facts["has_frames"],
            )

    def _restore_diagnostic(self, title: str, labels: Any, hint: str, severity: str) -> Diagnostic:
        texts = {source.name: source.text for source in self.sources} if labels else {}
        marks = (Label(Span(Source(name, texts[name]), *at), text) for name, *at, text in labels)
        return Diagnostic(title, tuple(marks), hint, Severity(severity))

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        with _reporting_damage(self.path), zipfile.ZipFile(self.path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_PGC_BYTES:
                raise InputError(f"{self.path} holds more than {LARGEST_PGC_BYTES >> 30} GB")
            yield archive


@contextmanager
def _reporting_damage(path: StrPath) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # A damaged archive can fail in any way that zipfile, zlib, json or NumPy can.
    except Exception as error:
        if isinstance(error, PermissionError | FileNotFoundError):
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        raise InputError(
            f"{path} is damaged, or is not a compiled grammar",
            hint="compile the grammar's source again.",
        ) from error


def write_pgc(compiled: CompiledGrammar, path: StrPath) -> None:
    """Store *compiled* for others: the file does not tell, or depend on, where its sources lay."""
    sources = portable_sources(compiled.sources)
    moved = {old.name: new for old, new in zip(compiled.sources, sources, strict=True)}
    labelled = {at.span.source for found in compiled.warnings for at in found.labels}
    if any(not source.text.startswith(moved[source.name].text) for source in labelled):
        from pgdsl.language.loading import load_stored
        from pgdsl.pcfg.pipeline import compile_grammar

        # A path has been taken out of the text, so the warnings' places have to be found again.
        loaded = load_stored(sources)
        compiled = compile_grammar(loaded.grammar, sources, loaded.warnings)
        moved = {source.name: source for source in sources}

    def relabelled(at: Label) -> Label:
        source = Source(moved[at.span.source.name].name, "")
        return attrs.evolve(at, span=attrs.evolve(at.span, source=source))

    # The compiler's own order of warnings goes by the files' full names.
    renamed = (attrs.evolve(w, labels=tuple(map(relabelled, w.labels))) for w in compiled.warnings)
    warnings = tuple(sorted(renamed, key=lambda found: _flatten_diagnostic(found)[1]))
    store_tables(attrs.evolve(compiled, sources=sources, warnings=warnings), path)


def store_tables(compiled: CompiledGrammar, path: StrPath, *, in_place: bool = False) -> None:
    """Store *compiled* as it is. *path* is replaced only once the new file is whole."""
    manifest = {
        "format": FORMAT_VERSION,
        "compiler": compiler_identity(),
        "sources": [
            {"name": s.name, "digest": s.digest, "uses": s.uses, "edition": s.edition}
            for s in compiled.sources
        ],
    }
    fields = dict(_flatten(compiled.rules, "rules")) | dict(_flatten(compiled.tables, "tables"))
    if compiled.unknown_words is not None:
        fields |= {f"unknown/{n}": array for n, array in compiled.unknown_words.to_arrays().items()}
    arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    facts = {name: value for name, value in fields.items() if name not in arrays} | {
        "settings": attrs.asdict(compiled.settings),
        "warnings": list(map(_flatten_diagnostic, compiled.warnings)),
        "report": compiled.report,
        "version": compiled.version,
        "has_frames": compiled.has_frames,
    }
    texts = json.dumps([source.text for source in compiled.sources]).encode()
    with replacing(path, in_place=in_place) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(_member("manifest.json"), json.dumps(manifest))
        archive.writestr(_member("sources.json.z"), zlib.compress(texts, 1))
        archive.writestr(_member("facts.json"), json.dumps(facts))
        for name, array in arrays.items():
            with archive.open(_member(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)


def _member(name: str) -> zipfile.ZipInfo:
    """Its date and its system are fixed, so that the same grammar gives the same bytes."""
    member = zipfile.ZipInfo(name)
    member.create_system = 3
    return member


def _is_record(kind: Any) -> bool:
    return hasattr(kind, "_fields") or attrs.has(kind)


def _flatten(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, kind in get_type_hints(type(record)).items():
        if _is_record(kind):
            yield from _flatten(getattr(record, name), f"{prefix}/{name}")
        else:
            yield f"{prefix}/{name}", getattr(record, name)


def _restore(kind: Any, name: str, fields: Mapping[str, Any]) -> Any:
    if _is_record(kind):
        parts = get_type_hints(kind).items()
        return kind(**{part: _restore(hint, f"{name}/{part}", fields) for part, hint in parts})
    return tuple(fields[name]) if isinstance(fields[name], list) else fields[name]


def _restore_unknown_words(arrays: Mapping[str, Any]) -> Any:
    own = {n.removeprefix("unknown/"): a for n, a in arrays.items() if n.startswith("unknown/")}
    if not own:
        return None
    from pgdsl.pcfg.unknown_words.model import UnknownWordModel

    return UnknownWordModel.from_arrays(own)


def _flatten_diagnostic(found: Diagnostic) -> Any:
    labels = [(at.span.source.name, at.span.start, at.span.end, at.text) for at in found.labels]
    return found.title, labels, found.hint, found.severity
