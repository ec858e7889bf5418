"""BIDS events files, and what MNE-BIDS and nilearn make of them."""

import csv
import json

import numpy as np
import pytest

from pgdsl import InputError, Model, write_events

OWLS = Model.from_text(
    "%start S\nS -> 'the' N V\nN -> 'owl' [1] | 'NA' [1]\nV -> 'hoots' [1] | 'sleeps' [3]"
)
STORY = {
    "item": [1, 1, 1, 2, 2, 2],
    "position": [1, 2, 3, 1, 2, 3],
    "word": ['"The', "owl", 'hoots"', "The", "NA", "owl"],
    "onset": [21.0, 21.5, 22.0, 1.0, 1.5, 2.0],
    "value": [7] * 6,
}


def events_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def run(**changes):
    return OWLS.score_stimuli(STORY | changes, eos=True)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sub-01_task-owls_events.tsv"


def test_events_are_in_order_of_onset_and_each_column_is_described(path):
    written = write_events(run(), path, duration=0.3)
    events, sidecar = events_of(path), json.loads(path.with_suffix(".json").read_text())
    assert list(events[0]) == list(sidecar) and list(sidecar)[:2] == ["onset", "duration"]
    assert [event["word"] for event in events] == ["The", "NA", "owl", "“The", "owl", 'hoots"']
    assert [event["surprisal"] for event in events] == ["0.0", "1.0", "n/a", "0.0", "1.0", "2.0"]
    assert {event["duration"] for event in events} == {"0.3"}
    assert sidecar["surprisal"]["Units"] == "bits" and "value" not in sidecar
    assert written.notes == ("your column value is called input_value",)


def test_words_at_a_fixed_rate_follow_their_stimulus(path):
    table = OWLS.score_stimuli({"sentence": ["the owl hoots"] * 2, "start": [4000, 9000]})
    write_events(table, path, onset="start", soa=400, duration="300", time_unit="ms")
    assert [float(event["onset"]) for event in events_of(path)] == [4, 4.4, 4.8, 9, 9.4, 9.8]
    assert events_of(path)[0]["duration"] == "0.3"


def test_ends_give_durations_and_a_word_without_an_onset_is_counted(path):
    table = run(onset=[1, None, 2, 5, 6, 7], stop=[1.1, None, 2.3, 6, 7, 8])
    assert (
        "left out 1 row without a word or an onset" in write_events(table, path, end="stop").notes
    )
    assert [float(event["duration"]) for event in events_of(path)] == [0.1, 0.3, 1, 1, 1]


def test_each_recording_gets_its_file(cli, tmp_path):
    run(onset=[1.0, 2.0, 3.0, 1.5, 2.5, 3.5]).to_polars().write_csv(tmp_path / "run.csv")
    refused = cli("events", tmp_path / "run.csv", "-o", tmp_path / "all_events.tsv")
    assert refused.status == 1 and "two stimuli overlap" in refused.err
    done = cli("events", tmp_path / "run.csv", "-o", tmp_path / "run-{item}_events.tsv")
    assert [row["first_onset"] for row in done.rows] == ["1.0", "1.5"]
    assert len(events_of(tmp_path / "run-2_events.tsv")) == 3


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"onset": [100, 500, 900, 2000, 2400, 2800]}, {}, "do not look like seconds"),
        ({}, {"time_unit": "ms"}, "only 0.0005 s apart"),
        ({"onset": [1, 1, 1, 5, 5, 5]}, {}, "the same onset"),
        ({"duration": [0.1, -1, 0.1, 0.1, 0.1, 0.1]}, {}, "would last -1"),
        ({"trial_type": ["a", "", "a", "b", "b", "b"]}, {}, "have no trial_type"),
        ({}, {"onset": "time"}, "no column called time"),
    ],
)
def test_times_that_cannot_be_right_are_refused(path, changes, options, message):
    with pytest.raises(InputError, match=message):
        write_events(run(**changes), path, **options)
    assert not path.exists()


def test_a_table_that_a_spreadsheet_has_saved_gives_plain_numbers(path, tmp_path):
    rows = "token;surprisal;status;onset;zipf\nThe;0,5;ok;1,5;7,25\nowl;NA;ok;2;3\n;0,5;;3,5;\n"
    (tmp_path / "run.csv").write_text(rows)
    write_events(tmp_path / "run.csv", path)
    found = [(event["onset"], event["surprisal"], event["zipf"]) for event in events_of(path)]
    assert found == [("1.5", "0.5", "7.25"), ("2.0", "n/a", "3.0")]
    (tmp_path / "run.csv").write_text(rows.replace("NA", "about 3"))
    with pytest.raises(InputError, match="row 3, column surprisal"):
        write_events(tmp_path / "run.csv", path)


