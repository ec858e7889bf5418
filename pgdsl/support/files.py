"""Reading users' files as text, and replacing files without ever leaving half of one."""

import os
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pgdsl.support.errors import InputError

StrPath = str | os.PathLike[str]


def read_bytes(path: StrPath) -> bytes:
    """Return the content of *path*, or say why it cannot be read."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def decode(data: bytes, name: str) -> str:
    """Return *data* as text in NFC with ``\\n`` line ends. *name* is for messages."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{name} is not a text file", hint="save it as UTF-8 text.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def read_text(path: StrPath) -> str:
    """Return the text of *path*, saved as UTF-8, UTF-16 or cp1252."""
    return decode(read_bytes(path), str(path))


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of *path* only if all goes well."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)
