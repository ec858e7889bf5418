"""A grammar's weights from the counts of a corpus.

Relative frequencies are not yet the weights. The grammar is conditioned once on all unification
succeeding, so a relative clause would pay for being there, again for being relative, and a third
time for its pronoun. The frequencies are therefore only the start of a climb to the weights under
which the grammar expects each choice as often as the corpus makes it (maximum likelihood).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from statistics import median
from typing import NamedTuple

import attrs
import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, logsumexp

from pgdsl.compute.arrays import Floats
from pgdsl.errors import InputError
from pgdsl.fitting.corpus.choices import ChoiceCounts
from pgdsl.fitting.weights.frames import FrameWeights
from pgdsl.frames.compiled import CompiledProduction, compile_production
from pgdsl.frames.features import bits_of
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.production import Weighed, Weight, WeightKey
from pgdsl.pcfg.from_frames.open_weights import Choice, list_choices, list_factors

#: The climb trusts the counts as it would this many sentences at most: a parser's slips are
#: systematic, and do not average out in more.
_MOST_SENTENCES = 20_000
#: The standard deviation, in nats, of the prior on how far a weight moves from its start.
_DEVIATION = 3.0
#: A count may be missed by this share of itself for each nat that its weight has moved. The counts
#: of a parsed text never quite agree with each other, and meeting them all has no finite solution.
_SLACK = 0.02
#: The slack of the first climb, whose weights have no frequency to stay near.
_SLACK_OF_SIZES = 0.002
#: No weight moves by more nats, as that of a count which the grammar cannot produce would.
_LARGEST_MOVE = 10
_LEAST_GAIN = 1e-6
#: Where the start has no finite total, the odds of all branches are halved, at most this often.
_MOST_HALVINGS = 12
#: A word that the corpus seems to lack may only be one that its parser puts in another class.
_LEAST_WORD_WEIGHT = 0.02
_DIGITS = 4


class _Softmax(NamedTuple):
    """Options with *counts*. Their log weights are *rows* times those at *numbers*, + *fixed*."""

    numbers: list[int]
    rows: Floats
    fixed: Floats
    counts: Floats


def fit_counted_weights(
    grammar: Grammar, compiled: CompiledProduction, counts: ChoiceCounts, prior: float, steps: int
) -> list[Weight]:
    """Return the weights of frames, words, branches and marks. *prior* is added to each choice."""
    choices = [c for c in list_choices(compiled) if c.keys[0].kind is not Weighed.SEND]
    tally = _Tally(compiled, counts, choices, prior)
    start = {key: value for choice in choices for key, value in tally.frequencies(choice)}
    start |= tally.factors(list_factors(compiled))
    source = compiled.source
    weights = (*source.weights, *(Weight(*pair) for pair in start.items()))
    counted = attrs.evolve(grammar, performance=attrs.evolve(source, weights=weights))
    if steps:
        recompiled = compile_production(counted)
        assert recompiled
        start |= _Climb(FrameWeights(counted, recompiled, 0), tally, start).run(steps)
    rounded = (Weight(key, float(f"{value:.{_DIGITS}g}")) for key, value in start.items())
    unsaid = {key for key in start if key.function or key.kind is Weighed.VALUE}
    unsaid -= compiled.weights.written.keys()
    return [weight for weight in rounded if weight.value != 1 or weight.key not in unsaid]


class _Tally:
    """The counts of the keys that a grammar weighs, for as many sentences as are trusted."""

    def __init__(
        self,
        compiled: CompiledProduction,
        counts: ChoiceCounts,
        choices: Sequence[Choice],
        prior: float,
    ) -> None:
        self.compiled, self.choices, self.counts = compiled, choices, counts
        self.sentences = min(counts.sentences, _MOST_SENTENCES)
        self._prior = prior
        self._keys = {key for choice in choices for key in choice.keys}
        self.taken, self._declined = map(self._pooled, (counts.taken, counts.declined))

    def weighing(self, key: WeightKey) -> WeightKey:
        """Return the key that weighs what *key* names in its frame: perhaps a template's."""
        scopes = self.compiled.lineages[key.scope].names if key.scope else ()
        wider = (attrs.evolve(key, scope=scope) for scope in scopes)
        return next(filter(self._keys.__contains__, wider), key)

    def _pooled(self, counts: Mapping[WeightKey, float]) -> dict[WeightKey, float]:
        pooled: dict[WeightKey, float] = defaultdict(float)
        for key, count in counts.items():
            pooled[self.weighing(key)] += count * self.sentences
        return pooled

    def options(self, choice: Choice) -> Floats:
        """Return each option's count with its share of the prior. A branch's absence is last."""
        seen = [self.taken[key] for key in choice.keys]
        seen += [self._declined[choice.keys[0]]] if choice.is_probability else []
        return np.array([count + max(self._prior, 1e-6) / len(seen) for count in seen])

    def frequencies(self, choice: Choice) -> Iterable[tuple[WeightKey, float]]:
        kind = choice.keys[0].kind
        if kind is Weighed.VALUE:
            return zip(choice.keys, choice.values, strict=True)
        if kind is Weighed.WORD:
            # A word that is added later weighs 1, and should be as likely as a typical one.
            seen = [self.counts.words[key] + max(self._prior, 1e-6) / 2 for key in choice.keys]
            unit = self.counts.word_units.get(choice.name) or median(seen)
            weights = np.maximum(np.divide(seen, unit), _LEAST_WORD_WEIGHT).tolist()
            # A corpus has no token for a word such as 'last week'.
            return (
                pair for pair in zip(choice.keys, weights, strict=True) if " " not in pair[0].name
            )
        options = self.options(choice)
        typical = options.sum() if choice.is_probability else options.mean()
        return zip(choice.keys, (options / typical).tolist(), strict=False)

    def factors(self, groups: Iterable[Choice]) -> dict[WeightKey, float]:
        """Return how much likelier each frame is in each function than it is in all."""
        frames = self.compiled.frames
        by_category: Counter[tuple[str, str | None]] = Counter()
        for key, count in self.taken.items():
            if key.kind is Weighed.FRAME:
                by_category[frames[key.name].category, key.function] += count  # type: ignore[assignment]
        factors, handed_down = {}, _marks_handed_down(self.compiled)
        for key in (key for group in groups for key in group.keys):
            if (key.name, key.function) in handed_down:
                continue
            factors[key] = 1.0
            if key.kind is Weighed.FRAME:
                category = frames[key.name].category
                share = self.taken[WeightKey(key.kind, key.name)] / (
                    by_category[category, None] or 1
                )
                factors[key] = (self.taken[key] + 1) / (
                    by_category[category, key.function] * share + 1
                )
        return factors


