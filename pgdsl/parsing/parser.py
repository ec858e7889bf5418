"""A parser that takes one word at a time."""

import copy
import math
from numbers import Integral

from pgdsl.errors import InputError
from pgdsl.grammar.trees import Parse
from pgdsl.parsing.engine import Engine, surprisals
from pgdsl.parsing.exact.next_words import Outcomes
from pgdsl.parsing.scores import END_OF_SENTENCE
from pgdsl.parsing.terminals import Terminals
from pgdsl.text.tokens import is_mark


class Parser:
    """A prefix of a sentence, as the grammar's *tokens* with their *surprisals* in bits."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._tokeniser = engine, engine.plain_tokeniser
        self._reader = engine.reader.fork()
        self._numbers: tuple[int, ...] = ()
        self.tokens: tuple[str, ...] = ()
        self.surprisals: tuple[float, ...] = ()

    def feed(self, word: str) -> float:
        """Add *word* and return its surprisal: Inf if it is impossible, and NaN after that.

        It is cut into tokens as in a run, so a mark that the grammar lacks is skipped, with NaN.
        """
        bits = [self.feed_token(token) for token in self._tokens_of(word)]
        return math.inf if math.inf in bits else math.fsum(bits or [math.nan])

    def feed_token(self, token: str) -> float:
        """Add *token* exactly as it is written, and return its surprisal as `feed` does."""
        numbers, spelling_costs = self._engine.lexicon.look_up([token])
        surprisal = self._surprisal_of(Terminals(numbers[:1], spelling_costs))
        self._numbers += (numbers[0],)
        self.tokens += (token,)
        self.surprisals += (surprisal,)
        return surprisal

    def end_surprisal(self) -> float:
        """Return the surprisal of the sentence ending here. More tokens can still be fed."""
        return self._surprisal_of(self._engine.lexicon.look_up([]))

    @property
    def log_prefix_probability(self) -> float:
        return -math.inf if math.inf in self.surprisals else 0.0 - math.fsum(self.surprisals)

    def next_words(self, top: int = 5) -> Outcomes:
        """Return the *top* likeliest next tokens, word classes and ``</s>``, with probabilities."""
        if not isinstance(top, Integral) or top < 1:
            raise InputError(f"top must be a whole number of at least 1, not {top}")
        return self._look_ahead(top)[1]

    def next_word_entropy(self) -> float:
        """Return the entropy of what comes next."""
        return self._look_ahead(0)[0]

    def partial_parses(self, top: int = 1, *, annotated: bool = False) -> list[Parse]:
        """Return the *top* best analyses of the tokens so far, with what each still awaits."""
        return self._engine.analyses.partial_parses(self.tokens, top, annotated=annotated)

    def parses(self, top: int = 1, *, annotated: bool = False) -> list[Parse]:
        """Return the *top* best trees of a sentence that ends here."""
        return self._engine.analyses.parses(self.tokens, top, annotated=annotated)

    def count_parses(self) -> int | float:
        """Return the number of trees of a sentence that ends here; Inf through a cycle."""
        return self._engine.analyses.count(self.tokens)

    def fork(self) -> "Parser":
        """Return an independent parser at the same point, without parsing the prefix again."""
        twin = copy.copy(self)
        twin._reader = self._reader.fork()
        return twin

    def _tokens_of(self, word: str) -> tuple[str, ...]:
        first = all(map(is_mark, self.tokens))
        if word in self._engine.compiled.vocabulary and not (first and word.isalpha()):
            return (word,)
        if word == END_OF_SENTENCE:
            raise InputError(f"{word} is no word", hint="end_surprisal() gives its surprisal.")
        if word.split() != [word]:
            raise InputError(f"feed takes one word without spaces, not {word!r}")
        reading = self._tokeniser.read_word(word, first=first, final=False)
        if reading.unknown:  # Its stop is then more likely a sentence's than an abbreviation's.
            reading = self._tokeniser.read_word(word, first=first, final=True)
        return reading.tokens

    def _surprisal_of(self, terminal: Terminals) -> float:
        _, weights = self._reader.read_one([*self._numbers, *terminal.numbers])
        return surprisals([weights[-1:]], [terminal])[0][0]

    def _look_ahead(self, top: int) -> tuple[float, Outcomes]:
        if not math.isfinite(self.log_prefix_probability):
            return math.nan, ()
        return self._engine.look_ahead(self._reader, self._numbers, top)
