import math
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pgdsl import Model
from pgdsl.errors import InputError
from pgdsl.io.tables import read_table
from pgdsl.studies.factorial.analysis import analyse
from pgdsl.studies.factorial.statistics import correlate, repeated_measures_anova
from tests.oracles.statistics import sums_of_squares

FROM_R = Path(__file__).parent / "aov"


def assert_same_table(ours, file):
    theirs = read_table(FROM_R / file)
    label, *numbers = theirs.columns
    assert ours[label] == theirs.texts(label)
    for name in numbers:
        assert ours[name] == pytest.approx(theirs.numbers(name).tolist(), rel=1e-9)


def test_anova_agrees_with_r():
    analysis = analyse(FROM_R / "data.tsv", ["depth", "gap", "verb"], measure="y")
    assert_same_table(analysis.anova, "anova.tsv")


def test_contrasts_agree_with_r():
    where = {"verb": "weak", "gap": "yes"}
    analysis = analyse(FROM_R / "data.tsv", "depth", measure="y", where=where)
    assert_same_table(analysis.contrasts, "contrasts.tsv")


@given(st.lists(st.integers(2, 4), min_size=2, max_size=4), st.integers(0, 1000))
def test_sums_of_squares_match_the_textbook_decomposition(shape, seed):
    values = np.random.default_rng(seed).normal(size=shape)
    for effect in repeated_measures_anova(values):
        axes = [factor + 1 for factor in effect.factors]
        assert effect.sum_squares == pytest.approx(sums_of_squares(values, axes))
        assert effect.sum_squares_error == pytest.approx(sums_of_squares(values, [0, *axes]))


def test_correlation_agrees_with_scipy():
    first, second = np.random.default_rng(0).normal(size=(2, 9))
    assert correlate(first, second) == pytest.approx(tuple(stats.pearsonr(first, second)))


def run_table(changes=(), beams=("4", "exact")):
    """Word rows. The verb costs item bits, and item² more if it is odd; `soon.` 1; the end 3."""
    rows = []
    for beam, (number, (item, condition)) in product(
        beams, enumerate(product((1, 2, 3), ("$odd^$", "plain")), 1)
    ):
        verb = item + item**2 * (condition != "plain")
        words = [
            ("Owls", "lead", 5),
            ("hoot", "tail", verb),
            ("soon.", "tail", 1),
            ("</s>", "tail", 3),
        ]
        for position, (token, region, bits) in enumerate(words, 1):
            row = {"token": token, "surprisal": float(bits), "status": "ok", "beam": beam}
            row |= {"stimulus_id": number, "final_stop": token == "soon.", "region": region}
            row |= {"offset": position - 2, "item": item, "condition": condition}
            rows.append(row | dict(changes).get((beam, item, condition, token), {}))
    return {name: [row[name] for row in rows] for name in rows[0]}


@pytest.mark.parametrize(
    ("options", "plain_mean", "stop", "end"),
    [
        ({}, 8, "included", "not included"),
        ({"where": {"offset": 0}}, 2, "not included", "not included"),
        ({"where": {"region": "tail"}, "mean": True}, 1.5, "included", "not included"),
        ({"where": {"region": "tail"}, "mean": True, "eos": True}, 3, "included", "included"),
        ({"where": {"offset": [0, 1]}, "eos": True}, 6, "included", "included"),
    ],
)
def test_the_measure_says_what_it_holds(options, plain_mean, stop, end):
    analysis = analyse(run_table(), "condition", **options)
    assert analysis.means[1]["mean"] == pytest.approx(plain_mean)
    assert analysis.notes[1:3] == (f"final stop: {stop}.", f"end of the sentence: {end}.")


@pytest.mark.parametrize("by", ["token", "word", "sentence"])
def test_a_mean_is_per_displayed_word_whatever_a_row_stands_for(by):
    model = Model.from_text("S -> W W '.'\nW -> 'a' [2] | 'b' [1] | 'c' [1]")
    stimuli = {"item": [1, 1], "condition": ["x", "y"], "sentence": ["a, a.", "(b a."]}
    analysis = analyse(model.score_stimuli(stimuli, by=by), "condition", mean=True)
    assert analysis.means["mean"] == pytest.approx([1, 1.5])
    assert ("only if the run had --eos" in analysis.notes[2]) == (by == "sentence")


