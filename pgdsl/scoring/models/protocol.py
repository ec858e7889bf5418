"""All that runs, stimuli, suites and studies know of a model."""

from collections.abc import Collection, Container, Sequence
from typing import Protocol

from pgdsl.parsing.scores import Beam, Failure, SentenceScores
from pgdsl.scoring.measures.measure import Needs
from pgdsl.scoring.runs.options import RunOptions
from pgdsl.text.tokeniser import Word


class WordReader(Protocol):
    """Cuts displayed words into a model's own tokens."""

    @property
    def vocabulary(self) -> Container[str]:
        """The words that it knows, which tell its language if it declares none."""

    @property
    def language(self) -> str | None:
        """The code of its language, if it declares one."""

    @property
    def splits_words(self) -> bool:
        """Whether a displayed word can be more than one token."""

    def is_mark(self, text: str) -> bool:
        """Return whether a token or a displayed word is punctuation."""

    def read_sentence(self, words: Sequence[str]) -> list[Word]:
        """Return one reading for each of *words*, of which there is at least one."""


class LanguageModel(Protocol):
    """Gives each token its probability after those before it.

    Several threads may use one model at once, and it must pickle to run on a cluster.
    """

    name: str
    #: Differs whenever the model's files do.
    version: str
    #: Which of the options beam, tags, context and window it takes.
    takes: Collection[str]
    #: The measures that it can give are those that need one of these.
    provides: Collection[Needs]
    #: Whether a word outside its vocabulary has a probability.
    scores_unknown_words: bool
    #: Whether that is the probability of a class, which gives the status ``unknown_class``.
    has_word_classes: bool

    def most_tokens(self, options: RunOptions) -> int:
        """Return the length of the longest sentence that it takes under *options*."""

    def describe(self, options: RunOptions) -> str:
        """Return its name and version, and how it reads under *options*, for a run's summary."""

    def tokeniser(self, options: RunOptions) -> WordReader:
        """Return what cuts words into the tokens that `score` takes."""

    def score(
        self, sentences: Sequence[Sequence[str]], options: RunOptions, beam: Beam | None = None
    ) -> list[SentenceScores]:
        """Return the surprisals of each sentence of tokens, and the measures in *options*."""

    def hint(self, tokens: Sequence[str], failure: Failure, options: RunOptions) -> str | None:
        """Return what a user could do about a sentence of probability zero."""
