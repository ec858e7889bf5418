"""How much a predictor adds to a baseline in explaining reading times or other responses."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import attrs
import numpy as np
import polars as pl

import pgdsl
from pgdsl.compute.arrays import Flags, Floats
from pgdsl.errors import InputError, suggest_name
from pgdsl.io.files import StrPath
from pgdsl.io.results import Displayed, Part, ResultTable
from pgdsl.io.tables import Table, TableSource, fold_name
from pgdsl.options import choose
from pgdsl.prose import counted
from pgdsl.studies.reading_times import frequencies, scrambling
from pgdsl.studies.reading_times.baseline import POSITIONS, curved_baseline, punctuation
from pgdsl.studies.reading_times.gains import Comparison, Gain, Predictor, compare_predictors
from pgdsl.studies.reading_times.joins import join_times, shown_words
from pgdsl.studies.reading_times.regression import Regression, assign_folds
from pgdsl.studies.reading_times.rescoring import Rescorer, as_flags
from pgdsl.studies.reading_times.responses import ResponseKind, read_responses
from pgdsl.studies.reading_times.subwords import subword_surprisals
from pgdsl.studies.reading_times.texts import Places, find_places
from pgdsl.studies.reading_times.timed_words import TimedWords, split_by_beam
from pgdsl.studies.run_tables import (
    are_marks,
    is_unknown,
    model_endings,
    read_run,
    surprisal_columns,
    without_added_stops,
)

MAX_LAGS = 10
MAX_FOLDS = 100
MAX_PREDICTORS = 24
#: A model must give this share of a predictor's values, to pass for the one that made it.
_LEAST_REPRODUCED = 0.9


@attrs.frozen(repr=False, eq=False)
class ReadingTimeFit(Displayed):
    """The *gains* of each predictor, paired *comparisons*, and *notes* on what was assumed."""

    gains: ResultTable
    comparisons: ResultTable
    notes: tuple[str, ...]
    _timed: TimedWords
    _computed: pl.DataFrame

    def joined(self) -> pl.DataFrame:
        """Return each reading time with its word's columns, predictors and lags, for ``lmer``."""
        return self._timed.export(self._computed)

    def plot(self, path: StrPath) -> None:
        """Save the gains with their standard errors and controls, as PNG, SVG or PDF."""
        from pgdsl.drawing.plots import saved_figure

        gains, rows = self.gains, range(len(self.gains))
        names = [": ".join(filter(None, [row.get("response"), row["predictor"]])) for row in gains]
        with saved_figure(path, height=1.4 + 0.45 * len(gains)) as figure:
            axes = figure.subplots()
            axes.axvline(0, color="0.7", linewidth=0.8)
            axes.errorbar(gains["gain"], rows, xerr=gains["standard_error"], fmt="o", label="gain")
            axes.plot(gains["scrambled_gain"], rows, "x", label="scrambled control")
            axes.set_yticks(rows, names)
            axes.set_ylim(len(rows) - 0.5, -0.5)
            axes.set_xlabel("gain in held-out log-likelihood (nats a word, ± 1 standard error)")
            figure.legend(loc="outside upper center", ncols=2)

    def _parts(self) -> list[Part]:
        return [self.gains, self.comparisons, "\n".join(self.notes)]


