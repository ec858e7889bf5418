"""A whole grammar, with its modules merged."""

import attrs

from pgdsl.grammar.rules import Category, Rule, WordList
from pgdsl.grammar.settings import Settings


@attrs.frozen
class Grammar:
    """Everything that a ``.pg`` file and the modules that it uses declare."""

    start: Category
    rules: tuple[Rule, ...] = ()
    word_lists: tuple[WordList, ...] = ()
    settings: Settings = attrs.field(factory=Settings)
