"""The frame, word, branch and choice weights of a grammar with frames, as parameters of a fit.

Such a grammar is conditioned as a whole, so relative frequencies are not the best weights. Each
pass therefore climbs the expected log likelihood by its gradient (generalised EM).
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import attrs
import numpy as np
from scipy.optimize import Bounds, minimize

from pgdsl.compute.arrays import Floats, sum_by
from pgdsl.compute.collection import collection_paused
from pgdsl.fitting.weights.parameters import (
    Evidence,
    rule_names,
    with_rule_weights,
    written_observations,
)
from pgdsl.fitting.weights.tape import Tape
from pgdsl.frames.compiled import CompiledProduction, compile_production
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.production import Production, Weight, WeightKey
from pgdsl.language.format.printer import print_grammar
from pgdsl.pcfg.from_frames.open_weights import list_choices, list_factors
from pgdsl.pcfg.from_frames.rules import unfold, written_weights
from pgdsl.pcfg.masses.frequencies import expected_rule_counts
from pgdsl.pcfg.masses.totals import total_masses
from pgdsl.pcfg.rule_table import RuleTable, tabulate

_CLIMBING_STEPS = 25
#: A pass stops climbing at a step that gains under this share of its gain so far, or of one nat.
_LEAST_GAIN = 5e-3
#: A weight stays within e to this power of 1.
_LARGEST_LOGARITHM = 30
#: What the optimiser is told where the weights have no finite total.
_BARRIER = 1e10


class FrameWeights:
    """One weight for each option of each choice, and for each hand-written rule.

    A branch's probability is a choice between having it and not. The prior adds *prior*
    observations to each choice, shared out as its written weights are. Without a *prior* it adds
    the `written_observations`, or one if all the weights are 1. A weight of 0 stays 0.
    """

    def __init__(self, grammar: Grammar, compiled: CompiledProduction, prior: float | None) -> None:
        self._grammar = grammar
        self._initial: list[float] = []
        self._choices: list[list[int]] = []
        #: The number of each key's weight, and that of the weight which it is relative to.
        self._keys: dict[WeightKey, tuple[int, int | None]] = {}
        #: The number of each choice's rest, by the keys of its other options.
        self._rests: dict[tuple[WeightKey, ...], int] = {}
        self._probabilities: set[WeightKey] = set()
        self._add_choices(compiled)
        self._rule_numbers = self._add_rules()
        self.initial = np.array(self._initial)
        self._members = np.fromiter(chain(*self._choices), np.int64)
        self._homes = np.repeat(np.arange(len(self._choices)), list(map(len, self._choices)))
        written = self.initial[self._members]
        is_weighted = np.isin(self._homes, self._homes[written != 1])
        sizes = np.where(is_weighted, written_observations(self._homes, written), 1)
        self._pseudocounts = (sizes if prior is None else prior) * self._shares(self.initial)
        with collection_paused():
            self._trace()

    def _add(self, weights: Sequence[float]) -> list[int]:
        self._initial += weights
        return list(range(len(self._initial) - len(weights), len(self._initial)))

    def _add_choices(self, compiled: CompiledProduction) -> None:
        heads = set(written_weights(self._grammar)[0])
        for choice in (*list_choices(compiled, heads), *list_factors(compiled)):
            pairs = list(zip(choice.keys, choice.values, strict=True))
            rest = self._add([choice.rest]) if choice.rest else []
            if rest:
                self._rests[choice.keys] = rest[0]
            for key, value in pairs:
                if key not in self._keys:
                    self._keys[key] = self._add([value])[0], rest[0] if rest else None
            self._choices.append([self._keys[key][0] for key, _ in pairs] + rest)
            if choice.is_probability:
                self._probabilities.add(choice.keys[0])

    def _add_rules(self) -> list[int]:
        heads, weights = written_weights(self._grammar)
        numbers = self._add(weights)
        by_head: dict[str, list[int]] = {}
        for head, number in zip(heads, numbers, strict=True):
            by_head.setdefault(head, []).append(number)
        self._choices += by_head.values()
        return numbers

    def positions(self) -> dict[str, int]:
        named = {_name_of(key): number for key, (number, _) in self._keys.items()}
        for keys, number in self._rests.items():
            named[f"none of {', '.join(sorted(map(_name_of, keys)))}"] = number
        return named | dict(zip(rule_names(self._grammar), self._rule_numbers, strict=True))

    def number_of(self, key: WeightKey) -> int:
        """Return the place of a weight among the values."""
        return self._keys[key][0]

    def expected_slopes(self, values: Floats) -> Floats:
        """Return the slope of the logarithm of the grammar's mass by each log weight.

        For a weight by function, that is how often a sentence is expected to use it.
        """
        return self.log_mass(values)[1]

    def log_mass(self, values: Floats) -> tuple[float, Floats]:
        """Return the logarithm of the grammar's mass, which may be infinite, and its slopes."""
        steps = self._circuit.run(values)
        table = self._weighed(steps)
        masses = total_masses(table)
        if not 0 < masses[table.start] < np.inf:
            return np.inf, np.zeros(len(values))
        slopes = self._by_weight(steps, expected_rule_counts(table, masses, 1)) * values
        return float(np.log(masses[table.start])), slopes

    def _by_weight(self, steps: Floats, counts: Floats) -> Floats:
        """Return the slope, by each weight, of the log weight of rules that have these *counts*."""
        weights = steps[self._circuit.outputs]
        pulls = np.divide(counts, weights, out=np.zeros(len(counts)), where=weights > 0)
        return self._circuit.slopes(steps, pulls)

    def _shares(self, values: Floats) -> Floats:
        totals = sum_by(self._homes, values[self._members], len(self._choices))
        return values[self._members] / np.where(totals > 0, totals, 1)[self._homes]

    def _weights(self, values: Sequence[float]) -> Iterator[Weight]:
        for key, (number, rest) in self._keys.items():
            value, whole = values[number], 1.0 if rest is None else values[rest]
            if key in self._probabilities:
                whole = value + (0.0 if rest is None else whole)
            yield Weight(key, value / whole if value else 0.0)

    def _with_rules(self, values: Sequence[float]) -> Grammar:
        return with_rule_weights(self._grammar, (values[number] for number in self._rule_numbers))

    def _trace(self) -> None:
        """Compile once with traced weights, and keep the function from them to the rules'."""
        tape, source = Tape(), self._grammar.performance
        assert source
        point = np.random.default_rng(0).uniform(0.5, 1.5, len(self.initial))
        inputs = [tape.given(value) for value in point.tolist()]
        values = [each if start else 0.0 for each, start in zip(inputs, self._initial, strict=True)]
        weights = (*source.weights, *self._weights(values))
        grammar = attrs.evolve(
            self._with_rules(values), performance=attrs.evolve(source, weights=weights)
        )
        compiled = compile_production(grammar)
        assert compiled
        unfolded = unfold(grammar, compiled)
        self._table = table = tabulate(unfolded)
        outputs = [*written_weights(unfolded)[1], 1.0]
        origins = np.append(table.rule_origins, table.entry_origins).tolist()
        self._circuit = tape.circuit(inputs, (outputs[origin] for origin in origins))

    def rule_table(self, values: Floats) -> RuleTable:
        return self._weighed(self._circuit.run(values))

    def _weighed(self, steps: Floats) -> RuleTable:
        weights, entries = np.split(steps[self._circuit.outputs], [len(self._table.weights)])
        return attrs.evolve(self._table, weights=weights, entry_weights=entries)

    def objective(self, values: Floats, evidence: Evidence) -> float:
        return float(evidence.log_likelihood) + self._log_prior(values)

    def _log_prior(self, values: Floats) -> float:
        counted = self._pseudocounts > 0
        ratios = self._shares(values)[counted] / self._shares(self.initial)[counted]
        return float(self._pseudocounts[counted] @ np.log(ratios))

    def improve(self, values: Floats, evidence: Evidence) -> Floats:
        is_free = self.initial > 0
        observed, count = np.append(*evidence.counts), evidence.sentence_count
        level, seen, expected = self._climb(values, observed, count)
        # Steps are measured against how often each weight is used, or rare words would never move.
        scales = np.sqrt(1 + np.abs(seen) + np.abs(expected))[is_free]
        best = level, values

        def descend(scaled: Floats) -> tuple[float, Floats]:
            nonlocal best
            tried = values.copy()
            tried[is_free] = np.exp(scaled / scales)
            height, seen, expected = self._climb(tried, observed, count)
            if not np.isfinite(height) or not np.isfinite(expected).all():
                return _BARRIER, 0 * scaled
            best = (height, tried) if height > best[0] else best
            return level - height, (expected - seen)[is_free] / scales

        start, widest = np.log(values[is_free]) * scales, _LARGEST_LOGARITHM * scales
        bounds = Bounds(np.minimum(start, -widest), np.maximum(start, widest))
        if is_free.any():
            minimize(
                descend,
                start,
                jac=True,
                method="L-BFGS-B",
                bounds=bounds,
                options={"maxiter": _CLIMBING_STEPS, "ftol": _LEAST_GAIN},
            )
        return best[1]

    def _climb(self, values: Floats, observed: Floats, count: int) -> tuple[float, Floats, Floats]:
        """Return the expected objective, and the two sides of its slope by each log weight.

        One side is what *count* sentences show, and the other what the grammar expects of them.
        """
        steps = self._circuit.run(values)
        table = self._weighed(steps)
        masses = total_masses(table)
        if not 0 < masses[table.start] < np.inf:
            return -np.inf, values, values
        weights = steps[self._circuit.outputs]
        is_live = weights > 0
        height = observed[is_live] @ np.log(weights[is_live]) - count * np.log(masses[table.start])
        totals = sum_by(self._homes, self._pseudocounts, len(self._choices))[self._homes]
        seen = self._by_weight(steps, observed) * values
        seen += sum_by(self._members, self._pseudocounts, len(values))
        expected = self._by_weight(steps, expected_rule_counts(table, masses, count)) * values
        expected += sum_by(self._members, totals * self._shares(values), len(values))
        return height + self._log_prior(values), seen, expected

    def print_module(self, values: Floats, header: str) -> str:
        shares = values.copy()
        is_rule = np.isin(self._members, self._rule_numbers)
        shares[self._members[is_rule]] = self._shares(values)[is_rule]
        grammar = self._with_rules(shares.tolist())
        weights = Production(weights=tuple(self._weights(values.tolist())))
        module = Grammar(grammar.start, grammar.rules, grammar.word_lists, performance=weights)
        return print_grammar(module, header=header, overriding=True)


def _name_of(key: WeightKey) -> str:
    name = f"{key.kind} {key.name}/{key.detail or ''} in {key.scope or ''}"
    return f"{name} as {key.function}" if key.function else name
