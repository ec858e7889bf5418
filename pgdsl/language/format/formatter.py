"""Lays source text out canonically. Only spaces, blank lines and arrows change."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from pgdsl.compute.collection import collection_paused
from pgdsl.grammar.diagnostics import GrammarError, Source
from pgdsl.io.files import StrPath, normalise, write_text
from pgdsl.language.format.bulk_lines import listed_words, rule_parts
from pgdsl.language.format.columns import (
    INDENT,
    Line,
    ListedWord,
    align_cells,
    align_entries,
    align_rules,
    column_width,
    spell,
)
from pgdsl.language.format.declaration_layout import lay_out_declaration
from pgdsl.language.modules.sources import read_source
from pgdsl.language.syntax.bulk import PLAIN_RULES, head_of
from pgdsl.language.syntax.parser import Statement, parse_file

_RULES = "the table of rules"
_ONE_LINE = ("directive", "use", "judgement")


def format_file(path: StrPath, *, check: bool = False) -> bool:
    """Return whether the layout of the file is not canonical, and unless *check*, mend it."""
    text = read_source(Path(path), may_assume=check).text
    formatted = format_text(text, str(path))
    if formatted != text and not check:
        write_text(path, formatted, in_place=True)
    return formatted != text


@collection_paused()
def format_text(text: str, name: str = "<text>") -> str:
    """Return *text* in the canonical layout, or raise `GrammarError` if it has bad syntax."""
    text = normalise(text)
    statements = list(parse_file(Source(name, text), PLAIN_RULES, extents=True))
    if errors := [statement.error for statement in statements if statement.error]:
        raise GrammarError(errors)
    lines, position = [Line()], 0
    for statement in statements:
        _break_lines(lines, text[position : statement.span.start], keeps_backslash=False)
        lines += _laid_out(statement)
        position = statement.span.end
    _break_lines(lines, f"{text[position:]}\n", keeps_backslash=False)
    _align_tables(lines)
    return "".join(f"{line}\n" for line in _with_comments(_without_spare_blanks(lines)))


def _break_lines(lines: list[Line], gap: str, *, keeps_backslash: bool) -> None:
    """End the last of *lines* with the start of *gap*, and add the whole lines in the rest."""
    for number, part in enumerate(gap.split("\n")[:-1]):
        blank, sign, comment = part.partition("#")
        lines += [Line()] if number else []
        lines[-1].comment = (sign + comment).rstrip()
        lines[-1].continues = keeps_backslash and "\\" in blank


def _lines_of(statement: Statement) -> list[Line]:
    """Return the tokens and comments of each line. A backslash that is not needed is dropped."""
    lines, position = [Line()], statement.span.start
    for token in statement.tokens:
        if "\n" in (gap := statement.span.source.text[position : token.start_pos]):
            is_tight = statement.kind in (*_ONE_LINE, "word_list") or (
                statement.kind == "rule" and token.type == "_ARROW"
            )
            if not is_tight or "#" in gap or gap.count("\\") < gap.count("\n"):
                _break_lines(lines, gap, keeps_backslash=not is_tight)
                lines.append(Line())
        lines[-1].tokens.append(token)
        position = token.end_pos or 0
    return lines


def _laid_out(statement: Statement) -> list[Line]:
    if statement.kind == "plain_rules":
        rules = rule_parts(statement.span)
        return [Line("", text, _cells(parts) if parts else (), _RULES) for parts, text in rules]
    if statement.kind == "word_list" and statement.tree is None:
        entries, comments = zip(*listed_words(statement.span), strict=True)
        lines = [Line(comment=comment) for comment in comments]
        return _word_list_lines(head_of(statement.span).text, lines, entries)
    lines = _lines_of(statement)
    if statement.kind == "word_list":
        del lines[0].tokens[:3], lines[-1].tokens[-1]
        return _word_list_lines(statement.tokens[0], lines, list(map(_entries, lines)))
    if statement.kind in _ONE_LINE:
        first, *others = statement.tokens
        return [Line(" ".join(["".join(first.split()), *others]))]
    if statement.kind == "rule":
        for line in (line for line in lines if line.tokens or line.continues):
            line.cells, line.table = _cells(list(map(spell, line.tokens))), _RULES
    else:
        lay_out_declaration(statement, lines)
    return lines


def _cells(parts: list[str]) -> tuple[str, ...]:
    """Return the head, the arrow or bar, the body and the weight on one line of a rule."""
    head = parts.pop(0) if parts[1:2] == ["->"] else ""
    mark = parts.pop(0) if parts[:1] in (["->"], ["|"]) else ""
    weight = parts.pop() if parts and parts[-1][0] == "[" and "|" not in parts else ""
    return head, mark, " ".join(parts), weight


def _entries(line: Line) -> list[ListedWord]:
    listed: list[ListedWord] = []
    for token in line.tokens:
        is_weight = token.type == "RULE_WEIGHT"
        listed.append((listed.pop()[0], spell(token)) if is_weight else (token, ""))
    return listed


def _word_list_lines(
    head: str, lines: list[Line], entries: Sequence[Sequence[ListedWord]]
) -> list[Line]:
    """Of a list on several lines, the braces get their own."""
    if len(lines) == 1:
        braced = " ".join(["{", *filter(None, align_entries(entries)), "}"])
        return [Line(cells=(head, "->", braced, ""), table=_RULES)]
    for line, code in zip(lines, align_entries(entries), strict=True):
        line.code = code and INDENT + code
    opening = Line(f"{head} -> {{", "" if lines[0].code else lines.pop(0).comment)
    filled = [at for at, line in enumerate(lines) if not line.is_blank()]
    return [opening, *(lines[filled[0] : filled[-1] + 1] if filled else ()), Line("}")]


def _align_tables(lines: list[Line]) -> None:
    """Align the rows of each table within a paragraph."""
    for _, paragraph in groupby(lines, Line.is_blank):
        tables: dict[Hashable, list[Line]] = {}
        for line in paragraph:
            if line.cells:
                tables.setdefault(line.table, []).append(line)
        for table, rows in tables.items():
            align = align_rules if table == _RULES else align_cells
            for line, code in zip(rows, align([row.cells for row in rows]), strict=True):
                line.code += code
    for line in (line for line in lines if line.continues):
        line.code += " \\"


def _without_spare_blanks(lines: list[Line]) -> list[Line]:
    kept: list[Line] = []
    for is_blank, run in groupby(lines, Line.is_blank):
        kept += [Line()] * bool(kept) if is_blank else run
    return kept[:-1] if kept and kept[-1].is_blank() else kept


def _with_comments(lines: list[Line]) -> Iterator[str]:
    """Indent a comment on its own line like the code below it, and align the others."""
    indents: list[str] = []
    indent = ""
    for line in reversed(lines):
        if code := line.code.lstrip():
            indent = line.code[: -len(code)] + (INDENT if code[0] in "}])" else "")
        indents.append(indent)
    for is_trailing, group in groupby(lines, lambda line: bool(line.code and line.comment)):
        run = list(group)
        width = column_width(line.code for line in run) if is_trailing else 0
        for line in run:
            indent = indents.pop()
            if is_trailing:
                yield f"{line.code.ljust(width)}  {line.comment}"
            else:
                yield indent + line.comment if line.comment else line.code
