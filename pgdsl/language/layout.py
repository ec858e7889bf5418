"""The canonical layout of rules and word lists, which the printer and the formatter share."""

from collections.abc import Iterable, Iterator, Sequence

LINE_WIDTH = 100
INDENT = "  "
#: A longer body does not push its neighbours' weights to the right.
WIDEST_COLUMN = 60

#: The head, the body and the weight of a line. With no head, it continues the rule above it.
RuleRow = tuple[str, str, str]


def align_rules(rows: Sequence[RuleRow]) -> list[str]:
    """Return a line for each row, with the arrows and the weights in columns."""
    head_width = column_width(head for head, _, _ in rows)
    body_width = column_width(body for _, body, weight in rows if weight)
    return [
        f"{head:{head_width}} {'->' if head else ' |'} {body:{body_width}}{' ' * bool(body or body_width)}{weight}".rstrip()
        for head, body, weight in rows
    ]


def column_width(cells: Iterable[str]) -> int:
    """Return the width of a column that holds *cells*."""
    return max((width for width in set(map(len, cells)) if width <= WIDEST_COLUMN), default=0)


def fill(entries: Iterable[str], separator: str) -> Iterator[str]:
    """Yield indentable lines that each hold as many of *entries* as fit."""
    line = ""
    for entry in entries:
        if line and len(line) + len(separator) + len(entry) > LINE_WIDTH - len(INDENT):
            yield line
            line = ""
        line += separator + entry if line else entry
    if line:
        yield line
