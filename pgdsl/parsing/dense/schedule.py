"""In which order the dense kernels work, so that all their lanes are filled.

A *column* is a prefix of a sentence, with the spans that end there. Sentences that begin alike
share columns, and column `ROOT` is the empty prefix.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import Integers, starts_from_lengths, starts_from_rows
from pgdsl.compute.kernels import bare_kernel, kernel_part
from pgdsl.parsing.token_vectors import Tokens
from pgdsl.pcfg.tables.records import LANES

ROOT = 0
#: In a lane that has no column.
IDLE = -1
#: The row of the chart that is no span's. It takes what need not be kept.
SPARE_ROW = 0
_COLUMNS_IN_VIEW = 4 * LANES


class Columns(NamedTuple):
    """The columns of some sentences. Each comes after those that it begins with."""

    #: For each token, the column that ends just before it.
    before: Integers
    #: For each column, its number of tokens, and the position of the first in one of its sentences.
    lengths: Integers
    first_tokens: Integers
    #: Where each column's spans begin among those of all columns. They go by origin.
    span_starts: Integers


class Steps(NamedTuple):
    """The spans, `LANES` to a step: first the words, and then each phrase after its parts.

    A *band* of `LANES` columns goes from its shortest spans to its longest, so that the items
    which one lane reads are still in the processor's cache from its neighbour's last step.
    """

    #: For each step and lane, a column or `IDLE`, and the length of its span or 0.
    columns: Integers
    lengths: Integers
    #: For each span, the row that holds its awaited categories until its column is finished.
    awaited_rows: Integers
    #: For each span, its step; 0 for any word.
    of_spans: Integers

    def keeping_rows(self) -> "Steps":
        """Return these steps with a row of awaited categories for each span, under its number."""
        return self._replace(awaited_rows=np.arange(len(self.awaited_rows)))


class Passes(NamedTuple):
    """The columns, `LANES` to a pass of prediction, each later than those that it begins with."""

    #: For each pass and lane, a column or `IDLE`.
    columns: Integers
    #: For each column, its pass times `LANES` plus its lane.
    places: Integers
    #: The positions of the tokens that each pass predicts.
    token_starts: Integers
    tokens: Integers


@kernel_part
def column_within(columns: Columns, column: int, length: int) -> int:
    """Return the column of the first *length* tokens of *column*."""
    return int(columns.before[columns.first_tokens[column] + length])


@kernel_part
def span_at(columns: Columns, column: int, length: int) -> int:
    """Return the number of the span of the last *length* tokens of *column*."""
    return int(columns.span_starts[column + 1] - length)


def find_columns(tokens: Tokens) -> Columns:
    """Return a column for each distinct prefix that some token follows. No sentence is empty."""
    keys, starts = tokens.keys.tolist(), tokens.sentence_starts.tolist()
    before, lengths, first_tokens = [], [0], [0]
    extensions: dict[tuple[int, int], int] = {}
    for start, stop in pairwise(starts):
        before.append(ROOT)
        for length, key in enumerate(keys[start : stop - 1], start=1):
            before.append(extensions.setdefault((before[-1], key), len(lengths)))
            if before[-1] == len(lengths):
                lengths.append(length)
                first_tokens.append(start)
    found = np.array(before), np.array(lengths), np.array(first_tokens)
    return Columns(*found, SPARE_ROW + 1 + starts_from_lengths(found[1]))


def plan_steps(columns: Columns) -> Steps:
    span_count, column_count = columns.span_starts[-1], len(columns.lengths)
    shape = span_count, LANES
    steps = Steps(
        np.full(shape, IDLE),
        np.zeros(shape, int),
        np.full(span_count, SPARE_ROW),
        np.zeros(span_count, int),
    )
    words = np.arange(1, column_count)
    steps.columns.flat[: len(words)], steps.lengths.flat[: len(words)] = words, 1
    steps.awaited_rows[columns.span_starts[2:] - 1] = words
    done, free_rows = np.ones(column_count, int), column_count + np.arange(span_count)
    count = _fill_steps(columns, steps, -(-len(words) // LANES), done, free_rows)
    return Steps(steps.columns[:count], steps.lengths[:count], steps.awaited_rows, steps.of_spans)


@bare_kernel
def _fill_steps(
    columns: Columns, steps: Steps, step: int, done: Integers, free_rows: Integers
) -> int:
    """Plan the phrases from *step* on, and return the number of all steps.

    *done* has the length of each column's longest span so far.
    """
    first = rows_taken = 0
    while first < len(done):
        if done[first] >= columns.lengths[first]:
            first += 1
            continue
        for lane in range(LANES):
            column = steps.columns[step, lane] = _next_column(columns, done, first)
            if column != IDLE:
                length = steps.lengths[step, lane] = done[column] + 1
                steps.awaited_rows[span_at(columns, column, length)] = free_rows[rows_taken]
                steps.of_spans[span_at(columns, column, length)] = step
                rows_taken += 1
                done[column] = -done[column]  # Taken for this step.
        for lane in range(LANES):
            column = steps.columns[step, lane]
            if column != IDLE:
                done[column] = steps.lengths[step, lane]
                if done[column] == columns.lengths[column]:
                    for span in range(columns.span_starts[column], span_at(columns, column, 1)):
                        rows_taken -= 1
                        free_rows[rows_taken] = steps.awaited_rows[span]
        step += 1
    return step


@kernel_part
def _next_column(columns: Columns, done: Integers, first: int) -> int:
    """Return the column with the shortest span that is ready, in the first band that has one."""
    best = IDLE
    for column in range(first, min(len(done), first + _COLUMNS_IN_VIEW)):
        if best != IDLE and column % LANES == 1:
            break
        length = columns.lengths[column]
        is_ready = 0 < done[column] < length and done[column] <= abs(
            done[column_within(columns, column, length - 1)]
        )
        if is_ready and (best == IDLE or done[column] < done[best]):
            best = column
    return best


def plan_passes(columns: Columns, sentence_starts: Integers) -> Passes:
    """Put each column in the first pass that has room, beginning with the longest sentence."""
    places = [0] + [IDLE] * (len(columns.lengths) - 1)
    taken = [1] + [0] * len(places)
    for sentence in np.argsort(-np.diff(sentence_starts), kind="stable"):
        turn = 0
        for column in columns.before[slice(*sentence_starts[sentence : sentence + 2])].tolist():
            if places[column] == IDLE:
                while taken[turn] == LANES:
                    turn += 1
                places[column] = turn * LANES + taken[turn]
                taken[turn] += 1
            turn = places[column] // LANES + 1
    by_pass = np.full((taken.index(0), LANES), IDLE)
    by_pass.flat[places] = np.arange(len(places))
    turns = np.array(places)[columns.before] // LANES
    return Passes(by_pass, np.array(places), starts_from_rows(turns, len(by_pass)), turns.argsort())