def fit_reading_times(
    words: TableSource,
    times: TableSource,
    *,
    predictors: Sequence[str] = (),
    subwords: Mapping[str, TableSource] | None = None,
    controls: Sequence[str] = (),
    scramble: "Mapping[str, pgdsl.Model | StrPath] | None" = None,
    negative: Sequence[str] = (),
    frequency: str | None = None,
    log_frequency: str | None = None,
    frequency_list: TableSource | None = None,
    frequency_columns: Sequence[str] | None = None,
    time: Sequence[str] | None = None,
    values: ResponseKind | None = None,
    log_times: bool = False,
    on: Sequence[str] | Mapping[str, str] = (),
    subject: str | None = None,
    word: str | None = None,
    shift: int = 0,
    drop_mismatches: bool = False,
    drop_unknown: bool = False,
    drop_final: bool = False,
    baseline: Literal["curves", "linear"] = "curves",
    lags: int = 2,
    folds: int = 10,
    fold_by: Literal["passage", "word"] = "passage",
    seed: int = 0,
) -> ReadingTimeFit:
    """Return each predictor's cross-validated gain in log-likelihood, in nats a word.

    *words* has a row for each word, as `pgdsl run` writes. *times* has one for each word, or for
    each word and *subject*; the regression is on a word's mean. *time* names one column or several.
    *predictors* are columns of either table, and *subwords* names tables of a neural model's
    tokens. *scramble* gives a predictor's model, which then scores scrambled text as a control.
    The options are those of ``pgdsl fit reading-times``.
    """
    if not (0 <= lags <= MAX_LAGS and 2 <= folds <= MAX_FOLDS and 0 <= seed < 2**32):
        raise InputError(
            f"lags go from 0 to {MAX_LAGS}, folds from 2 to {MAX_FOLDS} and the seed up to 2^32"
        )
    if sum(source is not None for source in (frequency, log_frequency, frequency_list)) > 1:
        raise InputError(
            "the baseline takes one source of word frequencies",
            hint="give --frequency COLUMN, --log-frequency COLUMN or --frequency-list FILE.",
        )
    is_curved = choose(baseline, ("curves", "linear"), "baseline") == "curves"
    by_passage = choose(fold_by, ("passage", "word"), "unit of folds") == "passage"
    sweep, table = split_by_beam(read_run(words)), without_added_stops(read_run(times))
    first = next(iter(sweep.values()))
    keys = on if isinstance(on, Mapping) else {name: name for name in _names(on)}
    join = join_times(first, table, keys, subject, word, shift, drop_mismatches)
    responses, remarks = read_responses(table, _names(time), values)
    timed, places = TimedWords(first, sweep, table, responses, join), find_places(first, join)
    texts, notes = shown_words(first).to_list(), [*join.notes, *remarks]

    tested = _tested_predictors(timed, texts, _names(predictors), subwords or {}, notes)
    signs = _signs(_names(negative), [*tested, *(response.name for response in responses)])
    plain = {"length": np.array([len(text) for text in texts], float)}
    plain["log_frequency"] = _log_frequencies(
        timed, texts, frequency, log_frequency, frequency_list, frequency_columns or (), notes
    )
    plain |= punctuation(pl.Series(texts)) if is_curved else {}
    controlled = {n: v for column in _names(controls) for n, v in timed.column(column).items()}
    notes += timed.note_untimed_rows([*_names(predictors), *_names(controls)])
    positions = dict(zip(POSITIONS, (places.in_sentence, places.in_text), strict=True))
    unlagged = {name: each[:, None].astype(float) for name, each in positions.items() if is_curved}
    built_in = plain.keys() | unlagged.keys()
    if both := (controlled.keys() & built_in) | (tested.keys() & (built_in | controlled.keys())):
        raise InputError(f"{min(both)} is in the baseline already")
    known = {name: timed.with_lags(each, lags) for name, each in (plain | controlled).items()}
    known |= unlagged
    lagged = {name: timed.with_lags(each, lags) for name, each in tested.items()}
    scrambled = _scrambled(tested, scramble or {}, sweep, texts, places, seed, notes)
    left_out = _reasons_to_leave_out(timed, places, known | lagged, drop_unknown, drop_final)
    curves = "curves for length, frequency, their interaction and position; punctuation"
    terms = curves if is_curved else "straight lines for length and frequency"
    notes.append(f"baseline: {'; '.join([terms, *controlled])}; {counted(lags, 'lag')}.")

    computed = {
        f"{name}_lag{lag}" if lag else name: pl.Series(column, nan_to_null=True)
        for name, columns in (known | lagged).items()
        for lag, column in enumerate(columns.T)
    }
    gains: list[tuple[str, Gain]] = []
    comparisons: list[tuple[str, Comparison]] = []
    for response in responses:
        means = timed.mean_by_word(_logged(response) if log_times else response.to_numpy())
        used, omissions = _usable_words({"with no time": np.isnan(means), **left_out})
        passages = places.passages(used, folds) if by_passage else places.single_words(used)
        _require_words(len(passages), 2 * (3 * lags + 5))
        count = int(passages.max()) + 1
        assigned = assign_folds(count, folds, seed)[passages]
        own = {name: columns[used] for name, columns in known.items()}
        design = curved_baseline(own) if is_curved else np.hstack(list(own.values()))
        regression = Regression(design, means[used], assigned)
        _require_words(len(passages), 2 * (regression.rank + len(tested) * (lags + 1) + 1))
        rivals = {
            name: Predictor(
                lagged[name][used],
                [timed.with_lags(version, lags)[used] for version in scrambled[name]],
                signs[name] * signs[response.name],
            )
            for name in tested
        }
        found, compared = compare_predictors(regression, rivals, passages)
        gains += [(response.name, row) for row in found]
        comparisons += [(response.name, row) for row in compared]
        units = f" of {counted(count, 'passage')}" * by_passage
        notes.append(
            f"{'log ' * log_times}{response.name}: {counted(len(passages), 'word')} in "
            f"{min(folds, count)} folds{units}{omissions}."
        )
        suffix = f"_{response.name}" * (len(responses) > 1)
        for name, numbers in (("passage", passages), ("fold", assigned)):
            blank = pl.repeat(None, len(used), dtype=pl.Int64, eager=True)
            computed[f"cv_{name}{suffix}"] = blank.scatter(np.flatnonzero(used), numbers + 1)
        computed[f"in_fit{suffix}"] = pl.Series(used)
    notes += _warnings(gains, comparisons, len(responses) > 1)
    return ReadingTimeFit(
        _tabulate(gains, len(responses), "Gain in held-out log-likelihood, in nats a word"),
        _tabulate(comparisons, len(responses), "Paired differences in that gain"),
        tuple(notes),
        timed,
        pl.DataFrame(computed),
    )


