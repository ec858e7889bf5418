"""The arrays that the Earley-Stolcke kernel runs on. `compiler.layout` builds them."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pgdsl.compiler.arrays import Integers, Values

#: Vectors are handled in blocks of this many values.
LANES = 8


class Sweep(NamedTuple):
    """A triangular matrix over categories. Each row is stored as the blocks that are not zero."""

    row_starts: Integers
    blocks: Integers
    weights: Values


class Closure(NamedTuple):
    """The sum of all powers of a matrix, in factors that stay sparse where the sum would not.

    To multiply a vector by it, go up the categories, passing each one's value on through *upward*
    and then multiplying it by *loops*; then go down them, through *downward*.
    """

    upward: Sweep
    loops: Values
    downward: Sweep


class Tables(NamedTuple):
    """Automata, lexicon and closures. Categories are numbered anew, parents before left corners.

    The arcs that await one category and share a target form a *group*; the chart has one item
    for each. The arcs that await one category and share a left node form a *run*.
    """

    start: int
    #: The weight of the empty sentence.
    empty_sentence: Values
    #: The rule table's number for each category, or -1 for padding up to a whole block.
    categories: Integers
    node_heads: Integers

    entry_starts: Integers
    entry_categories: Integers
    entry_weights: Values

    #: Bit sets over nodes: which categories can begin with, and which states go on with, a word
    #: whose category has this row. The last row has all bits set.
    lookaheads: Integers
    lookahead_rows: Integers

    node_run_starts: Integers
    node_runs: Integers
    node_run_awaited: Integers
    run_lefts: Integers
    run_awaited: Integers
    run_arc_starts: Integers
    #: Counted from the first group of the awaited category.
    arc_groups: Integers
    arc_weights: Values
    group_starts: Integers
    group_targets: Integers

    #: From a category to those that it can begin with: R_L in Stolcke (1995), section 4.5.1.
    left_corners: Closure
    #: From a category to those that can consist of it alone: R_U in section 4.5.2, transposed.
    unit_parents: Closure


Record = TypeVar("Record", bound=tuple[Any, ...])


def map_weights(record: Record, function: Callable[[Values], Values]) -> Record:
    """Return a copy of tables, or of a part of them, with *function* applied to all weights."""

    def convert(field: Any) -> Any:
        if isinstance(field, tuple):
            return map_weights(field, function)
        is_weights = isinstance(field, np.ndarray) and field.dtype.kind in "fc"
        return function(field) if is_weights else field

    return type(record)(*map(convert, record))
