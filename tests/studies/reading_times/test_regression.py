"""The regression on reading times agrees with R, finds true effects, and is not easily fooled."""

import math
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pgdsl import InputError, Model, fit_reading_times
from pgdsl.io.tables import read_table
from pgdsl.studies.reading_times.regression import Regression, assign_folds
from tests.oracles.statistics import held_out_densities

FROM_R = Path(__file__).parent / "lm"


def simulate(count=3000, texts=3, seed=0):
    """Texts whose times curve with length. A bit of `true` costs 4 ms, and 2 ms a word later."""
    random = np.random.default_rng(seed)
    lengths = 1 + random.poisson(random.gamma(3, 1.3, 400))
    forms = np.array(["".join(random.choice(list("abcde"), size)) for size in lengths])
    zipfs = 7 - 0.3 * lengths + random.normal(0, 0.6, 400)
    drawn, true = random.integers(0, 400, count), random.exponential(3, count)
    length, position = lengths[drawn], np.arange(count) % (count // texts) + 1
    return pl.DataFrame(
        {
            "item": np.arange(count) // (count // texts),
            "position": position,
            "word": forms[drawn],
            "zipf": zipfs[drawn],
            "size": length,
            "true": true,
            "of_form": random.normal(size=400)[np.unique(forms, return_inverse=True)[1]][drawn],
            "noise": random.normal(size=count),
            "RT": 280
            + 3 * np.maximum(length - 5, 0) ** 2
            + 4 * true
            + 2 * np.roll(true, 1)
            + random.normal(0, 20, count),
        }
    )


STUDY = simulate()


def fit(study=STUDY, predictors=("true",), **options):
    return fit_reading_times(study, study, predictors=predictors, log_frequency="zipf", **options)


def comparison(found, predictor, how, other):
    key = (predictor, how, other)
    [row] = [r for r in found.comparisons if (r["predictor"], r["comparison"], r["other"]) == key]
    return row


def test_the_fit_agrees_with_r():
    found = fit(FROM_R / "data.tsv", ["grammar", "neural"], lags=1, folds=20)
    paired = [row for row in found.comparisons if row["other"] != "scrambled"]
    for ours, file in ((list(found.gains), "gains.tsv"), (paired, "comparisons.tsv")):
        theirs = read_table(FROM_R / file)
        assert [row["predictor"] for row in ours] == theirs.texts("predictor")
        for name in theirs.columns[1:]:
            assert [row[name] for row in ours] == pytest.approx(theirs.numbers(name), rel=1e-8)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 4), st.integers(2, 5))
def test_held_out_densities_match_refitting_from_scratch(seed, width, folds):
    random = np.random.default_rng(seed)
    predictors = random.normal(50, 3, (60, width + 1))
    predictors = np.column_stack([2 * predictors[:, 0], np.full(60, 0.1), predictors])
    response, assigned = random.normal(300, 40, 60), assign_folds(60, folds, seed)
    found = Regression(predictors[:, :-1], response, assigned).held_out_densities(
        predictors[:, -2:]
    )
    assert found == pytest.approx(held_out_densities(predictors, response, assigned))


@pytest.mark.parametrize(
    "of_length",
    [
        (pl.col("size") - 5).clip(0) ** 2,
        pl.col("size") ** 3,
        6 * pl.col("size") * (pl.col("size") > 7),
    ],
    ids=["the true curve", "a cube", "spelling of long words"],
)
def test_a_predictor_that_knows_only_length_gains_nothing(of_length):
    study = STUDY.with_columns(impostor=of_length)
    [by_default] = fit(study, ["impostor"]).gains
    [over_lines] = fit(study, ["impostor"], baseline="linear").gains
    assert by_default["gain"] < 0.002 < 0.05 < over_lines["gain"]


@pytest.mark.parametrize(
    "impostor",
    [
        (pl.col("zipf") - 5) ** 2,
        pl.col("zipf") * pl.col("size") / 3,
        pl.col("word").str.ends_with(",").cast(pl.Int64),
        pl.col("position").log(),
    ],
    ids=["frequency", "interaction", "punctuation", "position"],
)
def test_neither_does_one_that_knows_only_other_surface_facts(impostor):
    comma = pl.when(pl.col("noise") > 1).then(pl.lit(",")).otherwise(pl.lit(""))
    study = STUDY.with_columns(pl.col("word") + comma).with_columns(impostor=impostor)
    study = study.with_columns(pl.col("RT") + 25 * pl.col("impostor"))
    assert fit(study, ["impostor"]).gains["gain"][0] < 0.003


