"""However a run is cut into rows and saved, it gives the same study."""

import math
import random

import numpy as np
import polars as pl
import pytest

from pgdsl import Model, analyse, fit_reading_times, write_events
from pgdsl.cli.output.destinations import write_result
from pgdsl.errors import InputError

GRAMMAR = """
%start S
S -> N V '.' [1] | N ',' 'sadly' ',' V '.' [1]
N -> 'owls' [1] | 'mice' [1]
V -> 'hoot' [2] | 'do' "n't" [1] | 'hoot' 'again' [1]
"""
# The stimuli cost 4 and 3.5 bits on average, in 3 and 2.5 words.
STIMULI = {
    "item": ["01", "01", "02", "02", "filler"],
    "condition": ["+wh", "-wh", "+wh", "-wh", "filler"],
    "subject": ["Owls", "Owls", "Mice", '" Mice', "Mice"],
    "aside": [", sadly ,", "", ", sadly ,", "", ""],
    "verb": ["don't.", "hoot.", "don't .", "hoot", "hoot."],
    "tail": ["", "", "", "again.", ""],
}
FACTOR = {"condition": ["+wh", "-wh"]}
LEVELS = ["word", "token", "region", "sentence"]


@pytest.fixture(scope="module")
def model():
    return Model.from_text(GRAMMAR)


def run(model, **options):
    return model.score_stimuli(STIMULI, region_columns="subject,aside,verb,tail", **options)


@pytest.mark.parametrize("by", LEVELS)
def test_a_mark_that_stands_alone_is_no_word(model, by):
    means = analyse(run(model, by=by), FACTOR, mean=True).means["mean"]
    assert means == pytest.approx([4 / 3, (3 / 2 + 4 / 3) / 2])


@pytest.mark.parametrize("by", LEVELS)
def test_an_empty_region_costs_nothing_in_any_sum(model, by):
    parts = ["syntactic_surprisal", "lexical_surprisal"]
    table = run(model, by=by, measures=parts)
    first, second = (analyse(table, FACTOR, measure=part).means for part in parts)
    assert first["items"] == second["items"] == [2, 2]
    assert list(map(sum, zip(first["mean"], second["mean"], strict=True))) == pytest.approx(
        [4, 3.5]
    )


@pytest.mark.parametrize("by", ["word", "token", "region"])
def test_the_end_follows_the_last_region_with_words_and_is_counted(model, by):
    analysis = analyse(run(model, by=by, eos=True), FACTOR, where={"region": "verb"}, eos=True)
    assert "end of the sentence: in 3 of 4 stimuli." in analysis.notes


@pytest.fixture(scope="module")
def measured(model):
    names = ["log_prefix_probability", "entropy", "next_word_entropy", "reanalysis", "parse_count"]
    whole = model.score_regions(
        [
            ["Owls, sadly ,", "don't."],
            ["Owls", "hoot."],
            ["Mice, sadly ,", "don't ."],
            ["Mice", "hoot again."],
        ],
        measures=names,
    )
    return {by: run(model, by=by, measures=names).to_polars() for by in LEVELS[:3]}, whole


@pytest.mark.parametrize("by", LEVELS[:3])
@pytest.mark.parametrize(
    "name", ["log_prefix_probability", "entropy", "next_word_entropy", "reanalysis", "parse_count"]
)
def test_a_measure_combines_as_it_does_in_a_run_by_region(measured, by, name):
    tables, whole = measured
    expected = whole[name][1::2]
    table = tables[by] if by == "region" else tables[by].reverse()
    where = {"region": ["verb", "tail"]}
    found = analyse(table, FACTOR, measure=name, where=where).measurements.blocks[0]
    by_item = found.values[np.argsort(found.items)]
    assert by_item.ravel().tolist() == pytest.approx([float(value) for value in expected])


