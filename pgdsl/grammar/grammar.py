"""A whole grammar, with its modules merged."""

import attrs

from pgdsl.grammar.diagnostics import Span
from pgdsl.grammar.production import Production
from pgdsl.grammar.rules import Category, Rule, WordList
from pgdsl.grammar.settings import Settings
from pgdsl.grammar.unknown_words import UnknownWords


@attrs.frozen
class Judgement:
    """An ``accept`` or ``reject`` line: a sentence that the grammar should or should not have."""

    sentence: str
    accepted: bool
    span: Span | None = attrs.field(default=None, eq=False, repr=False, kw_only=True)


@attrs.frozen
class Grammar:
    """Everything that a ``.pg`` file and the modules that it uses declare."""

    start: Category
    rules: tuple[Rule, ...] = ()
    word_lists: tuple[WordList, ...] = ()
    settings: Settings = attrs.field(factory=Settings)
    unknown_words: UnknownWords | None = None
    judgements: tuple[Judgement, ...] = ()
    performance: Production | None = None
