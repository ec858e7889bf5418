"""Checked frames and words kept between runs. A stale or damaged entry is only a miss."""

import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pgdsl.compute.collection import collection_paused
from pgdsl.errors import InputError
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.grammar.diagnostics import Diagnostic
from pgdsl.io.cache_entries import code_digest, drop_oldest, entry_name, read_entry, write_entry
from pgdsl.io.locations import cache_folder
from pgdsl.language.modules.sources import SourceFile, are_current

_MOST_ENTRIES = 64


class CachedFrames(NamedTuple):
    """The frames that *sources* make, and the *warnings* of reading those."""

    compiled: CompiledProduction
    sources: tuple[SourceFile, ...]
    warnings: tuple[Diagnostic, ...]


def find_frames(path: Path) -> CachedFrames | None:
    """Return the frames of the source at *path*, if neither it nor a module of it has changed."""
    with suppress(InputError, OSError), collection_paused():
        if stored := read_entry(_entry(path)):
            frames: CachedFrames = pickle.loads(stored)
            return frames if are_current(frames.sources) else None
    return None


def store_frames(path: Path, frames: CachedFrames) -> None:
    """Keep *frames*, which nothing has used yet, as those of the source at *path*."""
    if all(source.is_unicode for source in frames.sources):
        with collection_paused():
            write_entry(entry := _entry(path), pickle.dumps(frames))
        drop_oldest(entry.parent, _MOST_ENTRIES)


def _entry(path: Path) -> Path:
    code = code_digest("grammar", "language", "frames", "io"), sys.version
    # Stored warnings name the file as it was typed.
    return cache_folder() / "frames" / entry_name(str(path.resolve()), str(path), code)
