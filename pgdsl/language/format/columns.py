"""Lines and columns of the canonical layout, which the printer and the formatter share."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import attrs
from lark import Token

LINE_WIDTH = 100
INDENT = "  "
#: A longer cell does not push the rest of its neighbours' lines to the right.
WIDEST_COLUMN = 60

#: A listed word and its weight, as they are spelt.
ListedWord = tuple[str, str]


@attrs.define
class Line:
    """One line of formatted text. Its *cells* join its *code* once their *table* is complete."""

    code: str = ""
    comment: str = ""
    cells: tuple[str, ...] = ()
    table: Hashable = None
    #: Whether a backslash joins the next line to it.
    continues: bool = False
    #: What the line held before it was laid out.
    tokens: list[Token] = attrs.Factory(list)

    def is_blank(self) -> bool:
        return not (self.code or self.comment or self.cells or self.continues)


def spell(token: Token) -> str:
    """Return *token* with its arrow or the spaces inside it made canonical."""
    if token.type in ("WEIGHT", "RULE_WEIGHT"):
        return spell_weight(token)
    return "->" if token.type == "_ARROW" else token


def spell_weight(weight: str) -> str:
    return f"[{weight[1:-1].strip()}]"


def align_cells(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row, with its cells in columns."""
    widths = [column_width(column) for column in zip(*rows, strict=True)]
    return ["".join(map(_cell, row, widths))[1:].rstrip() for row in rows]


def align_rules(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each head, arrow or bar, body and weight, with these in columns."""
    head_width = column_width(head for head, _, _, _ in rows)
    body_width = column_width(body for _, _, body, weight in rows if weight)
    return [
        f"{head.ljust(head_width)} {mark:>2}{_cell(body, body_width)} {weight}".rstrip()
        for head, mark, body, weight in rows
    ]


def _cell(text: str, width: int) -> str:
    return " " + text.ljust(width) if text or width else ""


def column_width(cells: Iterable[str]) -> int:
    """Return the width of a column that holds *cells*."""
    return max((width for width in set(map(len, cells)) if width <= WIDEST_COLUMN), default=0)


def align_entries(lines: Sequence[Sequence[ListedWord]]) -> list[str]:
    """Return the lines of a word list. If each has one word, the weights form a column."""
    if all(len(line) <= 1 for line in lines):
        width = column_width(word for line in lines for word, _ in line)
        lines = [
            [(word.ljust(width if weight else 0), weight) for word, weight in n] for n in lines
        ]
    return [
        "".join([f"{word} {weight}  " if weight else f"{word} " for word, weight in line]).rstrip()
        for line in lines
    ]


def fill(entries: Iterable[ListedWord]) -> Iterator[list[ListedWord]]:
    """Yield *entries* in lines that each hold as many as fit."""
    line: list[ListedWord] = []
    room = LINE_WIDTH - len(INDENT)
    for word, weight in entries:
        length = len(word) + (len(weight) + 3 if weight else 1)
        if line and length > room:
            yield line
            line, room = [], LINE_WIDTH - len(INDENT)
        line.append((word, weight))
        room -= length
    if line:
        yield line