def test_a_true_slope_is_recovered_and_noise_gains_nothing():
    """The effect has a variance of (16 + 4) * 9, and the noise 400."""
    true, noise = fit(predictors=["true", "noise"]).gains
    assert true["gain"] == pytest.approx(math.log(580 / 400) / 2, abs=3 * true["standard_error"])
    assert true["slope"] == pytest.approx(6, abs=3 * true["slope_error"])
    assert true["slope_error"] < 0.3
    assert (true["sign"], true["words"]) == ("ok", 3 * 998)
    assert noise["gain"] < 0.002


def test_neighbours_share_a_fold_and_widen_the_error():
    random = np.random.default_rng(1)
    drift, other = (np.repeat(random.normal(size=30), 100) for _ in range(2))
    study = STUDY.with_columns(pl.col("RT") + 15 * (drift + other), drift=drift)
    by_passage, by_word = (fit(study, ["drift"], fold_by=unit) for unit in ("passage", "word"))
    folds = by_passage.joined().filter("in_fit")["cv_fold"]
    assert folds.n_unique() == 10
    assert folds.rle().len() <= 30
    assert by_passage.gains["standard_error"][0] > 2 * by_word.gains["standard_error"][0]


def test_the_conditions_of_an_item_share_a_fold():
    study = STUDY.with_columns(
        item=pl.int_range(3000) // 40, condition=pl.int_range(3000) // 10 % 4
    ).with_columns(position=pl.int_range(3000) % 10)
    joined = fit(study).joined().filter("in_fit")
    assert joined.n_unique(["item", "cv_fold"]) == 75


def test_each_predictor_is_compared_with_the_others():
    study = STUDY.with_columns(blurred=pl.col("true") + 3 * pl.col("noise"))
    found = fit(study, ["true", "blurred", "of_form"])
    true, blurred, _ = found.gains["gain"]
    assert comparison(found, "true", "minus", "blurred")["gain"] == pytest.approx(true - blurred)
    assert comparison(found, "blurred", "added_to", "true")["gain"] < 0.002 < blurred
    controlled = fit(study, controls=["blurred", "of_form"]).gains["gain"][0]
    unique = comparison(found, "true", "added_to", "all others")
    assert unique["gain"] == pytest.approx(controlled)
    assert unique["p"] < 0.001


def test_the_control_keeps_what_a_predictor_knows_of_words_and_loses_their_context():
    study = STUDY.with_columns(pl.col("RT") + 15 * pl.col("of_form"))
    found = fit(study, ["of_form", "true"])
    of_form, true = found.gains
    assert of_form["scrambled_gain"] == pytest.approx(of_form["gain"])
    assert true["scrambled_gain"] < 0.005 < 0.05 < true["gain"]
    assert "the scrambled control gains about as much as of_form, so" in found.notes[-1]


def test_a_model_scores_scrambled_sentences_as_the_control():
    model = Model.from_text("""
    S -> 'a' A [1] | 'b' B [1]
    A -> 'a' A [8] | 'b' B [1] | [1]
    B -> 'b' B [8] | 'a' A [1] | [1]""")
    random = np.random.default_rng(0)
    texts = [" ".join("ab"[n % 2] for n in np.cumsum(random.random(20) < 0.2)) for _ in range(40)]
    words = model.score_stimuli({"item": range(40), "sentence": texts}).to_polars()
    words = words.with_columns(zipf=5, RT=300 + 10 * pl.col("surprisal") + random.normal(0, 9, 800))
    found = fit(words, ["surprisal"], scramble={"surprisal": model})
    assert found.gains["scrambled_gain"][0] < 0.02 < 0.3 < found.gains["gain"][0]
    rigid = Model.from_text("S -> 'a' S | 'b'")
    with pytest.raises(InputError, match=r"in scrambled text, \d+% of the words have no surprisal"):
        fit(words, ["surprisal"], scramble={"surprisal": rigid})


# Each word has two tags, and a tag's words differ in weight, so beams and tags change the values.
TAGGED = """
S -> A X [3] | B Y [2]
X -> A X [8] | B Y [1] | [1]
Y -> B Y [5] | A X [2] | [1]
A -> 'a' [5] | 'b' [1] | 'c' [2]
B -> 'a' [1] | 'b' [4] | 'c' [3]
"""


