"""Wording that several messages share."""

from collections.abc import Sequence

MOST_LISTED = 10


def list_some(things: Sequence[object], separator: str = ", ") -> str:
    """Return the first few *things*, and how many more there are."""
    listed = separator.join(map(str, things[:MOST_LISTED]))
    hidden = len(things) - MOST_LISTED
    return f"{listed} and {hidden:,} more" if hidden > 0 else listed
