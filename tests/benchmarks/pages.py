"""Writes computed tables into a page of the manual, each below the comment that names it."""

import re


def write_tables(page, tables):
    """*tables* yields each table's name and its rows, the first being the header."""
    for name, (header, *rows) in tables:
        lines = [f"| {' | '.join(row)} |\n" for row in (header, *rows)]
        lines.insert(1, "|---" * len(header) + "|\n")
        table = re.sub(r"-(?=\d+\.\d)", "−", "".join(lines))
        mark = f"<!-- {name} -->\n\n"
        before, after = page.read_text(encoding="utf-8").split(mark)
        page.write_text(before + mark + table + re.sub(r"\A(\|.*\n)*", "", after), encoding="utf-8")
        print(table, flush=True)