def _names(names: Sequence[str] | None) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or ()


def _tested_predictors(
    timed: TimedWords,
    texts: Sequence[str],
    columns: Sequence[str],
    subwords: Mapping[str, TableSource],
    notes: list[str],
) -> dict[str, Floats]:
    if not columns and (timed.words.find("surprisal") or not subwords):
        columns = surprisal_columns(timed.words)
    tested = {name: values for column in columns for name, values in timed.column(column).items()}
    for name, source in subwords.items():
        if name in tested:
            raise InputError(f"two predictors are called {name}")
        tested[name], order = np.empty(len(texts)), timed.join.reading_order()
        tested[name][order], remarks = subword_surprisals([texts[i] for i in order], source)
        # Some programs write 0 for a text's first token, which nothing predicts.
        tested[name][(tested[name] == 0) & (timed.join.previous_word < 0)] = np.nan
        notes += remarks
    if not 0 < len(tested) <= MAX_PREDICTORS:
        raise InputError(f"a fit takes 1 to {MAX_PREDICTORS} predictors, not {len(tested)}")
    return tested


def _among(name: str, known: Sequence[str], kind: str) -> str:
    by_folded_name = {fold_name(each): each for each in known}
    if fold_name(name) not in by_folded_name:
        hint = suggest_name(name, known) or f"choose from {', '.join(known)}."
        raise InputError(f"{name} is no {kind} of this fit", hint)
    return by_folded_name[fold_name(name)]


