"""Which grammars suit the dense kernels, and the tables that these run on."""

from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import Integers
from pgdsl.parsing.dense.forward import Prediction
from pgdsl.parsing.dense.programs import (
    Programs,
    awaited_categories,
    row_width,
    slot_positions,
    write_programs,
)
from pgdsl.parsing.dense.substitution import write_substitution
from pgdsl.pcfg.tables.records import LANES, Tables

#: With a grammar that suits these kernels, a longer sentence would take minutes in any.
MOST_DENSE_TOKENS = 300
#: The same for trees and entropy, whose charts take several times the memory.
MOST_DENSE_TOKENS_FOR_DERIVATIONS = 200
#: The same for sums over the trees of each prefix, which soon after leave the range of floats.
MOST_DENSE_TOKENS_FOR_EXPECTATIONS = 120
_FEWEST_GROUPS, _FEWEST_UNIT_PIECES_A_GROUP = 200, 2


class DenseTables(NamedTuple):
    programs: Programs
    prediction: Prediction


def suits_dense_kernels(tables: Tables) -> bool:
    """Return whether a grammar does most of its work in unit rules, as a broad grammar does."""
    groups, units = len(tables.group_targets), tables.unit_parents
    pieces = len(units.upward.sources) + len(units.downward.sources)
    return groups >= _FEWEST_GROUPS and pieces >= _FEWEST_UNIT_PIECES_A_GROUP * groups


def group_order(tables: Tables, ranks: Integers | None) -> Integers:
    """Return the groups by the *ranks* of their heads among the rules' categories, or by name."""
    heads = tables.categories[tables.node_heads[tables.group_targets]]
    return np.argsort(heads if ranks is None else ranks.take(heads, mode="clip"), kind="stable")


def write_dense_tables(
    tables: Tables, ranks: Integers | None = None, given: Integers | None = None
) -> DenseTables:
    """Lay out real or complex *tables*. The programs give the start symbol, or those *given*."""
    order, size = group_order(tables, ranks), len(tables.categories)
    given = np.array([tables.start]) if given is None else given
    heads = tables.node_heads[tables.group_targets]
    head_slots, awaited_slots = (
        slot_positions(np.pad(categories[order] + 1, (0, row_width(len(order)) - len(order))))
        for categories in (heads, awaited_categories(tables))
    )
    closure, start = write_substitution(tables.left_corners, heads), (tables.start + 1) * LANES
    return DenseTables(
        write_programs(tables, order, given),
        Prediction(closure, size, start, head_slots, awaited_slots),
    )
