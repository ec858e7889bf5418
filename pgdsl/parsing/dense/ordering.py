"""An order of the groups in which those that are zero over the same spans share a block.

The order changes no weight. On a broad grammar it spares the kernels a third of their reading.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from pgdsl.compute.arrays import Flags, Integers, Values
from pgdsl.parsing.dense.chart import DenseChart
from pgdsl.parsing.dense.rows import Rows
from pgdsl.parsing.dense.schedule import find_columns, plan_steps
from pgdsl.parsing.dense.tables import group_order, write_dense_tables
from pgdsl.parsing.exact.arithmetic import Probability
from pgdsl.parsing.token_vectors import look_up_tokens
from pgdsl.pcfg.tables.records import LANES, Tables

_SPLITS_A_SENTENCE = 40
_ROUNDS_OF_TWO_MEANS = 4


def rank_heads(tables: Tables, sentences: Sequence[Sequence[int]]) -> Integers:
    """Return a rank for each category of the rules, by where its groups are zero in *sentences*."""
    ranks = np.arange(tables.categories.max() + 1)
    chart = DenseChart(Probability(), tables, write_dense_tables(tables))
    random, patterns = Random(0), list[Flags]()
    for sentence in sentences:
        tokens = look_up_tokens(tables, [sentence])
        columns = find_columns(tokens)
        steps = plan_steps(columns).keeping_rows()
        spans = chart.find_inner(tokens, columns, steps)
        for _ in range(_SPLITS_A_SENTENCE):
            origin, split, end = sorted(random.sample(range(len(sentence)), 3))
            item = _nonzero(spans.items, columns.span_starts[split] + origin)
            awaited = _nonzero(spans.awaited, columns.span_starts[end] + split)
            patterns += item, awaited, item & awaited
    order = group_order(tables, ranks)
    points = np.array(patterns, np.float32).reshape(-1, chart.width).T[: len(order)].copy()
    heads = tables.node_heads[tables.group_targets[order[_bisect(points, np.arange(len(order)))]]]
    ranks[tables.categories[heads]] = np.arange(len(heads))
    return ranks


def _nonzero(rows: Rows, row: int) -> Flags:
    is_written = rows.blocks[row, :, None] >> np.arange(64) & 1 == 1
    values = rows.values[row * rows.width : (row + 1) * rows.width]
    return np.asarray((values != 0) & is_written.repeat(LANES)[: rows.width])


def _bisect(points: Values, members: Integers) -> Integers:
    """Order the *members* by cutting them into two clusters of whole blocks, again and again."""
    if len(members) <= LANES:
        return members
    centred = points[members] - points[members].mean(axis=0)
    sides = centred @ centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(_ROUNDS_OF_TWO_MEANS):
        sides = centred @ ((sides > 0) @ centred)
    # Both parts have some of the blocks, which keeps the recursion shallow.
    blocks = -(-len(members) // LANES)
    fewest = max(1, blocks // 16)
    cut = LANES * np.clip(round(np.count_nonzero(sides <= 0) / LANES), fewest, blocks - fewest)
    parts = np.split(members[np.argsort(sides, kind="stable")], [cut])
    return np.concatenate([_bisect(points, part) for part in parts])
