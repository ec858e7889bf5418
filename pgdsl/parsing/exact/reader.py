"""Reads sentences on a chart, and again with a wider range where underflow could matter."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from pgdsl.compute.arrays import Values
from pgdsl.parsing.dense.reader import DenseReader
from pgdsl.parsing.dense.tables import DenseTables, suits_dense_kernels, write_dense_tables
from pgdsl.parsing.exact.arithmetic import LOG_ZERO, SMALLEST_SAFE, Expectation, Probability, Wide
from pgdsl.parsing.exact.chart import Chart
from pgdsl.parsing.token_vectors import Conditionals, Predictions
from pgdsl.pcfg.tables.records import map_weights

#: What underflows is under e^-700 of its prefix. The words after that can raise its share by no
#: more than their own improbability, so it cannot show unless their log probability is below this.
_LOG_PROBABILITY_SAFE_FROM_UNDERFLOW = -600


class Reader:
    """Gives exact weights from real or complex *tables*, on charts of each thread's own.

    Weights are returned in the form of `Wide`: a natural logarithm, and a mean cost as imaginary.
    """

    def __init__(
        self,
        tables: Any,
        chart_type: Callable[..., Any] = Chart,
        *,
        make_dense: Callable[[Any], DenseTables] = write_dense_tables,
        **options: Any,
    ) -> None:
        self.tables, self.new_chart = tables, partial(chart_type, **options)
        self.ring = Expectation() if np.iscomplexobj(tables.entry_weights) else Probability()
        is_plain = chart_type is Chart and options.keys() <= {"filtered"}
        self.is_dense, self._make_dense = is_plain and suits_dense_kernels(tables), make_dense
        self._charts = threading.local()
        self._has_tiny_weights = False
        map_weights(tables, self._note_tiny_weights)

    def __reduce__(self) -> tuple[type["Reader"], tuple[Any, ...]]:
        return Reader, (self.tables, self.new_chart)

    def read(self, sentences: Sequence[Sequence[int]]) -> list[Values]:
        """Return the conditional weight of each terminal of each sentence."""
        if not self.is_dense:
            return self._read_sparsely(sentences)
        found = self._dense_reader().read(sentences)
        left = [
            sentence for sentence, weights in zip(sentences, found, strict=True) if weights is None
        ]
        others = iter(self._read_sparsely(left) if left else ())
        return [next(others) if weights is None else widen(weights) for weights in found]

    def _read_sparsely(self, sentences: Sequence[Sequence[int]]) -> list[Values]:
        # In this order, sentences that share a prefix follow each other.
        order = sorted(range(len(sentences)), key=lambda index: tuple(sentences[index]))
        chart = self.chart()
        found = chart.read([sentences[index] for index in order])
        weights, starts = widen(found.weights), chart.tokens.sentence_starts.tolist()
        results = [weights] * len(sentences)
        is_doubtful = self._has_tiny_weights or found.near_underflow.any()
        for place, index in enumerate(order):
            own = slice(starts[place], starts[place + 1])
            results[index] = weights[own]
            if is_doubtful and self.needs_wider_range(Conditionals(*(of[own] for of in found))):
                results[index] = self.read_one(sentences[index])[1]
        return results

    def read_one(self, sentence: Sequence[int]) -> tuple[Chart, Values]:
        """Return the weights of one sentence, and the chart that holds it until the next call."""
        chart = self.chart()
        found = chart.read([sentence])
        if not self.needs_wider_range(found):
            return chart, widen(found.weights)
        chart = self.new_chart(Wide(), self.wide_tables)
        weights = chart.read([sentence]).weights
        return chart, np.where(weights.real < LOG_ZERO / 2, -np.inf, weights)

    def predict(self, sentence: Sequence[int]) -> tuple[Values, Predictions]:
        """Return the weights of one sentence, and the predictions as far as it is possible."""
        if self.is_dense and (found := self._dense_reader().predict(sentence)):
            return widen(found[0]), found[1]
        chart, weights = self.read_one(sentence)
        return weights, chart.predictions(slice(0, int(np.count_nonzero(~np.isnan(weights)))))

    def needs_wider_range(self, found: Conditionals) -> bool:
        """Return whether underflow could show in the plain weights *found* for one sentence."""
        if not (self._has_tiny_weights or found.near_underflow.any()):
            return False
        since = 0 if self._has_tiny_weights else found.near_underflow.argmax()
        log_probability = np.nansum(widen(found.weights[since:]).real)
        return not _LOG_PROBABILITY_SAFE_FROM_UNDERFLOW < log_probability < 1

    def chart(self) -> Chart:
        """Return this thread's chart."""
        if not hasattr(self._charts, "chart"):
            self._charts.chart = self.new_chart(self.ring, self.tables)
        chart: Chart = self._charts.chart
        return chart

    def _dense_reader(self) -> DenseReader:
        if not hasattr(self._charts, "dense"):
            self._charts.dense = DenseReader(self.ring, self.tables, self._dense_tables)
        reader: DenseReader = self._charts.dense
        return reader

    @cached_property
    def _dense_tables(self) -> DenseTables:
        return self._make_dense(self.tables)

    def fork(self) -> "Reader":
        """Return a reader of the same tables that starts from a copy of this thread's chart."""
        twin = Reader.__new__(Reader)
        vars(twin).update(vars(self), _charts=threading.local())
        twin._charts.chart = self.chart().fork()
        return twin

    @cached_property
    def wide_tables(self) -> Any:
        return map_weights(self.tables, to_wide_ring)

    def _note_tiny_weights(self, weights: Values) -> Values:
        self._has_tiny_weights |= bool(weights.real[weights.real < SMALLEST_SAFE].any())
        return weights


def widen(weights: Values) -> Values:
    """Return the logarithms of plain *weights*, with their mean costs if they are complex."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logarithms = np.log(weights.real)
        if np.iscomplexobj(weights):
            return np.asarray(logarithms + 1j * np.nan_to_num(weights.imag / weights.real))
    return np.asarray(logarithms)


def to_wide_ring(weights: Values) -> Values:
    """Return plain *weights* as the kernel takes them in the ring `Wide`."""
    return np.where(weights.real > 0, widen(weights), LOG_ZERO).astype(np.complex128)