def test_an_item_that_fails_once_is_dropped_from_all_conditions_at_that_beam():
    lost = {("4", 3, "plain", "hoot"): {"surprisal": math.inf, "status": "lost_to_beam"}}
    analysis = analyse(run_table(lost), "condition", where={"offset": 0})
    assert analysis.means["items"] == [2, 2, 3, 3]
    assert analysis.contrasts["effect"] == pytest.approx([(1 + 4) / 2, (1 + 4 + 9) / 3])
    assert "beam 4: dropped 1 of 3 items: 3 (lost_to_beam in plain)." in analysis.notes


def test_unknown_words_are_counted_by_condition_and_can_be_dropped():
    unknown = {"status": "unknown_class"}
    changes = {("4", 1, "plain", "Owls"): unknown, ("4", 2, "plain", "hoot"): unknown}
    table = run_table(changes, beams=["4"])
    means = analyse(table, "condition", where={"offset": 0}).means
    assert (means["unknown_in_measure"], means["unknown_in_stimuli"]) == ([0, 1], [0, 2])
    assert analyse(table, "condition", drop_unknown=True).items["item"] == ["3"]


def test_an_effect_that_differs_by_rounding_alone_is_not_tested():
    values = [0.3, 0.1, 0.1 + 0.2, 0.1, 1.3, 1.1]
    analysis = analyse(
        {"item": [1, 1, 2, 2, 3, 3], "c": list("ababab"), "y": values}, "c", measure="y"
    )
    assert analysis.contrasts["effect"] == pytest.approx([0.2])
    assert math.isnan(analysis.contrasts[0]["p"]) and math.isnan(analysis.anova[0]["F"])


def test_the_interaction_contrast_is_the_anovas_interaction():
    factors = {"gap": ["no", "yes"], "depth": ["three", "one"]}
    analysis = analyse(FROM_R / "data.tsv", factors, measure="y", where={"verb": "weak"})
    interaction = analysis.contrasts[2]
    assert (interaction["contrast"], interaction["depth"]) == ("no - yes", "three - one")
    assert interaction["t"] ** 2 == pytest.approx(analysis.anova[2]["F"])


HUMAN = {"Item": ["01", "02", "03", "04"], "ROI": ["0.0"] * 4, "mean": [30, 90, 190, 5]}


def test_human_effects_are_joined_by_item():
    analysis = analyse(
        run_table(),
        "condition",
        where={"offset": 0},
        per="offset",
        human=HUMAN,
        match={"offset": "ROI"},
    )
    assert analysis.items["human_effect"] == [30, 90, 190] * 2
    assert analysis.human["r"] == pytest.approx([1, 1])
    assert "no model effect for 1 of the 4 rows of the table." in analysis.notes


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"where": {"region": "tial"}}, "no row of the table has tial"),
        ({}, {"factors": {"condition": "plain"}}, "only one level"),
        ({}, {"factors": "item"}, "cannot be a factor"),
        ({}, {"where": {"region": "lead"}, "eos": True}, "no </s> row follows"),
        ({}, {"human": HUMAN | {"Item": [1, 1, 2, 3]}}, "several effects for 1: rows 1, 2"),
        ({}, {"human": HUMAN, "per": "offset"}, "has no column called offset"),
        ({("4", 1, "plain", "Owls"): {"item": 2}}, {}, "item 2 has 2 stimuli in one condition"),
    ],
)
def test_a_design_that_does_not_fit_the_table_is_refused(changes, options, message):
    with pytest.raises(InputError, match=message):
        analyse(run_table(changes), **({"factors": "condition"} | options))


@pytest.mark.parametrize(
    ("item", "condition", "levels", "hint"),
    [
        ("Nummer", "condition", "abab", "with --item; its columns are Nummer"),
        ("item", "Bedingung", "abab", "with --factor; its columns are item, Bedingung"),
        ("item", "condition", "abaB", "condition has both b and B"),
    ],
)
def test_a_hint_says_how_to_name_or_mend_the_design(item, condition, levels, hint):
    table = {item: [1, 1, 2, 2], condition: list(levels), "surprisal": [1, 2, 3, 5]}
    with pytest.raises(InputError) as fault:
        analyse(table, "condition")
    assert hint in fault.value.hint


