"""A grammar's forms, from its text to its parser, each made when it is first needed."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pgdsl.errors import InputError
from pgdsl.grammar.diagnostics import Diagnostic
from pgdsl.io.files import StrPath
from pgdsl.io.locations import GRAMMARS
from pgdsl.language.modules.locating import find_grammar
from pgdsl.scoring.models.kinds import address_of, load_model

if TYPE_CHECKING:
    from pgdsl.frames.cache import CachedFrames
    from pgdsl.generation.orders.analysis import Analyser
    from pgdsl.grammar.grammar import Grammar
    from pgdsl.language.loading import LoadedGrammar
    from pgdsl.language.modules.sources import SourceFile
    from pgdsl.parsing.engine import Engine
    from pgdsl.pcfg.compiled import CompiledGrammar
    from pgdsl.scoring.models.protocol import LanguageModel

WarningHandler = Callable[[Iterable[Diagnostic]], None]
_LARGE_FILE_BYTES = 2_000_000
_LOG = logging.getLogger("pgdsl")


def _log_warnings(diagnostics: Iterable[Diagnostic]) -> None:
    for found in diagnostics:
        _LOG.log(logging.INFO if found.severity == "note" else logging.WARNING, "%s", found)


class GrammarForms:
    """A file may change after one form is made, so later ones follow that form's sources."""

    def __init__(
        self, source: StrPath | LoadedGrammar, on_warnings: WarningHandler = _log_warnings
    ) -> None:
        self._on_warnings = on_warnings
        self._warned: set[str] = set()
        self.path: Path | None = None
        self._address: str | None = None
        #: The files that the first form was made from.
        self._sources: Sequence[SourceFile] | None = None
        if isinstance(source, str | os.PathLike):
            self._address = address_of(source)
            self.path = None if self._address else find_grammar(source)
        else:
            self._warn(source.warnings)
            self.loaded, self._sources = source, source.sources

    @cached_property
    def loaded(self) -> LoadedGrammar:
        """The checked grammar, with its source files and the reader's warnings."""
        from pgdsl.language.loading import load_grammar, load_stored

        self._require_grammar()
        if self._sources:
            loaded = load_stored(self._sources)
        elif self._pgc_path:
            from pgdsl.pcfg.storage.pgc import PgcFile

            loaded = load_stored(PgcFile(self._pgc_path).sources)
        else:
            loaded = load_grammar(self.path or "")
        self._sources = loaded.sources
        self._warn(loaded.warnings)
        return loaded

    @property
    def grammar(self) -> Grammar:
        """The grammar as it was written, its modules merged."""
        return self.loaded.grammar

    @cached_property
    def compiled(self) -> CompiledGrammar:
        """The tables for comprehension: stored ones if they are current, else new ones."""
        compiled = self._stored_tables() or self._compile()
        self._sources = compiled.sources
        self._warn(compiled.warnings)
        return compiled

    @cached_property
    def engine(self) -> Engine:
        """The parser, which works on the grammar's own tokens."""
        from pgdsl.parsing.engine import Engine

        return Engine(self.compiled)

    @cached_property
    def language_model(self) -> LanguageModel:
        """What gives words their probabilities in runs and suites."""
        if self._address:
            return load_model(self._address)
        from pgdsl.scoring.models.grammar import GrammarModel

        return GrammarModel(self.engine, self.name)

    @property
    def name(self) -> str:
        """A bundled grammar's name, a file's, or the address of a neural model."""
        if self.path and self.path.parent == GRAMMARS:
            return self.path.name.partition(".")[0]
        return self._address or (self.path.name if self.path else self.loaded.sources[0].name)

    @property
    def version(self) -> str:
        """What a study cites: a digest of the model's files, or its commit on Hugging Face."""
        return self.language_model.version

    def _require_grammar(self) -> None:
        if self._address:
            hint = "a neural model gives surprisal, and takes suites; the rest needs a grammar."
            raise InputError(f"{self._address} is not a grammar", hint)

    @cached_property
    def analyser(self) -> Analyser:
        """The checked frames and automata (``.compiled``), and what unifies and orders mobiles."""
        from pgdsl.frames.cache import find_frames
        from pgdsl.generation.orders.analysis import Analyser

        frames = find_frames(self.path) if self.path and not self._pgc_path else None
        if not (frames and self._fits(frames.sources)):
            frames = self._compile_frames()
        self._sources = frames.sources
        self._warn((*frames.warnings, *frames.compiled.warnings))
        return Analyser(frames.compiled)

    def _compile_frames(self) -> CachedFrames:
        from pgdsl.frames.cache import CachedFrames, store_frames
        from pgdsl.frames.compiled import compile_production

        compiled = compile_production(self.grammar)
        if compiled is None:
            hint = "a mobile needs frames and words, as in the bundled german, dutch and english."
            raise InputError("this grammar has only weighted rules", hint)
        frames = CachedFrames(compiled, self.loaded.sources, self.loaded.warnings)
        if self.path and not self._pgc_path:
            store_frames(self.path, frames)
        return frames

    def _fits(self, sources: Sequence[SourceFile]) -> bool:
        return self._sources is None or tuple(sources) == tuple(self._sources)

    @property
    def _pgc_path(self) -> Path | None:
        return self.path if self.path and self.path.suffix.lower() == ".pgc" else None

    def _stored_tables(self) -> CompiledGrammar | None:
        from pgdsl.pcfg.storage.cache import find_cached
        from pgdsl.pcfg.storage.pgc import PgcFile

        if self._pgc_path:
            file = PgcFile(self._pgc_path)
            stored = file.read_tables() if file.has_usable_tables else None
        else:
            stored = find_cached(self.path) if self.path else None
        return stored if stored and self._fits(stored.sources) else None

    def _compile(self) -> CompiledGrammar:
        from pgdsl.pcfg.pipeline import compile_grammar
        from pgdsl.pcfg.storage.cache import store_cached

        if self._pgc_path:
            message = "%s is from another release and is rebuilt; a new .pgc file saves the wait"
            _LOG.info(message, self.path)
        elif self.path and self.path.stat().st_size > _LARGE_FILE_BYTES:
            _LOG.info("compiling %s; later runs reuse it", self.path.name)
        compiled = compile_grammar(self.grammar, self.loaded.sources, self.loaded.warnings)
        if self.path and not self._pgc_path:
            store_cached(self.path, compiled)
        return compiled

    def _warn(self, diagnostics: Iterable[Diagnostic]) -> None:
        unseen = [found for found in diagnostics if str(found) not in self._warned]
        self._warned.update(map(str, unseen))
        self._on_warnings(unseen)