def test_a_datasets_own_events_are_never_replaced(path):
    path.write_text("onset\tduration\n1\t1\n")
    with pytest.raises(InputError, match="not written by pgdsl"):
        write_events(run(), path)
    path.unlink()
    write_events(run(), path)
    assert write_events(run(), path, modulate="surprisal")["events"] == [11]


def test_mne_reads_each_word_with_its_surprisal(tmp_path):
    mne, mne_bids = pytest.importorskip("mne"), pytest.importorskip("mne_bids")
    pandas = pytest.importorskip("pandas")
    place = mne_bids.BIDSPath("01", task="owls", datatype="meg", root=tmp_path)
    raw = mne.io.RawArray(np.zeros((1, 3000)), mne.create_info(1, 100, "mag"))
    mne_bids.write_raw_bids(raw, place, format="FIF", allow_preload=True, verbose="error")
    table = run(word=['"The', "owl", 'hoots"', "The", "NA", "hoots"])
    write_events(table, place.copy().update(suffix="events", extension=".tsv").fpath)
    raw = mne_bids.read_raw_bids(place)
    events, ids = mne.events_from_annotations(raw)
    epochs = mne.Epochs(raw, events, ids, metadata=pandas.DataFrame(list(raw.annotations.extras)))
    assert list(events[:, 0]) == [100, 150, 200, 2100, 2150, 2200]
    assert list(epochs.metadata["surprisal"]) == [0, 1, 2, 0, 1, 2]
    assert list(epochs.metadata["word"])[3:] == ["“The", "owl", 'hoots"']


@pytest.mark.filterwarnings("ignore:The following unexpected columns")
def test_nilearn_makes_a_regressor_of_the_centred_surprisal(path):
    first_level = pytest.importorskip("nilearn.glm.first_level")
    write_events(run(), path, duration=0.3, modulate="surprisal")
    frames = np.arange(40.0)
    design = first_level.make_first_level_design_matrix(frames, path, drift_model=None)
    events = [[1, 1.5, 21, 21.5, 22], [0.3] * 5, np.array([0, 1, 0, 1, 2]) - 0.8]
    expected, _ = first_level.compute_regressor(np.array(events), "glover", frames)
    assert set(design.columns) == {"word", "surprisal", "constant"}
    assert list(design["surprisal"]) == pytest.approx(list(expected[:, 0]))


def test_a_fixed_rate_is_not_counted_on_from_an_earlier_sentence_s_start(path):
    words = ["The", "owl", "hoots.", "The", "owl", "sleeps."]
    story = {"position": range(1, 7), "word": words, "onset": [10, 10, 10, 20, 20, 20]}
    with pytest.raises(InputError, match="the onset changes within a stimulus"):
        write_events(OWLS.score_stimuli(story), path, soa=0.5)
    write_events(run(word=words, onset=story["onset"]), path, soa=0.5)
    assert [float(event["onset"]) for event in events_of(path)] == [10, 10.5, 11, 20, 20.5, 21]


def test_a_whole_sentence_s_duration_is_not_given_to_each_of_its_words(path):
    trials = {"sentence": ["the owl hoots"] * 2, "onset": [0, 10], "duration": [1.5, 1.5]}
    table = OWLS.score_stimuli(trials)
    with pytest.raises(InputError, match="longer than the time between words"):
        write_events(table, path, soa=0.5)
    for given, expected in [(0.3, 0.3), ("duration", 1.5)]:
        write_events(table, path, soa=0.5, duration=given)
        assert [float(event["duration"]) for event in events_of(path)] == [expected] * 6


def test_a_whole_sentence_s_end_is_not_given_to_each_of_its_words(path):
    trials = {"sentence": ["the owl hoots"] * 2, "onset": [0, 10], "stop": [1.5, 11.5]}
    with pytest.raises(InputError, match="several words of a stimulus have one end"):
        write_events(OWLS.score_stimuli(trials), path, soa=0.5, end="stop")
    table = run(onset=[0, 0, 0, 10, 10, 10], stop=[0.3, 0.8, 1.5, 10.3, 10.8, 11.5])
    write_events(table, path, soa=0.5, end="stop")
    assert [float(event["duration"]) for event in events_of(path)] == [0.3, 0.3, 0.5] * 2
