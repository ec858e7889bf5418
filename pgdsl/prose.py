"""Wording that several messages share."""

from collections.abc import Sequence

MOST_LISTED = 10
_CONTROL_CHARACTERS = {c: f"\\x{c:02x}" for c in (*range(32), *range(127, 160)) if chr(c) != "\n"}


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Return "1 tree" or "2,000 trees". Give the *plural* if it is not the *noun* and an s."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def list_some(things: Sequence[object], separator: str = ", ") -> str:
    """Return the first few *things*, and how many more there are."""
    listed = separator.join(map(str, things[:MOST_LISTED]))
    hidden = len(things) - MOST_LISTED
    return f"{listed} and {hidden:,} more" if hidden > 0 else listed


def the_columns(names: Sequence[str]) -> str:
    """Return ``the column "word"``. Quotes set off a name that is also an ordinary word."""
    return f"the column{'s' * (len(names) > 1)} " + ", ".join(f'"{name}"' for name in names)


def printable(text: str) -> str:
    """Return *text* with its control characters spelt out, so that none acts on a terminal."""
    return text.translate(_CONTROL_CHARACTERS)