def test_means_of_regions_are_weighted_and_not_summed(model):
    table = run(model, by="region")
    verbs = {"region": ["subject", "verb"]}
    expected = analyse(table, FACTOR, mean=True, where=verbs).means["mean"]
    found = analyse(table, FACTOR, measure="mean_surprisal", where=verbs)
    assert found.means["mean"] == pytest.approx(expected)


@pytest.mark.parametrize("by", ["word", "region"])
def test_an_empty_region_is_no_measure_of_zero(model, by):
    with pytest.raises(InputError, match="no item has a value in every condition"):
        analyse(run(model, by=by), FACTOR, where={"region": "aside"})


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "jsonl", "parquet"])
def test_labels_read_back_from_every_format(model, tmp_path, suffix):
    write_result(run(model), tmp_path / f"run.{suffix}")
    where = {"item": ["01", 2], "final_stop": [True, False]}
    means = analyse(tmp_path / f"run.{suffix}", FACTOR, where=where).means
    assert means["mean"] == pytest.approx([4, 3.5])


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_stimuli_in_a_typed_format_are_a_table(cli, tmp_path, suffix):
    (tmp_path / "owls.pg").write_text(GRAMMAR)
    frame, path = pl.DataFrame({"sentence": ["Owls hoot."]}), tmp_path / f"items.{suffix}"
    frame.write_ndjson(path) if suffix == "jsonl" else frame.write_parquet(path)
    rows = cli("run", tmp_path / "owls.pg", path).rows
    assert [row["token"] for row in rows] == ["Owls", "hoot."]


@pytest.mark.parametrize("by", ["word", "token"])
def test_the_users_own_measure_counts_once_for_every_word_and_has_no_unit(model, by):
    words = {
        "item": [1] * 6,
        "condition": ["a"] * 3 + ["b"] * 3,
        "word_id": [1, 2, 3] * 2,
        "word": ["Owls", "-", "don't.", "Owls", "hoot", "again."],
        "gpt2_surprisal": [1, 10, 100, 2, 20, 200],
    }
    table = model.score_stimuli(words, by=by, unit="nats")
    analysis = analyse(table, "condition", measure="gpt2_surprisal")
    assert analysis.means["mean"] == [111, 222]
    assert analysis.measurements.unit is None


@pytest.mark.parametrize("name", ["item_no", "set", "subject_id"])
def test_a_run_tells_texts_apart_by_the_columns_that_an_analysis_knows(model, name):
    words = {name: [1, 1, 2, 2], "word": ["Owls", "hoot.", "Mice", "hoot."]}
    assert model.score_stimuli(words)["position"] == [1, 2, 1, 2]


def test_any_row_of_a_text_may_give_its_critical_word(model):
    words = {"word": ["Owls", "hoot."], "critical": [None, 2]}
    assert model.score_stimuli(words, critical="critical")["offset"] == [-1, 0]
    with pytest.raises(InputError, match="disagree on the critical word"):
        model.score_stimuli(words | {"critical": [1, 2]}, critical="critical")


@pytest.fixture(scope="module")
def study():
    """Sentences with a target word, and times that do not say which word was read."""
    draw = random.Random(0)
    endings = ["hoot.", "don't.", "hoot again."]
    texts = [f"{draw.choice(['Owls', 'Mice'])} {draw.choice(endings)}" for _ in range(20)]
    times = pl.DataFrame(
        {"subject": subject, "item": item, "position": position, "word_text": word}
        | {"RT": draw.uniform(200, 400), "count": 5 * item, "trial": draw.randrange(99)}
        for subject in (1, 2)
        for item, text in enumerate(texts)
        for position, word in enumerate(text.split(), 1)
    )
    return {"item": range(20), "sentence": texts, "word": ["target"] * 20}, times


def fit(words, times, **options):
    return fit_reading_times(words, times, frequency="count", lags=0, baseline="linear", **options)


