import math
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from pgdsl.errors import InputError
from pgdsl.io.tables import read_table
from pgdsl.studies.reading_times.fit import fit_reading_times
from pgdsl.studies.reading_times.frequencies import listed_log_frequencies
from pgdsl.studies.reading_times.subwords import subword_surprisals
from pgdsl.studies.reading_times.texts import find_places

RANDOM = np.random.default_rng(1)
ITEMS, LENGTH = 20, 50
WORDS = pl.DataFrame(
    {
        "sentence_id": np.repeat(np.arange(ITEMS) + 1, LENGTH),
        "token_id": np.tile(np.arange(LENGTH) + 1, ITEMS),
        "token": RANDOM.choice(["the", "a", "mouse", "hoots", "rather,", "on"], ITEMS * LENGTH),
        "surprisal": RANDOM.uniform(0, 12, ITEMS * LENGTH),
        "status": "ok",
        "noise": RANDOM.normal(size=ITEMS * LENGTH),
        "count": RANDOM.integers(0, 1000, ITEMS * LENGTH),
    }
).with_columns(item="sentence_id", position="token_id")
# A bit costs 4 ms on the word and 2 ms on the next.
TIMES = WORDS.join(pl.DataFrame({"subject": [4, 5]}), how="cross").select(
    "subject",
    "item",
    zone="position",
    word="token",
    RT=300
    + 4 * pl.col("surprisal")
    + 2 * pl.col("surprisal").shift(fill_value=0).over("subject", "item")
    + RANDOM.normal(0, 10 * math.sqrt(2), 2 * ITEMS * LENGTH),
)


def fit(words=WORDS, times=TIMES, **options):
    return fit_reading_times(words, times, **{"frequency": "count"} | options)


def test_a_control_takes_its_share_first():
    twin = WORDS.with_columns(twin=2 * pl.col("surprisal"))
    assert fit(twin, controls=["twin"]).gains["gain"] == pytest.approx([0], abs=1e-9)


def test_the_order_of_rows_changes_nothing():
    assert fit(WORDS.reverse(), TIMES.reverse()).gains["gain"] == pytest.approx(fit().gains["gain"])


def test_each_beam_is_a_predictor_and_ends_of_sentences_are_no_words():
    narrow = WORDS.with_columns(beam=pl.lit("4"), surprisal="noise")
    ends = narrow.head(1).with_columns(token=pl.lit("</s>"), position=None)
    gains = fit(pl.concat([WORDS.with_columns(beam=pl.lit("exact")), narrow, ends])).gains
    assert gains["predictor"] == ["surprisal_beam_exact", "surprisal_beam_4"]
    assert gains["gain"] == pytest.approx(fit(predictors=["surprisal", "noise"]).gains["gain"])


def test_the_export_has_each_time_once_with_lags_that_stay_within_a_text():
    joined = fit(drop_final=True).joined()
    assert joined["RT"].equals(TIMES["RT"])
    second_item = joined.filter(item="2", subject="4")
    bits = WORDS.filter(item=2)["surprisal"].to_list()
    assert second_item["surprisal_lag2"].to_list() == [None, None, *bits[:-2]]
    assert second_item["in_fit"].to_list() == [False, False, *[True] * (LENGTH - 3), False]


@pytest.mark.parametrize(
    ("column", "lacking", "known"),
    [
        ("status", "unknown_class", "ok"),
        ("status_grammar", "unknown_class", "ok"),
        ("status_grammar", "unknown_word", "ok"),
        ("is_unknown", "TRUE", "FALSE"),
    ],
)
def test_a_word_that_any_model_lacks_can_be_dropped(column, lacking, known):
    status = pl.when(position=5).then(pl.lit(lacking)).otherwise(pl.lit(known))
    words = WORDS.with_columns(status=pl.lit("ok")).with_columns(status.alias(column))

    dropped = fit(words).gains["words"][0] - fit(words, drop_unknown=True).gains["words"][0]

    assert dropped == WORDS["item"].n_unique()


def test_a_failed_word_is_left_out_with_those_it_spills_into():
    words = WORDS.with_columns(surprisal=WORDS["surprisal"].scatter(10, math.inf))
    assert "3 lacking surprisal or its lags" in " ".join(fit(words).notes)


THE_ROW = pl.all_horizontal(pl.col("subject") == 4, pl.col("item") == 2, pl.col("zone") == 3)


def test_duplicate_times_are_listed():
    with pytest.raises(InputError, match=r"item 2, zone 3, subject 4 \(rows 105, 2001\)"):
        fit(times=pl.concat([TIMES, TIMES.filter(THE_ROW)]))


