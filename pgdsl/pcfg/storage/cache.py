"""Compiled grammars kept between runs. A stale, damaged or unwritable cache is only a miss."""

import os
from contextlib import suppress
from pathlib import Path

from pgdsl.errors import InputError
from pgdsl.io.cache_entries import drop_oldest, entry_name
from pgdsl.io.locations import cache_folder
from pgdsl.language.modules.sources import are_current
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.storage.pgc import PgcFile, store_tables

MOST_CACHED_GRAMMARS = 64


def find_cached(path: Path) -> CompiledGrammar | None:
    """Return the tables of the source at *path*, if neither it nor a module of it has changed."""
    with suppress(InputError, OSError):
        stored = PgcFile(_entry(path))
        if stored.has_usable_tables and are_current(stored.outlines):
            with suppress(OSError):
                os.utime(stored.path)
            return stored.read_tables()
    return None


def store_cached(path: Path, compiled: CompiledGrammar) -> None:
    """Keep *compiled* as the tables of the source at *path*, and drop those longest unused."""
    if not all(source.is_unicode for source in compiled.sources):
        return
    entry = _entry(path)
    with suppress(InputError, OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        store_tables(compiled, entry, in_place=True)
    drop_oldest(entry.parent, MOST_CACHED_GRAMMARS)


def _entry(path: Path) -> Path:
    # Stored warnings name the file as it was typed.
    return cache_folder() / "grammars" / f"{entry_name(str(path.resolve()), str(path))}.pgc"