def test_length_is_that_of_the_word_read_and_not_of_a_column_called_word(model, study):
    stimuli, times = study
    joined = fit(model.score_stimuli(stimuli), times).joined()
    assert joined["length"].to_list() == list(map(len, times["word_text"]))


def test_times_join_on_the_users_positions_in_any_letter_case(model, study):
    _, times = study
    times = times.with_columns(pl.col("position") - 1).rename({"position": "Position"})
    words = times.filter(subject=1).select("item", "Position", word="word_text")
    joined = fit(model.score_stimuli(words), times).joined()
    assert joined["token"].to_list() == times["word_text"].to_list()


def test_times_are_not_joined_to_tokens(model, study):
    stimuli, times = study
    with pytest.raises(InputError, match="a row for each token"):
        fit(model.surprisal(stimuli["sentence"], by="token"), times)


def test_the_export_keeps_what_differs_between_participants(model, study):
    stimuli, times = study
    joined = fit(model.score_stimuli(stimuli), times, controls=["trial", "count"]).joined()
    assert joined["trial_2"].cast(pl.Int64).to_list() == times["trial"].to_list()
    assert "count_2" not in joined.columns


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "jsonl", "parquet"])
def test_a_fit_reads_every_column_that_a_run_writes(model, study, tmp_path, suffix):
    stimuli, times = study
    names = ["reanalysis", "log_prefix_probability", "entropy", "parse_count", "nodes_top_down"]
    table = model.score_stimuli(stimuli, measures=names)
    write_result(table, tmp_path / f"run.{suffix}")
    kinds = {name: type(cells[0]) for name, cells in table.columns.items()}
    numeric = [name for name, kind in kinds.items() if kind in (int, float, bool)]
    assert {"reanalysis", "final_stop", "log_prefix_probability"} <= set(numeric)
    for name in numeric:
        joined = fit(tmp_path / f"run.{suffix}", times, predictors=[name]).joined()
        assert joined[name].to_list()[: len(table)] == pytest.approx(list(map(float, table[name])))


def test_a_control_cannot_take_the_place_of_word_length(model, study):
    stimuli, times = study
    with pytest.raises(InputError, match="length is in the baseline already"):
        fit(model.score_stimuli(stimuli), times.with_columns(length=math.pi), controls=["length"])


@pytest.mark.parametrize("by", LEVELS[:1] + LEVELS[2:])
@pytest.mark.parametrize("name", ["open", "half_open"])
def test_a_further_model_is_analysed_as_it_is_in_a_run_of_its_own(model, by, name):
    """Only that model lacks a word, and its name may end in that of another."""
    other = Model.from_text("%unknown spelling 0\n" + GRAMMAR.replace("'mice' [1]", "<*> [3]"))
    names = ["log_prefix_probability"]
    stimuli = STIMULI | {"subject": ["Owls", "Owls", "Mice", "Mice", "Mice"]}
    options = {"region_columns": "subject,aside,verb,tail", "by": by, "measures": names}
    together = model.score_stimuli(stimuli, also={"open": model} | {name: other}, **options)
    alone = other.score_stimuli(stimuli, **options)
    for measure, drop in ("surprisal", True), ("surprisal", False), (names[0], False):
        found = analyse(together, FACTOR, measure=f"{measure}_{name}", drop_unknown=drop)
        expected = analyse(alone, FACTOR, measure=measure, drop_unknown=drop)
        assert found.means["items"] == [2 - drop] * 2 and found.measurements.unit == "bits"
        for column in ("mean", "unknown_in_measure"):
            assert found.means[column] == pytest.approx(expected.means[column])


def test_a_models_name_may_be_the_end_of_a_measures(model):
    table = run(model, measures="log_prefix_probability", also={"probability": model})
    means = analyse(table, FACTOR, measure="log_prefix_probability").means["mean"]
    assert means == pytest.approx([-4, -3.5])


