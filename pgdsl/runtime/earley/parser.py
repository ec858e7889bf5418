"""A parser that takes one token at a time."""

import copy
import math

from pgdsl.grammar.trees import Parse
from pgdsl.runtime.earley.engine import Engine, surprisals
from pgdsl.runtime.earley.next_words import Outcomes
from pgdsl.runtime.earley.terminals import Terminals
from pgdsl.support.errors import InputError


class Parser:
    """A prefix of a sentence, in the grammar's own tokens. All values are in bits."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._reader = engine.reader.fork()
        self._numbers: tuple[int, ...] = ()
        self.tokens: tuple[str, ...] = ()
        self.surprisals: tuple[float, ...] = ()

    def feed(self, token: str) -> float:
        """Add *token* and return its surprisal: Inf if it is impossible, and NaN after that."""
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
        if top < 1:
            raise InputError(f"top must be at least 1, not {top}")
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

    def _surprisal_of(self, terminal: Terminals) -> float:
        _, weights = self._reader.read_one([*self._numbers, *terminal.numbers])
        return surprisals([weights[-1:]], [terminal])[0][0]

    def _look_ahead(self, top: int) -> tuple[float, Outcomes]:
        if not math.isfinite(self.log_prefix_probability):
            return math.nan, ()
        return self._engine.look_ahead(self._reader, self._numbers, top)