@pytest.mark.parametrize("kind", ["profile", "interaction", "items", "beam"])
def test_a_plot_shows_labels_as_they_are_written(kind, tmp_path):
    analyse(run_table(), "condition").plot(kind, tmp_path / "plot.svg")
    assert "$odd^$" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("without", "labels"),
    [("region", {"Owls", "hoot", "bark", "soon."}), ("offset", {"hoot soon.", "bark soon."})],
)
def test_a_profile_shows_each_condition_s_words_in_one_item(without, labels, tmp_path):
    table = run_table({("exact", 1, "plain", "hoot"): {"token": "bark"}}, beams=["exact"])
    del table[without]
    analyse(table, "condition").plot("profile", path := tmp_path / "p.svg")
    texts = {text.strip() for text in ElementTree.parse(path).getroot().itertext()}
    assert labels <= texts
    assert any(text.endswith("with the words of item 1") for text in texts)


def test_a_beam_that_loses_every_item_gets_a_panel_that_says_so(tmp_path):
    lost = {"surprisal": math.inf, "status": "lost_to_beam"}
    table = run_table({("4", item, "plain", "hoot"): lost for item in (1, 2, 3)})
    analyse(table, "condition").plot("profile", tmp_path / "p.svg")
    assert (tmp_path / "p.svg").read_text().count("no items") == 1


def test_the_command_writes_the_chosen_table_and_plots(cli, tmp_path):
    done = cli(
        *("analyse", FROM_R / "data.tsv", "-f", "depth=three,one", "--measure", "y"),
        *("--where", "verb=weak", "--where", "gap=yes", "--show", "contrasts"),
        *("--plot", "items", tmp_path / "a.png", "--plot", "interaction", tmp_path / "b.pdf"),
    )
    assert [(row["contrast"], row["effect"][:6]) for row in done.rows] == [
        ("three - one", "2.0038")
    ]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "b.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("place", [{}, {"word": ["w"] * 8, "position": [1] * 8}])
def test_a_forgotten_factor_is_noticed_in_a_table_from_elsewhere(place):
    table = {"item": [*"11112222"], "a": [*"xxyy"] * 2, "b": [*"pq"] * 4, "surprisal": range(8)}
    with pytest.raises(InputError, match="item 1 has 2 stimuli") as fault:
        analyse(table | place, "a")
    assert "perhaps b" in fault.value.hint
    assert analyse(table | place, ["a", "b"]).means["mean"] == [2, 3, 4, 5]


def without(table, **labels):
    return pl.DataFrame(table).filter(~pl.all_horizontal(pl.col(k) == v for k, v in labels.items()))


@pytest.mark.parametrize("mean", [False, True])
@pytest.mark.parametrize("column", ["offset", "ROI"])
def test_an_item_whose_sentence_ends_before_the_measured_words_is_left_out(column, mean):
    table = without(run_table(beams=["4"]), item=2, condition="plain", token="soon.")
    table = table.rename({"offset": column})
    analysis = analyse(table, "condition", where={column: [0, 1]}, mean=mean)
    assert analysis.items["item"] == ["1", "3"]
    assert f"beam 4: dropped 1 of 3 items: 2 (no {column} 1 in plain)." in analysis.notes


def test_a_missing_region_is_a_gap_unless_its_condition_never_has_it():
    table, where = run_table(beams=["4"]), {"region": ["lead", "tail"]}
    gap = analyse(
        without(table, item=2, condition="plain", region="lead"), "condition", where=where
    )
    assert gap.items["item"] == ["1", "3"]
    design = analyse(without(table, condition="plain", region="lead"), "condition", where=where)
    assert design.items["effect"] == [6, 9, 14]
    assert "different numbers of words; on average: $odd^$ 3, plain 2." in design.notes[3]


def test_a_restriction_to_some_lists_is_no_gap():
    table = pl.DataFrame(run_table()).with_columns(list=pl.col("stimulus_id") % 2)
    assert analyse(table, "condition", where={"list": [0, 1]}).contrasts["items"] == [3, 3]


@pytest.mark.parametrize("column", ["grammar", "subject"])
def test_two_rows_for_one_word_are_never_added_up(column):
    table = pl.DataFrame(run_table()).join(pl.DataFrame({column: ["x", "y"]}), how="cross")
    with pytest.raises(InputError, match="item 1 has 2 stimuli") as fault:
        analyse(table, "condition")
    assert column in fault.value.hint
    assert analyse(table, "condition", per=column).means[1]["mean"] == 8