def scored_study(model, tags=False, **options):
    random = np.random.default_rng(0)
    forms = ["a/A", "b/B", "c/A", "c/B"] if tags else list("abc")
    texts = [" ".join(random.choice(forms, 12)) for _ in range(30)]
    words = model.score_stimuli({"item": range(30), "sentence": texts}, tags=tags, **options)
    words = words.to_polars()
    return words.with_columns(zipf=5, RT=300 + random.normal(0, 9, len(words)))


@pytest.mark.parametrize(
    ("options", "predictor", "flags"),
    [
        ({}, "surprisal", ""),
        ({"beam": 2}, "surprisal", ", with --beam 2"),
        ({"beam": [2, "exact"]}, "surprisal_beam_2", ", with --beam 2"),
        ({"beam": [2, "exact"]}, "surprisal_beam_exact", ""),
        ({"unit": "nats", "tags": True}, "surprisal", ", with --unit nats --tags"),
    ],
)
def test_scrambled_sentences_are_read_with_the_options_of_the_run(options, predictor, flags):
    model = Model.from_text(TAGGED)
    words = scored_study(model, **options)
    times = words.select("item", "position", "RT").unique(["item", "position"])
    found = fit_reading_times(words, times, log_frequency="zipf", scramble={predictor: model})
    [note] = [each for each in found.notes if each.startswith("scrambled control")]
    assert re.match(f"scrambled control: {predictor} from scrambled sentences{flags}[.;]", note)
    assert not any("unscrambled" in each for each in found.notes)


def test_sentences_too_short_to_scramble_have_the_predictor_as_its_control():
    model, random = Model.from_text(TAGGED), np.random.default_rng(0)
    texts = [" ".join(random.choice(list("abc"), 3)) for _ in range(60)]
    words = model.score_stimuli({"item": range(60), "sentence": texts}, beam=2).to_polars()
    words = words.with_columns(zipf=5, RT=300 + 10 * pl.col("surprisal") + random.normal(0, 1, 180))
    [row] = fit(words, ["surprisal"], scramble={"surprisal": model}, lags=0).gains
    assert row["scrambled_gain"] == pytest.approx(row["gain"])


def test_a_control_from_another_model_is_pointed_out():
    other = Model.from_text(TAGGED.replace("[8]", "[1]"))
    found = fit(scored_study(Model.from_text(TAGGED)), ["surprisal"], scramble={"surprisal": other})
    assert any(note.startswith("warning: unscrambled") for note in found.notes)


def test_several_responses_may_be_negative_and_a_wrong_sign_is_flagged():
    study = STUDY.with_columns(N400=(320 - pl.col("RT")) / 10)
    found = fit(study, time=["RT", "N400"])
    assert found.gains["response"] == ["RT", "N400"]
    assert found.gains["gain"][1] == pytest.approx(found.gains["gain"][0])
    assert found.gains["sign"] == ["ok", "wrong"]
    assert "the slope has the wrong sign for true for N400" in found.notes[-1]
    assert fit(study, time=["RT", "N400"], negative="n400").gains["sign"] == ["ok", "ok"]
    with pytest.raises(InputError, match="N400 has values of 0 or less"):
        fit(study, time="N400", log_times=True)


def test_a_word_that_only_one_fold_has_does_not_swamp_the_gain():
    odd = pl.int_range(3000).is_between(500, 507)
    word = pl.when(odd).then(pl.lit("(" + "x" * 40)).otherwise("word")
    [found] = fit(STUDY.with_columns(word=word)).gains
    assert found["gain"] == pytest.approx(fit().gains["gain"][0], abs=0.02)


def test_the_command_writes_either_table(cli, tmp_path):
    data = FROM_R / "data.tsv"
    command = ("fit", "reading-times", data, data, "--log-frequency", "zipf", "--lags", 1)
    command += ("--predictor", "grammar", "--predictor", "neural", "--folds", 20)
    done = cli(*command, "--show", "comparisons", "--plot", tmp_path / "gains.svg")
    assert [row["other"] for row in done.rows] == [
        *["scrambled"] * 2,
        "neural",
        "neural",
        "grammar",
    ]
    assert "scrambled control" in (tmp_path / "gains.svg").read_text()
    assert len(done.err.splitlines()) <= 5