def test_a_different_word_stops_the_fit_unless_it_is_dropped():
    times = TIMES.with_columns(word=pl.when(THE_ROW).then(pl.lit("owl")).otherwise("word"))
    with pytest.raises(InputError, match="row 105 has 'owl' for"):
        fit(times=times)
    kept = fit(times=times, drop_mismatches=True)
    assert len(kept.joined()) == len(TIMES) - 1
    assert "row 105 has 'owl' for" in " ".join(kept.notes)


def test_unmatched_rows_are_listed_on_both_sides():
    notes = " ".join(fit(WORDS.head(-1), TIMES.tail(-2)).notes)
    assert "no word for 2 rows of the table: 1997, 1998" in notes
    assert "no reading time for 1 row of the table: 1." in notes


def test_positions_from_zero_are_recognised_and_can_be_shifted():
    times = TIMES.with_columns(pl.col("zone") - 1)
    with pytest.raises(InputError) as caught:
        fit(times=times, drop_mismatches=True)
    assert "--shift 1" in caught.value.hint
    assert fit(times=times, shift=1).gains["gain"] == fit().gains["gain"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"times": TIMES.with_columns(RT=TIMES["RT"].scatter([3, 9], -99))}, "-99 stands among"),
        ({"times": TIMES.with_columns(RT=TIMES["RT"].scatter(3, 0) / 1000)}, "value or a skipped"),
        (
            {"times": TIMES.with_columns(pl.col("word").shuffle(1)), "drop_mismatches": True},
            "differ",
        ),
        ({"frequency": None, "log_frequency": "count"}, "no logarithm of a frequency"),
        ({"words": WORDS.with_columns((pl.col("count") + 9).log10())}, "as logarithms of freq"),
        ({"frequency": None, "frequency_list": {"word": ["a"], "count": [9]}}, r"lacks 8\d%"),
        ({"negative": ["N400"]}, "N400 is no predictor or response"),
        ({"times": TIMES.with_columns(RT=300)}, "give the reading times exactly"),
        ({"times": TIMES.head(20)}, "only 8 words"),
        ({"times": TIMES.drop("zone")}, "no column for the word's position"),
        ({"times": TIMES.with_columns(pl.col("item") + 100)}, "no row of"),
        ({"log_frequency": "count"}, "one source of word frequencies"),
        ({"lags": -1}, "lags go from"),
    ],
)
def test_a_fit_that_would_mean_nothing_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        fit(**options)


def test_keys_of_other_names_are_among_those_that_the_hint_lists():
    with pytest.raises(InputError) as fault:
        fit(WORDS.with_columns(plek="position"), TIMES.rename({"zone": "plek"}))
    assert fault.value.hint.endswith("Both tables have item, plek.")


def test_frequencies_are_found_without_punctuation_or_capitals():
    listed = {"Word": ["the", "owl", "owl", "Mr.", "didn't"], "FREQcount": [9, 1, 2, 4, 5]}
    values, note = listed_log_frequencies(["The", "“owl,”", "Mr.", "didn’t", "wug"], listed)
    assert np.exp(values) == pytest.approx([9, 3, 4, 5, 1.5])
    assert "wug" in note


def test_wordfreq_is_a_named_source():
    pytest.importorskip("wordfreq")
    (common, rare), _ = listed_log_frequencies(["The", "owl."], "wordfreq:en")
    assert common > rare > 0


def test_subword_tokens_are_summed_into_words():
    tokens = {
        "token": ["The", "Ġow", "l", " ", "ho", "##ots", "."],
        "surprisal": [None, 1, 2, 4, 8, 16, 32],
    }
    bits, _ = subword_surprisals(["The", "owl", "hoots."], tokens)
    assert bits == pytest.approx([math.nan, 3, 60], nan_ok=True)
    with pytest.raises(InputError, match="'lhoo' for 'hoot'"):
        subword_surprisals(["The", "ow", "hoot"], tokens)


@pytest.mark.parametrize(
    "tokens",
    [
        ["Le", "ĠcafÃ©", "ĠâĢ", "ľ", "Ã", "©tÃ©"],
        ["Le", "▁café", "▁<0xE2><0x80>", "<0x9C>", "<0xC3>", "<0xA9>té"],
        ["Le", " café", r"bytes: \xe2\x80", r"bytes:\x9c", "é", "té"],
        ["Le</w>", "café</w>", "“@@", "é", "t", "é</w>"],
    ],
    ids=["GPT-2", "SentencePiece", "OpenAI", "BPE"],
)
def test_tokens_of_bytes_are_decoded_and_special_ones_passed_over(tokens):
    table = {
        "token": ["<|endoftext|>", *tokens, "</s>"],
        "surprisal": [None, 1, 2, 4, 8, 16, 32, 64],
    }
    assert subword_surprisals(["Le", "café", "“été"], table)[0].tolist() == [1, 2, 60]


