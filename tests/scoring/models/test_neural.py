"""Neural models, against a direct computation that reads one prefix at a time."""

import json
import math
import pickle
from itertools import product

import pytest

import pgdsl
from pgdsl import InputError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

DISTILGPT2 = "distilbert/distilgpt2"
SENTENCES = [
    "The naïve café owner said “hello”, didn't she?",
    "The naïve owl (Bubo bubo) cost $3,500.50 — or 3 € …",
    "Één grüßt <|endoftext|> 🦉!",
    "Hi",
]


def close_to(expected):
    return pytest.approx(expected, abs=2e-4)


class Direct:
    """Pimentel and Meister's (2024) formula, from the tokens' spellings."""

    def __init__(self, name, mark):
        self.module = transformers.AutoModelForCausalLM.from_pretrained(name).eval()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        spellings = self.tokenizer.convert_ids_to_tokens(range(len(self.tokenizer)))
        self.marked = torch.tensor([spelling.startswith(mark) for spelling in spellings])
        self.end = self.tokenizer.eos_token_id

    def tokens(self, words):
        text = " ".join(words)
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    def surprisals(self, sentence, window=math.inf):
        """Return the bits of each word and of the end."""
        words = sentence.split()
        tokens = self.tokens(words)
        cuts = [len(self.tokens(words[:count])) for count in range(len(words) + 1)]
        starts = [0] * (len(tokens) + 1)
        for length in range(1, len(starts)):
            fits = length - starts[length - 1] < window
            starts[length] = starts[length - 1] + (0 if fits else window // 2)
        outputs = {}
        for start in set(starts):
            seen = [self.tokenizer.bos_token_id, *tokens[start:]][: min(window, 10**6)]
            with torch.no_grad():
                outputs[start] = self.module(torch.tensor([seen])).logits[0].double().softmax(-1)
        after = [outputs[start][length - start] for length, start in enumerate(starts)]
        ended = [float(after[cut][self.marked].sum() + after[cut][self.end]) for cut in cuts]
        if not self.marked[tokens[0]]:
            ended[0] = float(after[0][~self.marked].sum())
        probabilities = [
            math.prod(float(after[at][tokens[at]]) for at in range(cuts[n], cuts[n + 1]))
            * (ended[n + 1] / ended[n])
            for n in range(len(words))
        ]
        return [-math.log2(p) for p in (*probabilities, float(after[-1][self.end]) / ended[-1])]


@pytest.fixture(scope="module")
def gpt():
    model = pgdsl.load(f"hf:{DISTILGPT2}")
    try:
        assert len(model.version) == 40
    except InputError as error:
        if "cannot be fetched" not in error.message:
            raise
        pytest.skip("needs Hugging Face")
    return model


@pytest.fixture(scope="module")
def direct(gpt):
    return Direct(DISTILGPT2, "Ġ")


def save_tiny(folder, config=None, model_class=None):
    """Save a random model of words of a and b, which marks the first word too, as Llama does."""
    pieces = [("</s>", 0), ("a", -2), ("b", -2), ("▁a", -1), ("▁b", -1)]
    backend = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, unk_id=0))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    backend.decoder = tokenizers.decoders.Metaspace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token="</s>", eos_token="</s>"
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = (config or transformers.LlamaConfig)(
        vocab_size=5,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=32,
        initializer_range=0.15,
        bos_token_id=0,
        eos_token_id=0,
    )
    (model_class or transformers.AutoModelForCausalLM).from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("models") / "tiny")


def test_words_agree_with_a_direct_computation(gpt, direct):
    table = gpt.surprisal(SENTENCES, eos=True, split=False)
    assert table["token"] == [word for each in SENTENCES for word in (*each.split(), "</s>")]
    assert table["surprisal"] == close_to([b for s in SENTENCES for b in direct.surprisals(s)])
    assert set(table["status"]) == {"ok"}


