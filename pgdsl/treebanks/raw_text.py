"""Parses raw text into CoNLL-U with spaCy, piece by piece, so that a long run can be resumed."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from importlib import import_module
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

import attrs

from pgdsl.compute.workers import map_in_order
from pgdsl.errors import InputError
from pgdsl.io.extras import import_extra
from pgdsl.io.files import StrPath, read_bytes, write_text
from pgdsl.treebanks.sources import Document, read_documents

#: About 100,000 tokens, which a core parses in some ten seconds.
PIECE_CHARACTERS = 500_000
#: spaCy parses a line as a whole, and needs about 1 GB for one of this length.
MAX_LINE_CHARACTERS = 100_000

_LINES_IN_BATCH = 64
_ENDINGS = re.compile(r"(\.[a-z]+)?(\.gz|\.xz|\.bz2)?$", re.IGNORECASE)


@attrs.frozen
class _Pipeline:
    #: A package's name, or a folder's absolute path.
    name: str
    fingerprint: str


@attrs.frozen
class _Piece:
    path: Path
    lines: list[str]
    #: Of the lines and the pipeline together.
    fingerprint: str


def annotate(
    texts: StrPath | Iterable[StrPath],
    pipeline: StrPath,
    folder: StrPath,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    advance: Callable[[int], None] = lambda words: None,
) -> list[Path]:
    """Parse *texts* into CoNLL-U files under *folder*, and return one subfolder for each text.

    *texts* are files, folders or archives, with a paragraph or a sentence on each line.
    *pipeline* is the name or the folder of a spaCy pipeline. Pieces that an earlier run made of
    the same text with the same pipeline are kept. The work runs in *jobs* processes, or on the
    Dask cluster at *scheduler*. *advance* is told the number of words in each finished piece.
    """
    paths = [Path(path) for path in ([texts] if isinstance(texts, str | os.PathLike) else texts)]
    _check_arguments(paths, Path(folder), jobs)
    found = _find_pipeline(str(pipeline))
    subfolders: list[Path] = []

    def unparsed_pieces() -> Iterator[_Piece]:
        for document in read_documents(paths):
            subfolder = Path(folder, _source_name(document, subfolders))
            if pieces := _cut(document, subfolder, found):
                subfolders.append(subfolder)
                _remove_outdated(subfolder, pieces)
            for piece in pieces:
                if piece.path.exists():
                    advance(_count_words(piece))
                else:
                    yield piece

    # spaCy holds the GIL.
    places: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "processes": True}
    for piece, conllu in map_in_order(_parse, found, unparsed_pieces(), **places):
        # The stamp comes first, so that an interruption leaves no piece without one.
        write_text(_stamp(piece.path), piece.fingerprint)
        write_text(piece.path, conllu)
        advance(_count_words(piece))
    if not subfolders:
        raise InputError(f"there is no text in {', '.join(map(str, paths)) or 'an empty list'}")
    return subfolders


def _check_arguments(paths: list[Path], folder: Path, jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    for path in paths:
        if not path.exists():
            raise InputError(f"cannot read {path}: there is no such file or folder")
        if folder.resolve().is_relative_to(path.resolve()):
            hint = "choose a folder outside the text, or the parses would be read as more text."
            raise InputError(f"the folder for the parses, {folder}, is inside {path}", hint)


def _find_pipeline(name: str) -> _Pipeline:
    spacy = import_extra("spacy", "spacy", "parsing raw text")
    is_folder = Path(name, "config.cfg").is_file()
    if is_folder:
        name = str(Path(name).resolve())
    elif not re.fullmatch(r"[a-z]{2,3}(_[a-z0-9]+)+", name) and not spacy.util.is_package(name):
        hint = "give a name such as en_core_web_md, or the folder that has a pipeline's config.cfg."
        raise InputError(f"{name} is not a spaCy pipeline", hint)
    elif not spacy.util.is_package(name):
        hint = f"install it with: python -m spacy download {name}"
        raise InputError(f"the spaCy pipeline {name} is not installed", hint)
    # A pipeline that is trained again keeps its name and version, so its files identify it.
    digest = hashlib.sha256()
    for file in sorted((Path(name) if is_folder else spacy.util.get_package_path(name)).rglob("*")):
        if file.is_file() and file.suffix != ".pyc":
            digest.update(read_bytes(file))
    return _Pipeline(name, digest.hexdigest())


def _source_name(document: Document, earlier: list[Path]) -> str:
    """Return the file's name without its endings, numbered if an *earlier* text has that name."""
    stem = _ENDINGS.sub("", PurePosixPath(document.name).name).lstrip(".") or "text"
    taken = {path.name.casefold() for path in earlier}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def _cut(document: Document, subfolder: Path, pipeline: _Pipeline) -> list[_Piece]:
    if ".conllu" in PurePosixPath(document.name).suffixes:
        raise InputError(f"{document.name} is parsed already", "give it to pgdsl induce as it is.")
    groups: list[list[str]] = []
    characters = 0
    for number, line in enumerate(map(str.strip, document.text.split("\n")), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{document.name}:{number}: the line has over {MAX_LINE_CHARACTERS:,} characters",
                "put each paragraph or sentence on a line of its own.",
            )
        if not line:
            continue
        if not groups or characters > PIECE_CHARACTERS:
            groups.append([])
            characters = 0
        groups[-1].append(" ".join(line.split()))
        characters += len(line)
    return [
        _Piece(
            subfolder / f"{subfolder.name}-{number:03}.conllu.gz",
            lines,
            hashlib.sha256("\n".join([pipeline.fingerprint, *lines]).encode()).hexdigest(),
        )
        for number, lines in enumerate(groups)
    ]


