"""Entropy over the derivations that begin with a prefix (Hale 2006).

The entropy is the logarithm of the prefix probability plus the expected cost of such a derivation,
its unread part included. The kernel sums that cost in the ring `Expectation`.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from pgdsl.compute.arrays import Floats
from pgdsl.parsing.exact.reader import Reader
from pgdsl.parsing.prepared import Prepared
from pgdsl.pcfg.compiled import CompiledGrammar

_ROUNDING = 1e-12


class DerivationEntropy:
    def __init__(self, compiled: CompiledGrammar, prepared: Prepared) -> None:
        costs = prepared.kept("costs", lambda: compiled.weightings.cost_tables())
        self._readers = [
            (Reader(tables, make_dense=partial(prepared.dense_tables, f"costs {number}")), at_start)
            for number, (tables, at_start) in enumerate(costs)
        ]

    def entropies(self, sentences: Sequence[Sequence[int]]) -> list[Floats]:
        """Return, in bits, each sentence's entropy before its first terminal and after each one."""
        (reader, at_start), *endless = self._readers
        results = []
        for weights in reader.read(sentences):
            nats = np.append(at_start, np.cumsum(weights.real + weights.imag))
            nats[nats == -np.inf] = np.nan
            results.append(np.where(nats < _ROUNDING, 0, nats) / math.log(2))
        for reader, at_start in endless:
            for entropies, weights in zip(results, reader.read(sentences), strict=True):
                left_open = np.append(at_start, np.cumsum(weights.imag))
                entropies[(left_open > _ROUNDING) & ~np.isnan(entropies)] = np.inf
        return results
