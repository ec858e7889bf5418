"""A grammar as the engine needs it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import attrs

from pgdsl.grammar.diagnostics import Diagnostic
from pgdsl.grammar.settings import Settings
from pgdsl.language.modules.sources import SourceFile
from pgdsl.pcfg.rule_table import RuleTable
from pgdsl.pcfg.tables.records import Tables

if TYPE_CHECKING:
    from pgdsl.grammar.grammar import Grammar
    from pgdsl.pcfg.tables.weightings import Weightings
    from pgdsl.pcfg.unknown_words.model import UnknownWordModel


@attrs.frozen(eq=False, slots=False)
class CompiledGrammar:
    """The *rules*, conditioned on ending, and the *tables* that give their probabilities.

    *report* holds the lines, each a topic and a finding, that say what was built.
    """

    rules: RuleTable
    tables: Tables
    settings: Settings
    unknown_words: "UnknownWordModel | None"
    warnings: tuple[Diagnostic, ...]
    report: tuple[tuple[str, str], ...]
    sources: Sequence[SourceFile]
    #: Of the *sources*; stored, so that a run need not unpack them.
    version: str
    #: Whether the rules were unfolded from frames.
    has_frames: bool = False

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        """The terminal number of each word."""
        return dict(zip(self.rules.words, range(len(self.rules.words)), strict=True))

    @cached_property
    def grammar(self) -> "Grammar":
        """The grammar as it was written, read again from *sources* if it is not at hand."""
        from pgdsl.language.loading import load_stored

        return load_stored(self.sources).grammar

    @cached_property
    def weightings(self) -> "Weightings":
        """What builds the tables for other questions than probability."""
        from pgdsl.pcfg.tables.weightings import Weightings

        return Weightings(self.rules)