def _stamp(path: Path) -> Path:
    """Return the hidden file that holds the fingerprint of the piece at *path*."""
    return path.with_name(f".{path.name}.sha256")


def _remove_outdated(subfolder: Path, pieces: list[_Piece]) -> None:
    """Leave only current pieces in *subfolder*, since all that is there will be read as trees."""
    try:
        subfolder.mkdir(parents=True, exist_ok=True)
        present = sorted(path for path in subfolder.iterdir() if not path.name.startswith("."))
        for path in present:
            if not _stamp(path).exists():
                hint = "move it away, or choose another folder for the parses."
                raise InputError(f"{path} was not made by pgdsl, and is in the way", hint)
        current = {piece.path: piece.fingerprint.encode() for piece in pieces}
        for path in present:
            if read_bytes(_stamp(path)) != current.get(path):
                path.unlink()
                _stamp(path).unlink()
    except OSError as error:
        raise InputError(f"cannot write in {subfolder}: {error.strerror}") from error


def _count_words(piece: _Piece) -> int:
    return sum(line.count(" ") + 1 for line in piece.lines)


@lru_cache(maxsize=1)
def _load(pipeline: _Pipeline) -> Any:
    try:
        # numpy's BLAS is faster here than the one that comes with spaCy.
        with import_module("thinc.api").use_ops("numpy", use_blis=False):
            return import_module("spacy").load(pipeline.name, exclude=["ner"])
    except (ImportError, OSError, ValueError) as error:
        raise InputError(f"cannot load the spaCy pipeline {pipeline.name}: {error}") from error


def _parse(pipeline: _Pipeline, piece: _Piece) -> tuple[_Piece, str]:
    rows: list[str] = []
    for paragraph in _load(pipeline).pipe(piece.lines, batch_size=_LINES_IN_BATCH):
        if not paragraph.has_annotation("DEP"):
            hint = "choose one with a dependency parser, such as en_core_web_md."
            raise InputError(f"the spaCy pipeline {pipeline.name} does not parse", hint)
        for sentence in paragraph.sents:
            rows.append(f"# text = {sentence.text}\n")
            rows += (_row(token, sentence.start) for token in sentence)
            rows.append("\n")
    return piece, "".join(rows)


def _row(token: Any, sentence_start: int) -> str:
    is_root = token.head.i == token.i
    has_space = token.whitespace_ or token.i == len(token.doc) - 1
    fields = (
        str(token.i - sentence_start + 1),
        token.text,
        token.lemma_,
        token.pos_,
        token.tag_,
        str(token.morph),
        "0" if is_root else str(token.head.i - sentence_start + 1),
        "root" if is_root else token.dep_,
        "",
        "" if has_space else "SpaceAfter=No",
    )
    return "\t".join(field or "_" for field in fields) + "\n"
