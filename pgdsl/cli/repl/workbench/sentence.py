"""A sentence that is read word by word, or operation by operation."""

from functools import cached_property
from math import isfinite
from typing import Any

from pgdsl.errors import InputError
from pgdsl.grammar.trees import Parse
from pgdsl.io.results import ResultTable
from pgdsl.model import Model
from pgdsl.parsing.exact.next_words import Outcomes
from pgdsl.parsing.parser import Parser
from pgdsl.parsing.scores import Beam
from pgdsl.parsing.trace.steps import Operation, Step, Trace
from pgdsl.parsing.trace.text import PartialMobile

#: What the parser does for each token, in this order.
OPERATIONS = tuple(Operation)
#: A smaller change is the rounding of two equal numbers.
_DECIMALS = 12


class Reading:
    """*sentence* under a *beam* or none, after the first *done* operations."""

    def __init__(self, model: Model, sentence: str, beam: Beam | None, done: int = 0) -> None:
        self.model = model
        self.sentence = sentence
        self.beam = beam
        self._done = done
        #: It is kept, so that a step forward parses only the new word.
        self._parser: Parser | None = None

    def under(self, model: Model, beam: Beam | None) -> "Reading":
        """Return the same place in the same sentence, with another grammar or beam."""
        return Reading(model, self.sentence, beam, self._done)

    @cached_property
    def table(self) -> ResultTable:
        """The surprisal of each word and of the end, as ``pgdsl run`` gives them."""
        return self.model.surprisal(self.sentence, eos=True, split=False, jobs=1, **self._search)

    @property
    def _search(self) -> dict[str, Any]:
        return {"beam": self.beam.width, "ranking": self.beam.ranking} if self.beam else {}

    def remarks(self) -> list[str]:
        """Return the notes of the `table`, without the lists and totals that suit a corpus."""
        *notes, summary = self.table.notes
        failures = [note.partition(": ")[2] for note in notes if note.startswith("sentence 1")]
        skipped = [line for line in summary.splitlines() if line.startswith("skipped")]
        return [*failures, *skipped]

    def compare(self, earlier: "Reading | None", top: int) -> ResultTable:
        """Return each word's surprisal as it was *earlier* and as it is."""
        after = self.table["surprisal"]
        before = earlier.table["surprisal"] if earlier else [None] * len(after)
        return differences("word", self.table["token"], before, after)

    @cached_property
    def trace(self) -> Trace:
        return self.model.trace(self.sentence, **self._search)

    @property
    def position(self) -> int:
        """The number of the token at work, from 0; -1 before the first."""
        return (self._done - 1) // len(OPERATIONS)

    @property
    def operation(self) -> Operation:
        """The last one done."""
        return OPERATIONS[(self._done - 1) % len(OPERATIONS)]

    @property
    def step(self) -> Step:
        """The work on the current token."""
        if not self._done:
            raise InputError("no word has been read yet", ":next reads one.")
        self._go_to(self._done)
        return self.trace[self.position]

    def move(self, count: int) -> bool:
        """Go *count* operations on or back, as far as there are any. False if there was none."""
        return self._go_to(self._done + count)

    def leap(self, count: int) -> bool:
        """Go on or back to the end of a token's operations, *count* times."""
        whole, begun = divmod(self._done, len(OPERATIONS))
        return self._go_to((whole + count + (count < 0 < begun)) * len(OPERATIONS))

    def _go_to(self, done: int) -> bool:
        tokens, wanted = 0, min(-(-done // len(OPERATIONS)), len(self.trace.tokens) + 1)
        while tokens < wanted and not (tokens and self.trace[tokens - 1].failure):
            tokens += 1
        before, self._done = self._done, max(0, min(done, tokens * len(OPERATIONS)))
        return self._done != before

    @property
    def prefix(self) -> list[str]:
        """The tokens that have been scanned."""
        return list(self.trace.tokens[: (self._done + 1) // len(OPERATIONS)])

    @property
    def can_go_on(self) -> bool:
        """Whether a word could follow those that have been read."""
        return not self._done or not (self.step.failure or self.position == len(self.trace.tokens))

    def next_words(self, top: int) -> Outcomes:
        """Return what is likeliest to follow the `prefix`. The beam plays no part."""
        prefix, parser = tuple(self.prefix), self._parser
        if parser is None or parser.tokens != prefix[: len(parser.tokens)]:
            parser = self._parser = self.model.parser()
        for token in prefix[len(parser.tokens) :]:
            parser.feed_token(token)
        return parser.next_words(top)

    def analyses(self, top: int) -> list[Parse]:
        """Return the best trees of the `prefix`, or at either end those of the whole sentence."""
        if self.prefix and self.position < len(self.trace.tokens):
            return self.model.partial_parses(self.prefix, top)
        tokens = self.trace.tokens
        return self.model.parses(tokens, top) or self.model.partial_parses(tokens, top)

    def mobiles(self, top: int) -> list[PartialMobile]:
        """Return the best mobiles of the `prefix`, or at either end those of the whole sentence."""
        tokens = self.trace.tokens
        if self.prefix and self.position < len(tokens):
            return self.trace[len(self.prefix) - 1].partial_mobiles(top)
        if self.model.parses(tokens):
            found = self.model.best_mobiles(tokens, top)
            return [PartialMobile(each.text, each.probability) for each in found]
        return self.trace.mobiles(tokens, top) if self.trace.mobiles else []


def differences(name: str, keys: list[str], before: list[Any], after: list[Any]) -> ResultTable:
    """Return a table of values *before* and *after*, with the change where both are numbers."""
    changes = (
        None if None in pair else pair[1] - pair[0] for pair in zip(before, after, strict=True)
    )
    rounded = [None if c is None or not isfinite(c) else round(c, _DECIMALS) for c in changes]
    return ResultTable({name: keys, "before": before, "after": after, "change": rounded})
