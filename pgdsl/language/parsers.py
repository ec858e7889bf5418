"""Builds an LALR parser from a lark file and the patterns of its terminals."""

from collections.abc import Mapping
from pathlib import Path

from lark import Lark


def build_parser(path: Path, terminals: Mapping[str, str], start: str) -> Lark:
    """Return the parser of the rules in *path*. The patterns are Python's, shared with other code.

    Lark's cache on disk is a pickle, so it is not used: keep the parser for the process instead.
    """
    escaped = {name: pattern.replace("/", r"\/") for name, pattern in terminals.items()}
    definitions = (f"{name}: /{pattern}/" for name, pattern in escaped.items())
    grammar = "\n".join([path.read_text(encoding="utf-8"), *definitions])
    return Lark(grammar, parser="lalr", start=start)
