"""What each category of a rule table can be rewritten as."""

import numpy as np

from pgdsl.compute.arrays import rows_from_starts, starts_from_rows
from pgdsl.pcfg.rule_table import RuleTable


class Expansions:
    def __init__(self, table: RuleTable) -> None:
        self._table = table
        self._rule_starts = starts_from_rows(table.heads, table.category_count)
        self._entries = np.argsort(table.entry_categories, kind="stable")
        self._entry_starts = starts_from_rows(table.entry_categories, table.category_count)
        self._terminals = rows_from_starts(table.entry_starts)
        self._names = [*table.words, *(f"<{name}>" for name in table.word_classes)]

    def bodies(self, category: int) -> list[tuple[tuple[int, ...], float]]:
        table = self._table
        return [
            (tuple(table.bodies[slice(*table.body_starts[n : n + 2])].tolist()), table.weights[n])
            for n in range(*self._rule_starts[category : category + 2])
        ]

    def words(self, category: int) -> list[tuple[str, float]]:
        entries = self._entries[slice(*self._entry_starts[category : category + 2])]
        return [(self._names[self._terminals[n]], self._table.entry_weights[n]) for n in entries]
