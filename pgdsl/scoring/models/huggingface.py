"""A causal language model from Hugging Face, or from a folder, as a `LanguageModel`."""

import sys
from collections.abc import Collection, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, cast

from pgdsl.errors import InputError
from pgdsl.parsing.scores import Beam, Failure, SentenceScores
from pgdsl.scoring.measures.measure import Needs
from pgdsl.scoring.runs.options import Context, RunOptions

if TYPE_CHECKING:
    from pgdsl.scoring.models.neural.subwords import Subword, SubwordReader

#: The context when none is asked for, if the model has that much. Cost grows with its square.
USUAL_WINDOW = 1024


def load(name: str) -> "HuggingFaceModel":
    """Return the model in the folder *name*, or the hub's ``OWNER/NAME``, perhaps ``@COMMIT``."""
    if not (find_spec("torch") and find_spec("transformers")):
        hint = "install pgdsl with its extra: pip install 'pgdsl[neural]'."
        raise InputError("a neural model needs transformers and torch", hint)
    return HuggingFaceModel(name)


class HuggingFaceModel:
    """Its tokens are subwords, and its measures read a `NeuralSentence`."""

    provides: Collection[Needs] = frozenset({Needs.SURPRISAL, Needs.PREDICTIONS})
    takes: Collection[str] = ("context", "window")
    scores_unknown_words = True
    has_word_classes = False

    def __init__(self, name: str) -> None:
        from pgdsl.scoring.models.neural.files import find_model, read_model
        from pgdsl.scoring.models.neural.network import Network
        from pgdsl.scoring.models.neural.subwords import Subwords

        folder, self.version, self._pinned_name = find_model(name)
        self.name = f"hf:{name}"
        module, tokenizer = read_model(folder, self.name)
        self.subwords = Subwords(tokenizer, module.config, self.name)
        self.network = Network(module, self.subwords, self.name)

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return load, (self._pinned_name,)

    def most_tokens(self, options: RunOptions) -> int:
        return sys.maxsize

    def tokeniser(self, options: RunOptions) -> "SubwordReader":
        from pgdsl.scoring.models.neural.subwords import SubwordReader

        self.window(options)  # One that is too wide is refused before any work.
        return SubwordReader(self.subwords, splits_words=not options.tokenized)

    def window(self, options: RunOptions) -> int:
        """Return how many tokens the network sees at once."""
        most = self.network.most_positions
        if options.window and options.window > most:
            raise InputError(f"the window of {self.name} is at most {most:,} tokens")
        return options.window or min(most, USUAL_WINDOW)

    def describe(self, options: RunOptions) -> str:
        windows = f" in windows of {self.window(options):,} tokens"
        context = options.context + windows * (options.context is Context.TEXT)
        return f"{self.name}, version {self.version}, given the {context}"

    def score(
        self, sentences: Sequence[Sequence[str]], options: RunOptions, beam: Beam | None = None
    ) -> list[SentenceScores]:
        from pgdsl.scoring.models.neural.sentence import NeuralSentence

        texts = cast("Sequence[Sequence[Subword]]", sentences)
        predicts = any(measure.needs is Needs.PREDICTIONS for measure in options.measures)
        outputs = self.network.read(
            [[token.number for token in tokens] for tokens in texts],
            window=self.window(options),
            top=options.top if predicts else None,
            threads=options.jobs,
        )
        scores = []
        for tokens, output in zip(texts, outputs, strict=True):
            sentence = NeuralSentence(self.subwords, tokens, output, options.top)
            unknown = tuple(at for at, token in enumerate(tokens) if token.is_unknown)
            values = {measure.name: measure.compute(sentence) for measure in options.measures}
            scores.append(SentenceScores(sentence.surprisal, unknown, None, values))
        return scores

    def hint(self, tokens: Sequence[str], failure: Failure, options: RunOptions) -> None:
        """No sentence is impossible."""