#: Regions of one word keep their position in a run by region, and longer ones have none.
WORDS = pl.DataFrame(
    [
        (item, condition, zone, word, "subject" if zone <= size else "verb")
        for item, noun in enumerate(["Owls", "Mice"])
        for condition, size, rest in [("a", 2, "sadly, hoot."), ("b", 1, "hoot again.")]
        for zone, word in enumerate(f"{noun}{',' * (size - 1)} {rest}".split(), 1)
    ],
    schema=["item", "condition", "zone", "word", "region"],
    orient="row",
)


@pytest.mark.parametrize("by", ["word", "region"])
@pytest.mark.parametrize("words", [WORDS, WORDS.reverse(), WORDS.sort("word")])
def test_the_last_value_is_that_of_the_last_word_in_any_order_of_the_stimuli(model, by, words):
    table = model.score_stimuli(words, by=by, measures="log_prefix_probability")
    analysis = analyse(table, {"condition": ["a", "b"]}, measure="log_prefix_probability")
    assert analysis.means["mean"] == pytest.approx([-3, -4])


@pytest.mark.parametrize("seed", range(3))
def test_the_end_goes_with_the_last_word_in_any_order_of_the_results(seed):
    model = Model.from_text("S -> 'a' 'b' [1] | 'a' 'b' 'c' [2] | 'a' 'b' 'c' 'd' [5]")
    stimuli = {"item": [1, 1, 2, 2], "condition": list("xyxy"), "sentence": ["a b", "a b c"] * 2}
    table = model.score_stimuli(stimuli, eos=True).to_polars()
    shuffled = table.sample(fraction=1, shuffle=True, seed=seed)
    analysis = analyse(shuffled, {"condition": ["x", "y"]}, eos=True)
    assert analysis.means["mean"] == pytest.approx([3, 2])


@pytest.mark.parametrize("by", LEVELS)
@pytest.mark.parametrize("form", ["{tag}", "{word}/{tag}"])
def test_a_tag_of_punctuation_is_no_word(by, form):
    model = Model.from_text("""
        S -> N V STOP [1] | N COMMA V STOP [3]
        N -> 'owls'
        V -> 'hoot'
        COMMA -> ','
        STOP -> '.'
    """)
    words = {"N": "owls", "V": "hoot", "COMMA": ",", "STOP": "."}
    sentences = [
        " ".join(form.format(word=words[tag], tag=tag) for tag in tags.split())
        for tags in ["N V STOP", "N COMMA V STOP"] * 2
    ]
    stimuli = {"item": [1, 1, 2, 2], "condition": list("xyxy"), "all": sentences}
    table = model.score_stimuli(stimuli, region_columns="all", tags=True, by=by)
    means = analyse(table, "condition", mean=True).means["mean"]
    assert means == pytest.approx([2 / 2, math.log2(4 / 3) / 2])


@pytest.mark.parametrize("by", LEVELS[:3])
@pytest.mark.parametrize("tail", ["owls zzz", "zzz", "hoot zzz zzz"])
def test_an_unknown_word_counts_at_and_after_a_failure(by, tail):
    """The word is not reached, or the sentence is unfinished at it, or it is impossible."""
    model = Model.from_text("""%unknown spelling 0
        S -> 'owls' 'hoot' | 'owls' N 'hoot'
        N -> <*>
    """)
    stimuli = {
        "item": [1, 1, 2, 2, 3, 3],
        "condition": list("xyxyxy"),
        "first": ["owls"] * 6,
        "rest": ["hoot"] * 5 + [tail],
    }
    table = model.score_stimuli(stimuli, region_columns="first,rest", by=by)
    analysis = analyse(table, "condition", where={"region": ["first"]}, drop_unknown=True)
    assert analysis.items["item"] == ["1", "2"]


