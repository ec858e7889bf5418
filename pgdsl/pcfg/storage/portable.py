"""A grammar's sources without a trace of where they lay, since a ``.pgc`` file gets published."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from pgdsl.grammar.diagnostics import Source
from pgdsl.io.guard import unsealed
from pgdsl.io.locations import GRAMMARS, STDLIB
from pgdsl.language.modules.sources import SourceFile, digest_of

_OUTSIDE = r"(?:~|\.\.|[A-Za-z]:)?[/\\]"
_COMMENT_LINE = re.compile(r"^#.*[/\\].*", re.MULTILINE)
#: The folders of a path in a comment, such as that of the command which induced the grammar.
_FOLDERS = re.compile(rf"(?<='){_OUTSIDE}[^']*[/\\]|(?<=[ (=\"]){_OUTSIDE}(?:\S*[/\\](?=\w))+")


def portable_sources(sources: Sequence[SourceFile]) -> list[SourceFile]:
    """Return *sources*, named from the first one's folder. They read as the same grammar."""
    names: list[str] = []
    for source in sources:
        name = _name_within(source.name, sources[0].name)
        names.append(f"outside/{len(names)}/{PurePath(name).name}" if name in names else name)
    return [_portable(source, name, names) for source, name in zip(sources, names, strict=True)]


def version_of(sources: Sequence[SourceFile]) -> str:
    """Return what a study cites: a digest that a grammar shares with its ``.pgc`` file."""
    digests = " ".join(source.digest for source in portable_sources(sources))
    return digest_of(digests.encode())[:12]


def _name_within(name: str, root: str) -> str:
    path, folder = (Path(os.path.abspath(each)) for each in (name, Path(root).parent))  # noqa: PTH100
    if name != root and any(path.is_relative_to(each) for each in (GRAMMARS, STDLIB)):
        return f"bundled/{path.relative_to(GRAMMARS.parent).as_posix()}"
    is_within = path.is_relative_to(folder)
    return path.relative_to(folder).as_posix() if is_within else f"outside/{path.name}"


def _portable(source: SourceFile, name: str, names: Sequence[str]) -> SourceFile:
    text = source.text
    renamed = {used: names[at] for used, at in source.uses.items() if _leads_outside(used)}
    if renamed:
        from pgdsl.language.modules.module import read_module
        from pgdsl.language.syntax.notation import quote_word

        for use in reversed(read_module(Source(name, text)).uses):
            spelt = quote_word(renamed[use.name]) if use.name in renamed else use.span.text
            text = text[: use.span.start] + spelt + text[use.span.end :]
    text = _COMMENT_LINE.sub(lambda line: _FOLDERS.sub("", line[0]), unsealed(text))
    uses = {renamed.get(used, used): at for used, at in source.uses.items()}
    return SourceFile(name, text, digest_of(text.encode(errors="replace")), uses, source.edition)


def _leads_outside(used: str) -> bool:
    return bool(re.match(_OUTSIDE, used)) or ".." in PurePath(used).parts