def test_values_do_not_depend_on_the_batch(gpt):
    together = gpt.surprisal(SENTENCES, split=False)["surprisal"]
    alone = [b for each in SENTENCES for b in gpt.surprisal(each, split=False, jobs=1)["surprisal"]]
    assert together == close_to(alone)
    assert together[:2] == together[8:10]


def test_regions_add_up_and_a_comma_counts_in_its_own(gpt):
    regions = gpt.score_regions([["The café", ", alas,", "", "closed."]])
    words = gpt.surprisal("The café, alas, closed.", by="token")
    assert words["token"] == ["The", "café", ",", "alas", ",", "closed", "."]
    bits = words["surprisal"]
    assert regions["surprisal"] == close_to([sum(bits[:2]), sum(bits[2:5]), 0, sum(bits[5:])])
    assert gpt.surprisal("It closed.”", final_stop=False, by="token")["status"][1:3] == [
        "ok",
        "skipped",
    ]


@pytest.mark.parametrize("first", ["The “owl”", "Он видит ёж", "The 🦉", "The cafe\u0301"])
def test_all_bytes_of_a_regions_last_letter_stay_in_it(gpt, first):
    regions = gpt.score_regions([[first, ", alas"]])
    tokens = gpt.surprisal(f"{first}, alas", by="token")
    bits, comma = tokens["surprisal"], tokens["token"].index(",")
    assert regions["surprisal"] == close_to([sum(bits[:comma]), sum(bits[comma:])])


def test_a_whole_text_is_context(gpt, direct):
    text = "Mary has an owl. The owl hoots."
    table = gpt.surprisal(text, context="text", eos=True, measures="log_prefix_probability")
    expected = direct.surprisals(text)
    assert table["sentence_id"] == [1] * 5 + [2] * 4
    assert table["surprisal"] == close_to([*expected[:4], 0, *expected[4:]])
    assert table["log_prefix_probability"][-1] == close_to(-sum(expected))


def test_a_suite_takes_a_neural_model(gpt, tmp_path):
    def condition(name, verb):
        texts = enumerate(["The keys", verb, "on the table."], start=1)
        regions = [{"region_number": number, "content": text} for number, text in texts]
        return {"condition_name": name, "regions": regions}

    suite = {
        "meta": {"name": "agreement", "metric": "sum"},
        "predictions": [
            {"type": "formula", "formula": formula}
            for formula in ("(2;%good%) < (2;%bad%)", "(1;%good%) < (1;%bad%)")
        ],
        "items": [
            {"item_number": 1, "conditions": [condition("good", "are"), condition("bad", "is")]}
        ],
    }
    (tmp_path / "suite.json").write_text(json.dumps(suite))
    assert gpt.test(tmp_path / "suite.json").by_test["passed"] == [1, 0]


@pytest.mark.parametrize("window", [2, 7, 32])
def test_sentencepiece_words_agree_in_any_window(tiny, window):
    text = "ab b baa a bb aba b a abba bab " * 3
    table = pgdsl.load(tiny).surprisal([text, text[:25], text + "a"], eos=True, window=window)
    direct = Direct(tiny, "▁")
    expected = [b for s in (text, text[:25], text + "a") for b in direct.surprisals(s, window)]
    assert table["surprisal"] == close_to(expected)


@pytest.mark.parametrize("before", ["", "ab b"])
def test_all_words_and_the_end_have_a_probability_of_one(tiny, before):
    words = ["".join(letters) for n in range(1, 11) for letters in product("ab", repeat=n)]
    model, place = pgdsl.load(tiny), len(before.split()) + 1
    table = model.surprisal([f"{before} {word}" for word in words])
    total = sum(2 ** -row["surprisal"] for row in table if row["token_id"] == place)
    ending = 2 ** -model.surprisal(before, eos=True)["surprisal"][-1] if before else None
    if ending is None:
        direct = Direct(tiny, "▁")
        first = direct.module(torch.tensor([[0]])).logits[0, 0].detach().softmax(0)
        ending = float(first[0] / (first[0] + first[direct.marked].sum()))
    assert 0.99 < total + ending <= 1 + 1e-6