def _signs(negative: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    falling = {_among(name, names, "predictor or response") for name in negative}
    return {name: -1 if name in falling else 1 for name in names}


def _log_frequencies(
    timed: TimedWords,
    texts: Sequence[str],
    counts: str | None,
    logarithms: str | None,
    source: TableSource | None,
    columns: Sequence[str],
    notes: list[str],
) -> Floats:
    if counts:
        return frequencies.log_of_frequencies(timed.numbers(counts), counts)
    if logarithms:
        return frequencies.checked_logarithms(timed.numbers(logarithms), logarithms)
    if source is None:
        values, note = frequencies.lexicon_log_frequencies(texts)
    else:
        values, note = frequencies.listed_log_frequencies(texts, source, columns)
    notes.append(note)
    return values


def _scrambled(
    tested: Mapping[str, Floats],
    models: Mapping[str, Any],
    sweep: Mapping[str, Table],
    texts: Sequence[str],
    places: Places,
    seed: int,
    notes: list[str],
) -> dict[str, list[Floats]]:
    versions, how = {}, []
    for given, model in models.items():
        name = _among(given, list(tested), "predictor")
        model = pgdsl.load(model) if isinstance(model, str | os.PathLike) else model
        rescorer = Rescorer(model, name, texts, places)
        options, share = rescorer.find_options(tested[name], sweep)
        versions[name] = [scrambling.rescored(rescorer, options, seed)]
        how.append(
            f"{name} from scrambled sentences" + f", with {as_flags(options)}" * bool(options)
        )
        if share < _LEAST_REPRODUCED:
            notes.append(
                f"warning: unscrambled, {model.name} gives only {share:.0%} of the first words "
                f"their {name}, so its control is of another model or other options."
            )
    if others := [name for name in tested if name not in versions]:
        once = pl.Series(texts).is_unique().sum() / len(texts)
        how.append(f"values exchanged between uses of a word ({once:.0%} occur once, and stay)")
    notes.append(f"scrambled control: {'; '.join(how)}.")
    return versions | {n: scrambling.exchanged(tested[n], texts, places, seed) for n in others}


def _logged(response: pl.Series) -> Floats:
    if (response <= 0).any():
        raise InputError(
            f"{response.name} has values of 0 or less, which have no logarithm",
            hint="leave out --log-times.",
        )
    return response.log().to_numpy()


def _reasons_to_leave_out(
    timed: TimedWords,
    places: Places,
    lagged: Mapping[str, Floats],
    drop_unknown: bool,
    drop_final: bool,
) -> dict[str, Flags]:
    lacks = {name: np.asarray(np.isnan(each).any(axis=1)) for name, each in lagged.items()}
    reasons = {"too near the start of a text for the lags": lacks["length"]}
    reasons |= {f"lacking {name} or its lags": flags for name, flags in lacks.items()}
    if drop_unknown:
        runs = timed.sweep.values()
        timed.words.require("status")
        flags = [is_unknown(run, model) for run in runs for model in model_endings(run)]
        reasons["unknown"] = np.any(flags, axis=0)
    if drop_final:
        reasons["last in a sentence"] = places.ends_sentence(~are_marks(timed.words).to_numpy())
    return reasons


def _usable_words(reasons: Mapping[str, Flags]) -> tuple[Flags, str]:
    """Tell which words the regressions use, and why the others are left out."""
    used, counts = np.ones_like(next(iter(reasons.values()))), []
    for reason, applies in reasons.items():
        if count := (used & applies).sum():
            counts.append(f"{count:,} {reason}")
        used &= ~applies
    return used, f"; left out {', '.join(counts)}" if counts else ""


def _require_words(count: int, needed: int) -> None:
    if count < needed:
        raise InputError(
            f"only {counted(count, 'word has', 'words have')} a time and all predictors; "
            f"the fit needs at least {needed}",
            hint="look for NA or Inf among the predictors, or take fewer --lags.",
        )


def _warnings(
    gains: Sequence[tuple[str, Gain]],
    comparisons: Sequence[tuple[str, Comparison]],
    names_responses: bool,
) -> Iterator[str]:
    def listed(keys: list[tuple[str, str]]) -> str:
        return ", ".join(name + f" for {response}" * names_responses for response, name in keys)

    if wrong := [(response, row.predictor) for response, row in gains if row.sign == "wrong"]:
        yield (
            f"warning: the slope has the wrong sign for {listed(wrong)}, so a gain is no sign of "
            "difficulty. Name a column that should fall with difficulty with --negative."
        )
    beyond = {(r, row.predictor): row for r, row in comparisons if row.other == "scrambled"}
    if unproven := [
        (response, row.predictor)
        for response, row in gains
        if row.gain > 2 * row.standard_error
        and (own := beyond[response, row.predictor]).gain <= own.standard_error
    ]:
        yield (
            f"warning: the scrambled control gains about as much as {listed(unproven)}, "
            "so the gain may come from the words themselves and not from their context."
        )


def _tabulate(rows: Sequence[tuple[str, Any]], response_count: int, caption: str) -> ResultTable:
    first = 0 if response_count > 1 else 1
    names = ("response", *rows[0][1]._fields)[first:]
    return ResultTable.from_rows(names, ((name, *row)[first:] for name, row in rows), caption)
