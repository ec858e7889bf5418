"""The figures of Kempen and Harbusch (2001), through the command."""

import json
from xml.etree import ElementTree

import pytest

from pgdsl.fitting.orders.observations.notation import EXAMPLES
from pgdsl.io.tables import read_table

TABLE1, TABLE2 = "kempen_harbusch_table1", "kempen_harbusch_table2"


@pytest.fixture
def report(cli):
    return lambda *options: json.loads(cli("fit", "order", TABLE1, "--json", *options).out)


def figures(report):
    return round(report["sse"], 6), round(report["r"], 3)


def test_the_grid_search_finds_table_3_and_predicts_table_2(report):
    table3 = read_table(EXAMPLES / "kempen_harbusch_table3.tsv").frame.rows()
    found = report("--grid", 0.05, "--predict", TABLE2)
    assert found["parameters"] == {f"{first}<{second}": float(p) for first, second, p in table3}
    assert figures(found) == (0.006984, 0.979)
    assert list(found["undetermined"]) == ["Sp<Ip", "Sp<Op", "Ip<Op"]
    assert round(found["prediction"]["r"], 2) == 0.93
    assert found["prediction"]["undetermined"] == ["Sp_Op"]


def test_the_continuous_fit(report):
    found = report()
    assert figures(found) == (0.0045, 0.985)
    assert found["parameters"]["If<Op"] == pytest.approx(0.3170, abs=5e-5)


@pytest.mark.parametrize(
    "options",
    [
        ["--model", "constraints"],
        ["--constraints", "kempen_harbusch_constraints"],
        ["-c", "S before _", "-c", "[p] before [f]", "-c", "IOBJ before DOBJ"],
    ],
)
def test_the_three_constraints(report, options):
    found = report(*options)
    assert figures(found) == (0.017029, 0.944)
    assert list(found["parameters"].values()) == pytest.approx([0.509, 0.378, -0.017], abs=5e-4)


def test_a_pipe_gets_one_table_and_standard_error_the_rest(cli):
    outcome = cli("fit", "order", TABLE1, "--compare")
    assert {row["model"]: row["parameters"] for row in outcome.rows} == {
        "precedence": "9",
        "constraints": "3",
        "arrival": "5",
    }
    assert all(float(row["held_out_sse"]) > float(row["sse"]) for row in outcome.rows)
    assert "sum of squared errors 0.004500, r 0.9854" in outcome.err
    assert "undetermined: never together" in outcome.err


def test_the_plot_has_a_panel_for_each_condition(cli, tmp_path):
    path = tmp_path / "fit.svg"
    assert cli("fit", "order", TABLE1, "--predict", TABLE2, "--plot", path).status == 0
    texts = {text.strip() for text in ElementTree.parse(path).getroot().itertext()}
    assert texts >= {"Sf_If_Of", "Sp_If_Of", "Sf_Ip_Of", "Sf_If_Op", "Sp_Op", "SIO", "observed"}


def test_a_plot_of_a_few_small_conditions_is_no_strip(cli, tmp_path):
    rows = [f"A[{a}] B[{b}],3\nB[{b}] A[{a}],1" for a in "xy" for b in "xy"]
    (table := tmp_path / "counts.csv").write_text("\n".join(["order,count", *rows]))
    path = tmp_path / "fit.svg"
    assert cli("fit", "order", table, "--plot", path).status == 0
    _, _, width, height = map(float, ElementTree.parse(path).getroot().get("viewBox").split())
    assert 1 < width / height < 2


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--grid", 0], 1, "step must be from"),
        (["--grid", "nan"], 1, "step must be from"),
        (["--grid", 0.001], 1, "take a larger step"),
        (["--grid", 0.05, "--model", "arrival"], 1, "for the precedence model"),
        (["--level", 95], 1, "such as 0.95"),
        (["--prior", 2], 1, "a prior needs counts"),
        (["--shift", 0.5], 1, "adds up to 1, as proportions do"),
        (["--scale", 7], 1, "as in 1..7"),
        (["--names", "S"], 1, "cannot read the names"),
        (["--names", "S=X,I=X"], 1, "into the same one"),
        (["-c", "NOM before _"], 1, "no constraint applies"),
        (["-c", "S after O"], 1, "the constraint"),
        (["-o", "fit.doc"], 2, "must end in"),
        (["--show", "shifts"], 2, "only ratings"),
    ],
)
def test_a_wrong_option_is_explained(cli, options, status, message):
    outcome = cli("fit", "order", TABLE1, *options)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err
