"""Checks that stored tables index only what exists, since kernels do not check as they run."""

import numpy as np

from pgdsl.compiler.arrays import Integers, rows_from_starts
from pgdsl.compiler.rule_table import RuleTable
from pgdsl.compiler.tables import LANES, Closure, Tables


def are_sound(rules: RuleTable, tables: Tables) -> bool:
    """Say whether the engine can run on these. Badly damaged ones raise instead."""
    terminal_count = len(rules.words) + len(rules.word_classes)
    return _rules_are_sound(rules, terminal_count) and _tables_are_sound(
        tables, rules.category_count, terminal_count
    )


def _rules_are_sound(rules: RuleTable, terminal_count: int) -> bool:
    return (
        0 <= rules.start < len(rules.categories)
        and _below(rules.category_count, rules.heads, rules.bodies, rules.entry_categories)
        and _below(terminal_count, rules.stand_in_terminals)
        and len(rules.heads) == len(rules.weights)
        and _divides(rules.body_starts, len(rules.heads), len(rules.bodies))
        and len(rules.entry_categories) == len(rules.entry_weights)
        and _divides(rules.entry_starts, terminal_count, len(rules.entry_weights))
    )


def _tables_are_sound(tables: Tables, category_count: int, terminal_count: int) -> bool:
    size, node_count = len(tables.categories), len(tables.node_heads)
    run_count, group_counts = len(tables.run_lefts), np.diff(tables.group_starts)
    return bool(
        size % LANES == 0
        and 0 <= tables.start < size <= node_count
        and tables.empty_sentence.shape == (1,)
        and _below(category_count + 1, tables.categories + 1)
        and _below(size, tables.node_heads, tables.entry_categories, tables.run_awaited)
        and _below(node_count, tables.run_lefts, tables.group_targets)
        and len(tables.entry_categories) == len(tables.entry_weights)
        and _divides(tables.entry_starts, terminal_count, len(tables.entry_weights))
        and tables.lookaheads.shape[1:] == (-(-node_count // 64),)
        and len(tables.lookahead_rows) == size
        and _below(len(tables.lookaheads), tables.lookahead_rows)
        and len(tables.run_awaited) == run_count
        and (tables.run_awaited[1:] >= tables.run_awaited[:-1]).all()
        and _divides(tables.node_run_starts, node_count, len(tables.node_runs))
        and np.array_equal(
            tables.run_lefts[tables.node_runs], rows_from_starts(tables.node_run_starts)
        )
        and np.array_equal(tables.run_awaited[tables.node_runs], tables.node_run_awaited)
        and len(tables.arc_groups) == len(tables.arc_weights)
        and _divides(tables.run_arc_starts, run_count, len(tables.arc_groups))
        and _divides(tables.group_starts, size, len(tables.group_targets))
        and (
            tables.arc_groups
            < np.repeat(group_counts[tables.run_awaited], np.diff(tables.run_arc_starts))
        ).all()
        and _closure_is_sound(tables.left_corners, size)
        and _closure_is_sound(tables.unit_parents, size)
    )


def _closure_is_sound(closure: Closure, size: int) -> bool:
    return len(closure.loops) == size and all(
        _divides(sweep.row_starts, size, len(sweep.blocks))
        and _below(size // LANES, sweep.blocks)
        and len(sweep.weights) == LANES * len(sweep.blocks)
        for sweep in (closure.upward, closure.downward)
    )


def _below(limit: int, *indices: Integers) -> bool:
    return all(array.min(initial=0) >= 0 and (array < limit).all() for array in indices)


def _divides(starts: Integers, row_count: int, value_count: int) -> bool:
    return bool(
        len(starts) == row_count + 1
        and (starts[0], starts[-1]) == (0, value_count)
        and (starts[1:] >= starts[:-1]).all()
    )