@pytest.mark.parametrize("eos", [False, True])
@pytest.mark.parametrize("options", [{}, {"tokenized": True, "split": True}, {"by": "token"}])
def test_a_run_says_which_stops_it_added(options, eos):
    model = Model.from_text(GRAMMAR)
    lines = ["owls hoot . mice hoot", "owls hoot .", "mice hoot"]
    options = {"add_stop": True, "eos": eos, **options}
    for run in (
        model.surprisal(lines, **options),
        model.score_stimuli({"sentence": lines}, **options),
    ):
        added = [(row["sentence_id"], row["token"][-1]) for row in run if row["added_stop"]]
        assert added == [(2, "."), (4, ".")]


@pytest.mark.parametrize("tokenized", [False, True])
@pytest.mark.parametrize("layout", ["text", "sentences", "words"])
def test_an_added_stop_is_neither_read_nor_presented(layout, tokenized, tmp_path):
    model = Model.from_text("S -> W S [3] | W '.' [1]\nW -> 'a' [1] | 'owl' [2] | 'hoots' [4]")
    chance = np.random.default_rng(0)
    texts = chance.choice(["a", "owl", "hoots"], (30, 5))
    words = pl.DataFrame(
        {
            "item": np.repeat(np.arange(30) + 1, 5),
            "position": np.tile(np.arange(5) + 1, 30),
            "word": texts.ravel(),
            "onset": np.repeat(np.arange(30) * 10, 5),
        }
    )
    lines, options = list(map(" ".join, texts)), {"add_stop": True, "tokenized": tokenized}
    if layout == "text":
        run = model.surprisal(lines, **options)
    else:
        sentences = words.filter(position=1).select("item", "onset", sentence=pl.Series(lines))
        run = model.score_stimuli(words if layout == "words" else sentences, **options)
        path = tmp_path / "events.tsv"
        write_events(run, path, onset="onset", soa=0.5)
        events = pl.read_csv(path, separator="\t")
        assert events["word"].to_list() == words["word"].to_list()
        assert events["onset"].to_list() == [10 * i + j / 2 for i in range(30) for j in range(5)]
    times = words.with_columns(RT=chance.normal(300, 20, 150), count=chance.integers(1, 99, 150))
    fit = fit_reading_times(run, times, frequency="count", lags=0, scramble={"surprisal": model})
    joined = fit.joined()
    assert joined["length"].to_list() == list(map(len, words["word"]))
    assert joined["has_stop"].sum() == 0
    assert not any("no reading time" in note or "unscrambled" in note for note in fit.notes)


def test_the_ends_of_several_sentences_are_not_all_given_to_the_last_region():
    """Each sentence costs 1 bit for its noun and 1 for not going on after its stop."""
    model = Model.from_text("S -> N '.' [1] | N '.' 'x' [1]\nN -> 'Owls' [1] | 'Mice' [1]")
    stimuli = {"item": [1, 1, 2, 2], "condition": list("xyxy")}
    stimuli |= {"first": ["Owls."] * 4, "last": ["Mice."] * 4}
    words, regions = (
        model.score_stimuli(stimuli, region_columns="first,last", eos=True, by=by)
        for by in ("word", "region")
    )
    last = {"where": {"region": ["last"]}}
    assert analyse(words, "condition", eos=True, **last).means["mean"] == pytest.approx([2, 2])
    assert analyse(regions, "condition", eos=True).means["mean"] == pytest.approx([4, 4])
    assert analyse(regions, "condition", **last).means["mean"] == pytest.approx([1, 1])
    for part in (last, {"per": ["region"]}):
        with pytest.raises(InputError, match="item 1 has several sentences"):
            analyse(regions, "condition", eos=True, **part)


def test_no_stop_is_added_after_a_closing_quote_in_a_cell_of_its_own():
    model = Model.from_text("S -> 'owls' '.' [3] | 'owls' '.' '.' [1]")
    run = model.score_regions([["owls.", '"']], add_stop=True, eos=True)
    assert sum(run["surprisal"]) == pytest.approx(math.log2(4 / 3))