def test_a_column_of_whole_stimuli_is_not_multiplied_by_their_length():
    table = pl.DataFrame(run_table()).with_columns(rating="stimulus_id")
    assert analyse(table, "condition", measure="rating").means["mean"][:2] == [3, 4]


def test_bits_and_nats_are_not_mixed():
    table = pl.DataFrame(run_table()).with_columns(unit=pl.Series(["bits", "nats"] * 24))
    with pytest.raises(InputError, match="rows in nats and others in bits"):
        analyse(table, "condition")


def two_runs(**options):
    """One grammar's end costs 1 bit, the other's 2, and only the second knows *yak*."""
    stimuli = {
        "item": [1, 1, 2, 2, 3, 3],
        "condition": ["a", "b"] * 3,
        "sentence": [f"{n} {v}" for n in ("owl", "cat", "yak") for v in ("hoots", "naps")],
    }
    grammar = "%start S\nS -> N V [1] | N V 'now' [{}]\nV -> 'hoots' [1] | 'naps' [3]\nN -> {}"
    texts = {"x": (1, "'owl' | 'cat'"), "y": (3, "'owl' | 'cat' | 'yak' | 'elk'")}
    return {
        name: Model.from_text(grammar.format(*parts))
        .score_stimuli(stimuli, eos=True, **options)
        .to_polars()
        .with_columns(run=pl.lit(name))
        for name, parts in texts.items()
    }


@pytest.mark.parametrize("by", ["word", "token"])
@pytest.mark.parametrize(
    "options",
    [
        {"eos": True},
        {"eos": True, "where": {"position": 2}},
        {"drop_unknown": True, "where": {"position": 1}},
        {"mean": True},
    ],
)
def test_each_run_in_a_table_is_analysed_as_if_it_were_alone(by, options):
    runs = two_runs(by=by)
    both = pl.concat(runs.values())
    apart = analyse(both, "condition", per="run", **options).means.to_polars()
    for name, table in runs.items():
        alone = analyse(table, "condition", **options).means.to_polars()
        assert apart.filter(run=name).drop("run").equals(alone)
        where = {**options.get("where", {}), "run": name}
        assert (
            analyse(both, "condition", **options | {"where": where}).means.to_polars().equals(alone)
        )


def test_the_end_of_a_sentence_stays_with_its_own_run():
    both = pl.concat(two_runs().values())
    means = analyse(both, ["run", "condition"], where={"position": 2}, eos=True).means
    assert means["mean"][::2] == pytest.approx([2 + 1, 2 + 2])


def test_a_profile_s_panel_has_only_its_own_run(monkeypatch, tmp_path):
    drawn = []
    monkeypatch.setattr(
        "pgdsl.studies.factorial.plots._draw_series",
        lambda panel, labels, series, lines: drawn.append([each.mean for each in series["a"]]),
    )
    analysis = analyse(pl.concat(two_runs().values()), "condition", per="run")
    analysis.plot("profile", tmp_path / "p.svg")
    assert drawn == [pytest.approx([1, 2]), pytest.approx([2, 2])]


def test_tokens_of_runs_on_different_items_are_different_words():
    first, second = two_runs(by="token").values()
    both = pl.concat([first, second.with_columns(item=pl.col("item") + "0")])
    both = both.with_columns(letters=pl.col("word").str.len_chars())
    assert analyse(both, "condition", mean=True).means["mean"][0] == pytest.approx(9 / 5)
    assert analyse(both, "condition", measure="letters").means["mean"] == [8, 7]


def test_the_first_model_s_final_stop_is_not_reported_as_another_s():
    grammar = "%start S\nS -> 'owls' V {}\nV -> 'hoot' | 'nap'"
    bare, stopped = (Model.from_text(grammar.format(stop)) for stop in ("", "'.'"))
    stimuli = {"item": [1, 1], "condition": ["a", "b"], "sentence": ["Owls hoot.", "Owls nap."]}
    table = bare.score_stimuli(stimuli, also={"stopped": stopped})
    assert "final stop: not included." in analyse(table, "condition").notes
    notes = analyse(table, "condition", measure="surprisal_stopped").notes
    assert "final stop: the table does not say whether it is included." in notes
