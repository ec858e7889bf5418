"""Reads whole sentences on a dense chart, and keeps their weights within the range of floats.

A sentence's inner weights come before its prefixes' weights, so they cannot be scaled by those as
they are in the sparse kernel. Each token's weights are first divided by the greatest of them.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import Floats, Values, rows_from_starts, take_rows
from pgdsl.parsing.dense.chart import DenseChart
from pgdsl.parsing.dense.schedule import find_columns, plan_steps
from pgdsl.parsing.dense.tables import (
    MOST_DENSE_TOKENS,
    MOST_DENSE_TOKENS_FOR_DERIVATIONS,
    DenseTables,
)
from pgdsl.parsing.exact.arithmetic import Expectation, Ring
from pgdsl.parsing.exact.kernel import END
from pgdsl.parsing.token_vectors import Predictions, Tokens, look_up_tokens
from pgdsl.pcfg.tables.records import LANES, Tables

#: For the items of one sentence, and of all that are read together.
MOST_SENTENCE_BYTES, _MOST_BATCH_BYTES = 4 << 30, 1 << 28
#: Where no token weighs more than 1, what underflows cannot show in a prefix heavier than this.
LIGHTEST_PREFIX = 1e-270
#: Far more than underflow can take from a value, and far less than can matter.
_FLOOR = 1e-200
#: Bounds on a token's weight that differ by less than this share differ by rounding.
_ROUNDING = 1e-11


class _Reading(NamedTuple):
    """For each token: what its weights were divided by, and the weight that its prefix then has."""

    scales: Floats
    prefixes: Values
    #: What was predicted before it, if that was asked for, with the same scales.
    predictions: Predictions | None = None

    def conditionals(self) -> Values:
        before = np.append(1, self.prefixes[:-1])
        ratios = self.prefixes.real / before.real
        if np.iscomplexobj(before):
            ratios = ratios + 1j * (self.prefixes.imag - ratios * before.imag) / before.real
        return np.asarray(ratios * self.scales)


class DenseReader:
    """For one thread at a time. A sentence that is empty, impossible or too long gets None."""

    def __init__(self, ring: Ring, tables: Tables, dense: DenseTables) -> None:
        self._tables, self._chart = tables, DenseChart(ring, tables, dense)
        has_costs = isinstance(ring, Expectation)
        self._most_tokens = MOST_DENSE_TOKENS_FOR_DERIVATIONS if has_costs else MOST_DENSE_TOKENS
        self._span_bytes = self._chart.width * self._chart.dtype.itemsize

    def read(self, sentences: Sequence[Sequence[int]]) -> list[Values | None]:
        """Return the conditional weights of each sentence's terminals."""
        results: list[Values | None] = [None] * len(sentences)
        for batch in self._batches(sentences):
            tokens = look_up_tokens(self._tables, [sentences[index] for index in batch])
            scales, prefixes, _ = self._read(tokens)
            for index, start in zip(batch, tokens.sentence_starts.tolist(), strict=False):
                own = slice(start, start + len(sentences[index]))
                found = self._in_range(sentences[index], _Reading(scales[own], prefixes[own]))
                results[index] = found.conditionals() if found else None
        return results

    def predict(self, sentence: Sequence[int]) -> tuple[Values, Predictions] | None:
        """Return the conditional weights of real terminals, and what is predicted before each."""
        if not self._is_readable(sentence):
            return None
        first = self._read(look_up_tokens(self._tables, [sentence]), predicts=True)
        if not (found := self._in_range(sentence, first)) or not found.predictions:
            return None
        before, (categories, endings, _) = np.append(1, found.prefixes[:-1]), found.predictions
        return found.conditionals(), Predictions(categories / before[:, None], endings / before)

    def _is_readable(self, sentence: Sequence[int]) -> bool:
        return (
            1 < len(sentence) <= self._most_tokens + 1
            and len(sentence) ** 2 // 2 * self._span_bytes <= MOST_SENTENCE_BYTES
            and min(sentence[:-1]) >= 0
            and sentence[-1] >= END
        )

    def _batches(self, sentences: Sequence[Sequence[int]]) -> Iterator[list[int]]:
        """Yield the numbers of sentences, in an order that brings shared prefixes together."""
        batch: list[int] = []
        taken, last = 0, list[int]()
        for index in sorted(range(len(sentences)), key=lambda index: tuple(sentences[index])):
            if not self._is_readable(sentence := list(sentences[index])):
                continue
            shared = sum(takewhile(bool, map(eq, sentence, last)))
            size = (len(sentence) ** 2 - shared**2) // 2 * self._span_bytes
            if batch and taken + size > _MOST_BATCH_BYTES:
                yield batch
                batch, taken, size = [], 0, len(sentence) ** 2 // 2 * self._span_bytes
            batch.append(index)
            taken, last = taken + size, sentence
        if batch:
            yield batch

    def _read(
        self,
        tokens: Tokens,
        scales: Floats | None = None,
        floor: float | None = None,
        *,
        predicts: bool = False,
    ) -> _Reading:
        tokens, scales = scaled(tokens, scales)
        columns = find_columns(tokens)
        chart = self._chart.find_inner(tokens, columns, plan_steps(columns), floor)
        found = self._chart.find_prefixes(tokens, chart, floor, all_categories=predicts)
        if not predicts:
            return _Reading(scales, found.weights)
        turns, lanes = np.divmod(found.passes.places[columns.before], LANES)
        predicted = found.categories.reshape(-1, len(self._tables.categories), LANES)
        predictions = Predictions(predicted[turns, :, lanes], chart.wholes[columns.before])
        return _Reading(scales, found.weights, predictions)

    def _in_range(self, sentence: Sequence[int], found: _Reading) -> _Reading | None:
        """Return the first reading of a sentence or, if underflow could show there, a better one.

        Underflow only lowers weights, and a floor under all of them only raises them. So where
        the two ways agree, both are right.
        """
        if (found.prefixes.real > LIGHTEST_PREFIX).all():
            return found
        tokens, predicts = look_up_tokens(self._tables, [sentence]), found.predictions is not None
        greatest, known = found.scales, 0
        while (reached := _count_in_range(found.prefixes)) < len(sentence):
            if reached <= known:
                return None
            # Tokens that are out of reach are taken to be as unexpected as those before them.
            exact = _Reading(found.scales[:reached], found.prefixes[:reached]).conditionals().real
            scales = greatest * np.exp(np.log(exact / greatest[:reached])[reached // 2 :].mean())
            scales[:reached], known = exact, reached
            found = self._read(tokens, scales)
        upper = self._read(tokens, found.conditionals().real, _FLOOR, predicts=predicts)
        with np.errstate(all="ignore"):
            gaps = upper.conditionals().real / found.conditionals().real - 1
        return upper if abs(gaps).max() < _ROUNDING else None


def _count_in_range(prefixes: Values) -> int:
    is_in_range = (prefixes.real > _FLOOR) & (prefixes.real < 1 / _FLOOR)
    return int(np.append(is_in_range, False).argmin())


def scaled(tokens: Tokens, scales: Floats | None) -> tuple[Tokens, Floats]:
    """Divide each token's weights by its scale, or else by the greatest of them."""
    bounds = np.column_stack((tokens.firsts, tokens.stops)).ravel()
    starts, entries = take_rows(bounds.astype(np.int64), np.arange(0, len(bounds), 2))
    owners, weights = rows_from_starts(starts), tokens.weights[entries]
    if scales is None:
        scales = np.zeros(len(tokens.keys))
        np.maximum.at(scales, owners, weights.real)
    scales = np.where(np.diff(starts) > 0, scales, 1)  # The end has no weights to divide.
    firsts, stops = starts[:-1].astype(np.uint32), starts[1:].astype(np.uint32)
    vectors = firsts, stops, tokens.categories[entries], weights / scales[owners]
    return Tokens(tokens.sentence_starts, tokens.keys, *vectors), scales
