"""Users' lists of words, each with a count and a tag if they like."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pgdsl.support.errors import InputError
from pgdsl.support.files import StrPath, read_text

_TABLE_NAME = re.compile(r"(?i).*\.(?:csv|tsv|xlsx|xlsm|xls|ods|parquet)(?:\.gz|\.xz|#.*)?")
_COUNT = re.compile(r"[0-9]{1,15}")
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,e]*")


class Listed(NamedTuple):
    """A word as it was typed."""

    word: str
    frequency: int = 1
    tag: str | None = None


def read_word_list(path: StrPath) -> list[Listed]:
    """Return the rows of a table with a ``word`` column, or the lines of a plain file."""
    listed = list(_rows(path) if _TABLE_NAME.fullmatch(str(path)) else _lines(path))
    if not listed:
        raise InputError(f"{path} lists no words")
    return listed


def _rows(path: StrPath) -> Iterator[Listed]:
    from pgdsl.support.tables import read_table

    table = read_table(path)
    words = table.texts(table.require("word"))
    count_column, tag_column = table.find("count", "freqcount"), table.find("tag")
    counts = table.integers(count_column).tolist() if count_column else [1] * len(words)
    tags = table.texts(tag_column) if tag_column else [""] * len(words)
    for index, (word, count, tag) in enumerate(zip(words, counts, tags, strict=True)):
        if count < 0:
            raise InputError(f"{table.place(index, count_column)}: a count cannot be negative")
        if word:
            yield Listed(word, count, tag or None)


def _lines(path: StrPath) -> Iterator[Listed]:
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not (fields := line.split()):
            continue
        word, *others = fields
        counts = [field for field in others if _NUMBER.fullmatch(field)]
        tags = [field for field in others if field not in counts]
        if len(counts) > 1 or len(tags) > 1 or not all(map(_COUNT.fullmatch, counts)):
            raise InputError(
                f"{path}, line {number}: expected a word, and at most a whole count and a tag",
                hint="give sentences with --text, and a table under a name like words.csv.",
            )
        yield Listed(word, int(counts[0]) if counts else 1, tags[0] if tags else None)
