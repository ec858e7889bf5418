"""The categories that stand directly over words, and the grammar that has them for words.

A *word group* is a hidden category that has only words, and is only ever a whole right-hand side.
It lets many words share their tags, and is no tag itself.
"""

from collections import defaultdict
from collections.abc import Callable

import attrs
import numpy as np

from pgdsl.compute.arrays import (
    Integers,
    rows_from_starts,
    starts_from_lengths,
    starts_from_rows,
    sum_by,
    take_rows,
)
from pgdsl.grammar.labels import shown_label, split_function, unsplit
from pgdsl.grammar.rules import Word, WordClass
from pgdsl.grammar.settings import Settings
from pgdsl.pcfg.rule_table import RuleTable


class Tags:
    """How likely each category of *table* is to give a word, and which can give a certain one."""

    def __init__(self, table: RuleTable, settings: Settings) -> None:
        self.table, self.settings = table, settings
        lengths, count = np.diff(table.body_starts), table.category_count
        is_group = np.zeros(count, bool)
        is_group[: len(table.categories)] = [
            shown_label(c, settings) is None for c in table.categories
        ]
        is_group[table.heads] = is_group[table.start] = False
        is_group[table.bodies[np.repeat(lengths > 1, lengths)]] = False
        units = np.flatnonzero(lengths == 1)
        self._group_rules = rules = units[is_group[table.bodies[table.body_starts[units]]]]
        self.masses = table.lexical_masses() * ~is_group
        self.masses += sum_by(table.heads[rules], table.weights[rules], count)

        others = np.flatnonzero(~is_group)
        givers = np.append(others, table.bodies[table.body_starts[rules]])
        self._tag_starts = starts_from_rows(givers, count)
        self._tags = np.append(others, table.heads[rules])[np.argsort(givers, kind="stable")]

    def of_terminals(self, terminals: Integers) -> tuple[Integers, Integers]:
        """Return each position with each category that gives its terminal, or a group with it."""
        table = self.table
        starts, entries = take_rows(table.entry_starts, terminals)
        positions = rows_from_starts(starts)[table.entry_weights[entries] > 0]
        givers = table.entry_categories[entries[table.entry_weights[entries] > 0]]
        if not len(self._group_rules):
            return positions, givers
        starts, tags = take_rows(self._tag_starts, givers)
        pairs = np.unique(
            positions[rows_from_starts(starts)] * table.category_count + self._tags[tags]
        )
        return pairs // table.category_count, pairs % table.category_count

    def mostly_giving(self, is_chosen: Callable[[str], bool]) -> frozenset[str]:
        """Return the tags that give most of their probability to the chosen words."""
        table, rules = self.table, self._group_rules
        chosen = np.array([*map(is_chosen, table.words), *[False] * len(table.word_classes)], bool)
        weights = table.entry_weights * chosen[rows_from_starts(table.entry_starts)]
        own = sum_by(table.entry_categories, weights, table.category_count)
        of_groups = table.weights[rules] * own[table.bodies[table.body_starts[rules]]]
        own += sum_by(table.heads[rules], of_groups, table.category_count)
        return frozenset(
            tag
            for tag, categories in self._categories_by_tag().items()
            if 2 * own[categories].sum() > self.masses[categories].sum()
        )

    def _categories_by_tag(self) -> dict[str, list[int]]:
        table, categories_by_tag = self.table, defaultdict(list)
        for category in np.flatnonzero(self.masses).tolist():
            match table.symbol(category):
                case Word(tag) | WordClass(tag):
                    pass
                case label:
                    tag, _ = split_function(
                        unsplit(label, self.settings), self.settings.function_mark
                    )
            categories_by_tag[tag].append(category)
        return categories_by_tag

    def unlexicalised(self) -> RuleTable:
        """Make each category's one word its own tag. Words inside longer rules stay themselves."""
        table, categories_by_tag = self.table, self._categories_by_tag()
        tags = sorted(categories_by_tag)
        entry_starts = starts_from_lengths(
            np.array([len(categories_by_tag[tag]) for tag in tags], int)
        )
        entry_categories = np.array([each for tag in tags for each in categories_by_tag[tag]], int)
        terminals = np.zeros(table.category_count, dtype=np.int64)
        terminals[entry_categories] = rows_from_starts(entry_starts)
        weights = table.weights.copy()
        weights[self._group_rules] = 0
        return attrs.evolve(
            table,
            words=tuple(tags),
            word_classes=(),
            stand_in_terminals=terminals[len(table.categories) :],
            weights=weights,
            entry_starts=entry_starts,
            entry_categories=entry_categories,
            entry_weights=self.masses[entry_categories],
            entry_origins=np.full(len(entry_categories), -1),
        )