def test_a_grammar_and_a_neural_model_share_a_table(tiny, cli, tmp_path):
    (tmp_path / "g.pg").write_text("%start S\nS -> 'a' 'b' | 'a' 'a'")
    (tmp_path / "s.csv").write_text("item,sentence\n1,a b\n2,b b\n")
    arguments = ["run", tmp_path / "g.pg", tmp_path / "s.csv", "--also", tiny]
    outcome = cli(*arguments, "--also", f"again={tiny}", "-m", "next_word_entropy,entropy")
    assert [row["surprisal"] for row in outcome.rows] == ["0.0", "1.0", "Inf", "NA"]
    alone = pgdsl.load(tiny).surprisal(["a b", "b b"], measures="next_word_entropy")
    for name in ("surprisal", "next_word_entropy"):
        assert [float(row[f"{name}_again"]) for row in outcome.rows] == close_to(alone[name])
    assert "entropy_tiny" not in outcome.rows[0] and outcome.rows[3]["status_tiny"] == "ok"
    assert f"surprisal_tiny: hf:{tiny}, version {pgdsl.load(tiny).version}" in outcome.err
    swept = cli(*arguments, "--beam", "1,exact", "--by", "sentence").rows
    assert swept[0]["surprisal_tiny"] == swept[1]["surprisal_tiny"] != swept[2]["surprisal_tiny"]


def test_each_stimulus_is_a_text_of_its_own(tiny):
    model = pgdsl.load(tiny)
    table = model.score_stimuli({"sentence": ["a b", "b a"]}, context="text")
    assert table["surprisal"] == close_to(model.surprisal(["a b", "b a"])["surprisal"])


def test_a_model_pickles_by_its_name(tiny):
    model = pgdsl.load(tiny).language_model
    assert len(pickle.dumps(model)) < 1000
    assert pickle.loads(pickle.dumps(model)).version == model.version


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beam": 4}, "--beam does not go with"),
        ({"tags": True}, "--tags does not go with"),
        ({"measures": "best_tree"}, "has no best_tree"),
        ({"window": 33}, "at most 32 tokens"),
    ],
)
def test_what_a_neural_model_lacks_is_refused(tiny, options, message):
    with pytest.raises(InputError, match=message):
        pgdsl.load(tiny).surprisal("a b", **options)


def test_only_a_grammar_parses(tiny):
    with pytest.raises(InputError, match="is not a grammar"):
        pgdsl.load(tiny).parses("a b")


def test_a_model_that_sees_later_words_is_refused(tmp_path):
    folder = save_tiny(tmp_path, transformers.BertConfig, transformers.AutoModelForMaskedLM)
    with pytest.raises(InputError, match="not a causal language model"):
        pgdsl.load(folder).surprisal("a b")


def test_a_model_without_its_last_layer_is_refused(tmp_path):
    with pytest.raises(InputError, match="lacks weights"):
        pgdsl.load(save_tiny(tmp_path, model_class=transformers.AutoModel)).surprisal("a b")


def test_a_models_own_code_is_never_run(tmp_path):
    folder = save_tiny(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    settings = json.loads((tmp_path / "config.json").read_text())
    settings["auto_map"] = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps(settings))
    assert len(pgdsl.load(folder).surprisal("a b")) == 2
    (tmp_path / "config.json").write_text(json.dumps(settings | {"model_type": "own"}))
    with pytest.raises(InputError, match="needs code of its own"):
        pgdsl.load(folder).surprisal("a b")
    assert not (tmp_path / "ran").exists()


def test_pickled_weights_are_never_read(tmp_path):
    folder = save_tiny(tmp_path)
    index = tmp_path / "model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": {"lm_head.weight": "pytorch_model.bin"}}))
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    for _ in range(2):
        with pytest.raises(InputError, match="no weights in safetensors"):
            pgdsl.load(folder).surprisal("a b")
        index.unlink(missing_ok=True)