def _marks_handed_down(compiled: CompiledProduction) -> set[tuple[str, str]]:
    """Return the marks that a function shares with its governor, each with that function.

    The text shows that *on the table* is fronted, but not that *the table* bears the mark too.
    """
    space = compiled.space
    functions = {
        function
        for frame in compiled.frames.values()
        for variant in frame.variants
        for function, segment in variant.phrase_segments.items()
        if variant.fields_of(segment.ties & variant.root_ties) & space.marks
    }
    return set(product(space.values_of(space.fields_of(space.marks)), functions))


class _Climb:
    """Climbs the likelihood of a tally. Words and ``send`` lines keep their weights."""

    def __init__(
        self, traced: FrameWeights, tally: _Tally, start: Mapping[WeightKey, float]
    ) -> None:
        self._traced, self._tally = traced, tally
        self._linear = np.zeros(len(traced.initial))
        self._softmaxes: list[_Softmax] = []
        #: For each weight that may move, the weight of its absence if it is a probability.
        self._free: dict[WeightKey, float | None] = {}
        self._absences: dict[WeightKey, float] = {}
        for key in (key for key in start if key.function and key.kind is not Weighed.WORD):
            self._free[key] = None
            self._linear[traced.number_of(key)] = tally.taken[key]
        for choice in tally.choices:
            if choice.keys[0].kind in (Weighed.FRAME, Weighed.BRANCH):
                self._add_choice(choice, start)
        self._add_values(start)
        self._numbers = [traced.number_of(key) for key in self._free]

    def _add_choice(self, choice: Choice, start: Mapping[WeightKey, float]) -> None:
        counts, size = self._tally.options(choice), len(choice.keys)
        rest = 1 - start[choice.keys[0]] if choice.is_probability else None
        fixed = np.log([1.0] * size + ([rest] if rest else []))
        numbers = list(map(self._traced.number_of, choice.keys))
        self._softmaxes.append(_Softmax(numbers, np.eye(len(counts), size), fixed, counts))
        self._free |= dict.fromkeys(choice.keys, rest)
        if rest:
            self._absences[choice.keys[0]] = counts[-1]

    def _add_values(self, start: Mapping[WeightKey, float]) -> None:
        """Free the values that tell whole sentences apart. Elsewhere, factors and feet decide."""
        compiled, space = self._tally.compiled, self._tally.compiled.space
        for name, seen in self._tally.counts.roots.items():
            frame = compiled.frames[name]
            roots = list(dict.fromkeys(variant.features for variant in frame.variants))
            bits = list(bits_of(compiled.decisive[frame.category]))
            named = (WeightKey(Weighed.VALUE, space.values[bit], None, name) for bit in bits)
            keys = {
                b: k
                for b, k in zip(bits, map(self._tally.weighing, named), strict=True)
                if k in start
            }
            rows = np.array([[bool(root & bit) for bit in keys] for root in roots], float)
            counts = np.array([seen[root] for root in roots]) * self._tally.sentences
            numbers = list(map(self._traced.number_of, keys.values()))
            self._softmaxes.append(_Softmax(numbers, rows, np.zeros(len(roots)), counts))
            for bit, key in keys.items():
                allowed = compiled.root & space.fields_of(bit)
                if bit & allowed and 1 < allowed.bit_count() < space.fields_of(bit).bit_count():
                    self._free[key] = None

    def _observed(self, logs: Floats) -> tuple[float, Floats, Floats]:
        """Return the log weight of the corpus, its slopes, and each weight's count."""
        height, slopes, stakes = self._linear @ logs, self._linear.copy(), self._linear.copy()
        for numbers, rows, fixed, counts in self._softmaxes:
            scores = rows @ logs[numbers] + fixed
            scores -= logsumexp(scores)
            height += counts @ scores
            slopes[numbers] += (counts - counts.sum() * np.exp(scores)) @ rows
            stakes[numbers] += counts @ rows
        return float(height), slopes, stakes

    def _strain_on_absences(self, origin: Floats, moved: Floats) -> tuple[float, Floats]:
        """Return the cost of making branches' absences less or more likely, and its slopes.

        An absence has the slack of any other count. Without that, a small disagreement between
        counts would drive a rare branch towards certainty, at little cost.
        """
        counts = np.array([self._absences.get(key, 0.0) for key in self._free])
        odds = origin - np.log([rest or 1.0 for rest in self._free.values()])
        fallen = np.logaddexp(0, odds + moved) - np.logaddexp(0, odds)
        pulls = _SLACK * counts * fallen
        return float(pulls @ fallen) / 2, pulls * expit(odds + moved)

    def _finite_start(self) -> Floats:
        values = self._traced.initial.copy()
        branches = [self._traced.number_of(key) for key, rest in self._free.items() if rest]
        for _ in range(_MOST_HALVINGS):
            if np.isfinite(self._traced.log_mass(values)[0]):
                return np.asarray(np.log(np.maximum(values, 1e-300)))
            values[branches] /= 2
        raise InputError("with these counts the grammar has no finite total weight")

    def _scalings(self) -> Floats:
        """Return the directions in which frequencies say nothing, as columns over the free weights.

        They are each value's weight, and the common size of a function's factors for a category.
        """
        frames = self._tally.compiled.frames
        groups = [
            (key.function, frames[key.name].category) if key.kind is Weighed.FRAME else key
            for key in self._free
        ]
        scaled = (
            group
            for key, group in zip(self._free, groups, strict=True)
            if key.function or key.kind is Weighed.VALUE
        )
        return np.array(
            [[own == each for own in groups] for each in dict.fromkeys(scaled)], float
        ).T

    def run(self, steps: int) -> dict[WeightKey, float]:
        """Climb first where there is no frequency to stay near, and then from there with all.

        In one climb, the slack would hold a function's size back, and rare frames would take up the
        share of common ones to make up for it.
        """
        logs = self._finite_start()
        if (scalings := self._scalings()).size:
            logs = self._climb(logs, scalings, _SLACK_OF_SIZES, steps)
        logs = self._climb(logs, np.eye(len(self._free)), _SLACK, steps)
        values = np.exp(logs[self._numbers]).tolist()
        return {
            key: value / (value + rest) if rest else value
            for (key, rest), value in zip(self._free.items(), values, strict=True)
        }

    def _climb(self, start: Floats, directions: Floats, slack: float, steps: int) -> Floats:
        """Return the best log weights that moves in the *directions* reach from *start*."""
        free, sentences = self._numbers, self._tally.sentences
        # Steps are measured against how often each weight is used, or rare ones would never move.
        stakes = self._observed(start)[2][free] @ directions
        scales, stiffness = np.sqrt(1 + stakes), _DEVIATION**-2 + slack * stakes
        best = np.inf, start

        def descend(scaled: Floats) -> tuple[float, Floats]:
            nonlocal best
            moved, logs = scaled / scales, start.copy()
            logs[free] += directions @ moved
            height, slopes, _ = self._observed(logs)
            log_mass, expected = self._traced.log_mass(np.exp(logs))
            if not np.isfinite(log_mass):
                return best[0] + sentences, np.zeros(len(moved))
            strain, pulls = self._strain_on_absences(start[free], directions @ moved)
            depth = sentences * log_mass - height + float(stiffness @ moved**2) / 2 + strain
            best = (depth, logs) if depth < best[0] else best
            pulls += (sentences * expected - slopes)[free]
            return depth, (pulls @ directions + stiffness * moved) / scales

        minimize(
            descend,
            np.zeros(len(scales)),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(-_LARGEST_MOVE * scales, _LARGEST_MOVE * scales),
            options={"maxiter": steps, "ftol": _LEAST_GAIN, "maxcor": 30},
        )
        return best[1]
