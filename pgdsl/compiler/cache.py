"""Compiled grammars kept between runs. A stale, damaged or unwritable cache is only a miss."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from pgdsl.compiler.compiled import CompiledGrammar
from pgdsl.compiler.pgc import PgcFile, write_pgc
from pgdsl.language.sources import are_current
from pgdsl.support.errors import InputError
from pgdsl.support.locations import cache_folder

MOST_CACHED_GRAMMARS = 64


def find_cached(path: Path) -> CompiledGrammar | None:
    """Return the tables of the source at *path*, if neither it nor a module of it has changed."""
    with suppress(InputError, OSError):
        stored = PgcFile(_entry(path))
        if stored.has_usable_tables and are_current(stored.outlines, path):
            with suppress(OSError):
                os.utime(stored.path)
            return stored.read_tables()
    return None


def store_cached(path: Path, compiled: CompiledGrammar) -> None:
    """Keep *compiled* as the tables of the source at *path*, and drop those longest unused."""
    entry = _entry(path)
    with suppress(InputError, OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        write_pgc(compiled, entry)
        for old in sorted(entry.parent.iterdir(), key=os.path.getmtime)[:-MOST_CACHED_GRAMMARS]:
            old.unlink()


def _entry(path: Path) -> Path:
    # Stored warnings name the file as it was typed.
    key = hashlib.sha256(os.fsencode(f"{path.resolve()}\n{path}")).hexdigest()[:32]
    return cache_folder() / "grammars" / f"{key}.pgc"
