"""Draws sentences from a grammar's rules."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from random import Random

from pgdsl.errors import InputError
from pgdsl.pcfg.expansions import Expansions
from pgdsl.pcfg.rule_table import RuleTable

#: A draw is given up after this many steps for each word that it may have.
_STEPS_PER_WORD = 1000
#: Sampling is given up after this many draws in a row that were too long.
_MOST_REJECTIONS = 10_000


class Sampler:
    """Samples a *table* that is conditioned on ending. *rejected* counts draws too long."""

    def __init__(self, table: RuleTable) -> None:
        self._table = table
        self._expansions = Expansions(table)
        self._options = cache(self._list_options)
        self.rejected = 0

    def draw(self, count: int, most_words: int, seed: int | None) -> Iterator[list[str]]:
        """Yield *count* sentences, each drawn exactly from those of at most *most_words* tokens."""
        random = Random(seed)
        for _ in range(count):
            for _ in range(_MOST_REJECTIONS):
                if (tokens := self._try(random, most_words)) is not None:
                    yield tokens
                    break
                self.rejected += 1
            else:
                title = f"{_MOST_REJECTIONS:,} sentences in a row had over {most_words:,} words"
                raise InputError(title, "allow more words.")

    def _try(self, random: Random, most_words: int) -> list[str] | None:
        tokens: list[str] = []
        pending = [self._table.start]
        for _ in range(_STEPS_PER_WORD * (most_words + 1)):
            cumulative, outcomes = self._options(pending.pop())
            [outcome] = random.choices(outcomes, cum_weights=cumulative)
            if isinstance(outcome, str):
                tokens.append(outcome)
                if len(tokens) > most_words:
                    return None
            else:
                pending += outcome[::-1]
            if not pending:
                return tokens
        return None

    def _list_options(self, category: int) -> tuple[list[float], list[str | tuple[int, ...]]]:
        """Return a category's running totals, and its bodies and then its words."""
        weighted: list[tuple[str | tuple[int, ...], float]]
        weighted = [*self._expansions.bodies(category), *self._expansions.words(category)]
        return [*accumulate(float(w) for _, w in weighted)], [each for each, _ in weighted]
