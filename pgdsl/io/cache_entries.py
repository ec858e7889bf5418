"""Files in the user's cache. One that is damaged or cannot be written is only a miss."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from pgdsl.errors import InputError
from pgdsl.io.files import replacing

_CHECKSUM_BYTES = 32


def entry_name(*key: object) -> str:
    """Return a file name that stands for the ``repr`` of *key*."""
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32]


@cache
def code_digest(*folders: str) -> str:
    """Return a digest of the code in some *folders* of the package."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for folder in folders:
        for path in sorted((package / folder).rglob("*")):
            if path.suffix in (".py", ".lark"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def drop_oldest(folder: Path, most: int) -> None:
    """Keep only the *most* entries of *folder* that were used last."""
    with suppress(OSError):
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-most]:
            old.unlink()


def read_entry(path: Path) -> bytes | None:
    """Return what `write_entry` stored at *path*, if every byte of it is still there."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, body = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return body if hashlib.sha256(body).digest() == checksum else None


def write_entry(path: Path, body: bytes) -> None:
    """Store *body* in one step, so that runs can share the cache."""
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, in_place=True) as draft:
            draft.write_bytes(hashlib.sha256(body).digest() + body)