def test_a_first_token_of_zero_bits_is_missing():
    tokens = WORDS.select("token", pl.col("surprisal") * (pl.col("position") > 1))
    joined = fit(subwords={"neural": tokens}, lags=0).joined()
    assert joined["neural"].null_count() == 2 * ITEMS


COUNTS = {"the": 90_000, "a": 40_000, "mouse": 30, "hoots": 2, "rather": 700}


@pytest.mark.parametrize("scale", [1e-9, 0.37, 1000])
def test_the_gain_is_the_same_on_any_scale_of_frequency(scale, tmp_path):
    listed = tmp_path / "list.txt"
    listed.write_text("".join(f"{word} {scale * count}\n" for word, count in COUNTS.items()))
    in_column = scale * pl.col("token").str.strip_chars(",").replace_strict(COUNTS, default=0)
    counts = {"word": list(COUNTS), "count": list(COUNTS.values())}
    options = {"baseline": "linear", "frequency": None}
    expected = pytest.approx(fit(frequency_list=counts, **options).gains["gain"])
    assert fit(frequency_list=listed, **options).gains["gain"] == expected
    assert fit(WORDS.with_columns(count=in_column), baseline="linear").gains["gain"] == expected


def test_without_frequencies_the_bundled_lexicon_has_them():
    found = fit(frequency=None)
    by_word = dict(found.joined().select("word", "log_frequency").rows())
    assert by_word["the"] > by_word["on"] > by_word["rather,"] > by_word["hoots"]
    assert math.exp(by_word["the"]) == pytest.approx(0.05, abs=0.02)
    assert "from the lexicon of english-treebank" in " ".join(found.notes)
    text = (
        "Le vieux hibou qui vivait dans la grange regardait chaque soir les souris courir sous une "
        "table, mais il ne bougeait jamais avant que la lune fût haute. Un matin, des enfants sont "
        "venus avec leur père pour réparer le toit, et ils ont trouvé son nid plein de plumes "
        "grises. Depuis ce jour, personne au village n'ose plus y monter."
    )
    french = pl.Series("token", (text.split() * 20)[: len(WORDS)])
    with pytest.raises(InputError, match="not ordinary text in English, German or Dutch"):
        fit(WORDS.with_columns(french), TIMES.drop("word"), frequency=None)


@pytest.mark.parametrize("name", ["ia", "IA_LABEL", "Wort", None])
@pytest.mark.parametrize("step", [-1, 1])
def test_positions_one_apart_are_noticed_whatever_the_words_are_called(name, step):
    times = TIMES.rename({"word": name}) if name else TIMES.drop("word")
    times = times.with_columns(pl.col("zone") + step)
    with pytest.raises(InputError) as caught:
        fit(times=times)
    assert f"--shift {-step}" in caught.value.hint
    assert fit(times=times, shift=-step).gains["gain"] == fit().gains["gain"]


def test_items_one_apart_are_noticed_without_the_words():
    with pytest.raises(InputError, match="item counts from"):
        fit(times=TIMES.drop("word").with_columns(pl.col("item") - 1))


def test_the_column_of_words_can_be_named():
    times = TIMES.rename({"word": "shown"}).with_columns(word=pl.lit("target"))
    assert "the words agree with shown" in fit(times=times, word="shown").notes[0]


@pytest.mark.parametrize("skipped", [".", "0", "0.0", " . "])
def test_a_skipped_word_has_no_time(skipped):
    def with_mark(mark):
        return TIMES.with_columns(TIMES["RT"].cast(pl.String).scatter(range(0, 2000, 7), mark))

    assert fit(times=with_mark(skipped)).gains["gain"] == fit(times=with_mark("NA")).gains["gain"]


def test_zero_is_a_value_among_counts_or_on_request():
    times = TIMES.with_columns(RT=(pl.col("RT") > 340).cast(pl.Int64))
    assert fit(times=times).gains["words"] == [ITEMS * (LENGTH - 2)]
    zeros = TIMES.with_columns(TIMES["RT"].scatter([20, 21], 0))
    assert (
        fit(times=zeros).gains["words"][0] + 1 == fit(times=zeros, values="any").gains["words"][0]
    )


def test_truth_values_and_labels_are_predictors_and_controls():
    high = pl.col("surprisal") > 6
    label = pl.when(high).then(pl.lit("unknown_class")).otherwise(pl.lit("ok"))
    words = WORDS.with_columns(flag=high, number=high.cast(pl.Int64), status=label)
    flag, number, status = fit(words, predictors=["flag", "number", "status"]).gains["gain"]
    assert flag == pytest.approx(number) == status
    gains = [fit(words, controls=[name]).gains["gain"][0] for name in ("flag", "number", "status")]
    assert gains == pytest.approx([gains[0]] * 3)


def test_each_model_of_a_run_is_a_predictor():
    words = WORDS.with_columns(surprisal_gpt2="noise", status_gpt2="status")
    assert fit(words).gains["predictor"] == ["surprisal", "surprisal_gpt2"]


def test_the_linear_baseline_gives_gpt3_its_eleven_thousandths_on_natural_stories(
    cli, shared, tmp_path
):
    stories = shared / "data" / "naturalstories"
    done = cli(
        *("fit", "reading-times", stories / "all_stories.tok", stories / "processed_wordinfo.tsv"),
        *("--subwords", f"gpt3={stories / 'all_stories_gpt3.csv'}"),
        *("--frequency-list", stories / "freqs-1.tsv", "--frequency-columns", 3, 4),
        *("--baseline", "linear", "--fold-by", "word"),
        *("--export", tmp_path / "joined.csv", "--plot", tmp_path / "gain.svg"),
    )
    assert float(done.rows[0]["gain"]) == pytest.approx(0.011, abs=0.001)
    assert "'peeked' for 'peaked'" in done.err
    assert pl.read_csv(tmp_path / "joined.csv", null_values="NA").height == 9317


@pytest.mark.parametrize("marks", [["."], ["?", "''"]])
def test_the_last_word_is_dropped_when_its_stop_has_a_row_of_its_own(marks):
    last = WORDS.filter(position=LENGTH)
    rows = [
        last.with_columns(pl.col("position", "token_id") + step, token=pl.lit(mark))
        for step, mark in enumerate(marks, start=1)
    ]
    gains = fit(pl.concat([WORDS, *rows]), drop_final=True).gains
    assert gains["words"] == [ITEMS * (LENGTH - 3)]
    assert gains["gain"] == pytest.approx(fit(drop_final=True).gains["gain"])


@pytest.mark.parametrize(("item", "factor"), [("item", "gap"), ("frame", "condition")])
def test_an_item_stays_in_one_fold_whichever_key_is_named_first(item, factor):
    labels = {item: (pl.col("old") + 1) // 2, factor: pl.col("old") % 2}
    words, times = (t.rename({"item": "old"}).with_columns(**labels) for t in (WORDS, TIMES))
    usual, turned = (
        fit(words, times, on={first: first, second: second, "position": "zone"})
        for first, second in ((item, factor), (factor, item))
    )
    assert turned.joined().filter("in_fit").select(item, "cv_fold").n_unique() == ITEMS // 2
    assert turned.gains.to_polars().equals(usual.gains.to_polars())


def test_words_that_each_have_their_own_context_stay_in_their_sentence():
    row = pl.int_range(pl.len()) + 1
    cloze = WORDS.with_columns(sentence_id=row, stimulus_id=row)
    found, usual = (fit(words, drop_final=True) for words in (cloze, WORDS))
    assert found.joined()["position_in_sentence"].to_list() == TIMES["zone"].cast(int).to_list()
    assert found.gains.to_polars().equals(usual.gains.to_polars())


def test_a_control_that_skipped_words_change_is_noted():
    times = TIMES.with_columns(speed=pl.col("subject").cast(float), place=pl.col("zone") % 3)
    is_skipped = (pl.col("subject") == 5) & (pl.col("zone") == 4)
    skipped = times.with_columns(RT=pl.when(is_skipped).then(0).otherwise("RT"))
    for table, expected in [(skipped, ["speed"]), (times.filter(~is_skipped), [])]:
        notes = fit(WORDS, table, controls=["speed", "place"]).notes
        assert [note.split(":")[0] for note in notes if "rows with no RT" in note] == expected


@pytest.mark.parametrize(
    ("contexts", "tokens", "expected"),
    [
        (["", "Owls", "Owls hoot -", "Owls hoot - loudly."], [1, 2, 4, 1], [1, 2, 3, 1]),
        (["The", "A cat", "Some old owls", "No"], [2, 3, 4, 2], [1, 1, 1, 1]),
    ],
    ids=["a dash without a row", "one target in each sentence"],
)
def test_own_contexts_say_which_words_share_a_sentence(contexts, tokens, expected):
    rows = [1, 2, 3, 4]
    columns = {"sentence_id": rows, "stimulus_id": rows, "token_id": tokens, "start": contexts}
    positions = [len(context.split()) + 1 for context in contexts]
    words = read_table({**columns, "position": positions})
    join = SimpleNamespace(keys=pl.DataFrame({"position": rows}), labels=[])
    assert find_places(words, join).in_sentence.tolist() == expected
