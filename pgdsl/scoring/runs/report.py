"""What a run tells its user beside the rows: unknown words, dead sentences and a summary."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import attrs

from pgdsl import __version__
from pgdsl.parsing.scores import Cause, Failure
from pgdsl.prose import counted
from pgdsl.scoring.models.protocol import LanguageModel, WordReader
from pgdsl.scoring.runs.chunks import Chunk
from pgdsl.scoring.runs.options import RunOptions
from pgdsl.text.tokeniser import Word

_FAILURES_EXPLAINED = 3
_EXAMPLES_SHOWN = 5
_EXAMPLES_COUNTED = 10_000
_WORDS_OF_CONTEXT = 6

COVERAGE_COLUMNS = ("sentence_id", "token_id", "token", "unknown", "item")


class FailedSentence(NamedTuple):
    """A sentence of probability zero under a beam of *width*, or under exact parsing."""

    label: str
    shown: Sequence[str]
    words: Sequence[Word]
    failure: Failure
    width: int | None


@attrs.define
class Tally:
    """What one chunk adds to the summary."""

    sentences: int
    words: int
    unknown: Counter[str]
    skipped: Counter[str]
    failures: list[FailedSentence] = attrs.Factory(list)


def _quote(text: str) -> str:
    shown = "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in text[:200])
    return f'"{shown}"' if '"' not in shown else f"'{shown}'"


def unknown_words(chunk: Chunk, tokeniser: WordReader) -> Iterator[tuple[int, int, str, str, str]]:
    """Yield a row of `COVERAGE_COLUMNS` for each token outside the lexicon, without parsing."""
    for index, (shown, origin) in enumerate(zip(chunk.sentences, chunk.origins, strict=True)):
        item = chunk.alignments[origin].stimulus.item if chunk.alignments else f"line {origin}"
        for position, word in enumerate(tokeniser.read_sentence(shown)):
            for token in word.unknown:
                yield chunk.first_id + index, position + 1, shown[position], token, item


class Report:
    """Keeps the totals of the model whose columns end in *suffix*. Failures go to *notify*."""

    def __init__(
        self,
        model: LanguageModel,
        options: RunOptions,
        notify: Callable[[str], None],
        suffix: str = "",
    ) -> None:
        self.model = model
        self.options = options
        self.notify = notify
        self.suffix = suffix
        self._whose = f"{model.name}: " if suffix else ""
        self.sentences = self.words = self.unknown_count = 0
        self.unknown: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.causes: Counter[tuple[int | None, Cause]] = Counter()

    def add(self, tally: Tally) -> None:
        """Count a finished chunk, and explain the first few sentences that died."""
        self.sentences += tally.sentences
        self.words += tally.words
        self.unknown_count += tally.unknown.total()
        self.skipped.update(tally.skipped)
        self.unknown.update(tally.unknown)
        for examples in (self.unknown, self.skipped):
            if len(examples) > _EXAMPLES_COUNTED:
                commonest = examples.most_common(_EXAMPLES_SHOWN)
                examples.clear()
                examples.update(dict(commonest))
        for failed in tally.failures:
            self.causes[failed.width, failed.failure.cause] += 1
            if self.causes.total() <= _FAILURES_EXPLAINED:
                self.notify(self._whose + self.explain(failed))

    def citation(self) -> str:
        """Return all that a study needs to name the model."""
        described = self.model.describe(self.options)
        return f"surprisal{self.suffix}: {described}; pgdsl {__version__}"

    def size(self) -> str:
        sentences, words = counted(self.sentences, "sentence"), counted(self.words, "word")
        return f"{sentences}, {words}; surprisal in {self.options.unit}"

    def findings(self) -> list[str]:
        """Return a line each for what was skipped, unknown and impossible."""
        lines = []
        if self.skipped:
            lines.append(f"skipped marks that the grammar lacks: {_examples(self.skipped)}")
        if self.unknown_count:
            unknown = counted(self.unknown_count, "unknown word")
            lines.append(f"{unknown}: {_examples(self.unknown)}; --coverage lists them by item")
        for width in self.options.beam:
            causes = {cause: self.causes[width, cause] for cause in Cause}
            if total := sum(causes.values()):
                detail = ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)
                lines.append(f"{counted(total, 'sentence')} failed{_at_beam(width)}: {detail}")
        if self.causes.total() > _FAILURES_EXPLAINED:
            lines[-1] += f"; the column status{self.suffix} shows which and where"
        return [self._whose + line for line in lines]

    def explain(self, failed: FailedSentence, *, in_full: bool = True) -> str:
        """Return where a sentence died; *in_full*, also what was expected there, and any hint."""
        failure = failed.failure
        tokens = [token for word in failed.words for token in word.tokens]
        texts = [text for word in failed.words for text, token in word.pieces if token is not None]
        label = failed.label + _at_beam(failed.width)
        if failure.cause is Cause.TOO_LONG:
            most = self.model.most_tokens(self.options)
            limit = f"{most:,}" if len(tokens) > most else "what fits in the chart"
            return f"{label}: not parsed, since it has {len(tokens):,} tokens; the limit is {limit}"
        starts = list(accumulate((len(word.tokens) for word in failed.words), initial=0))
        index = sum(start <= failure.position for start in starts[1:])
        context = failed.shown[max(0, index - _WORDS_OF_CONTEXT) : index]
        begun = "".join(texts[starts[index] : failure.position])
        before = " ".join(["..."] * (index > _WORDS_OF_CONTEXT) + [*context, begun]).rstrip()
        where = f"after {_quote(before)}" if before else "at the start"
        if failure.position < len(tokens):
            subject = f"word {index + 1}, {_quote(texts[failure.position])},"
        else:
            subject = "the end of the sentence"
        problem = {
            Cause.IMPOSSIBLE: f"{subject} is impossible {where}",
            Cause.UNKNOWN_WORD: f"{subject} is not in the grammar",
            Cause.UNFINISHED: f"unfinished {where}",
            Cause.LOST_TO_BEAM: f"{subject} fits no analysis left in the beam {where}",
        }[failure.cause]
        lines = [f"{label}: {problem}"]
        if not in_full:
            return lines[0]
        if failure.expected:
            options = ", ".join(f"{_quote(token)} ({p:.2g})" for token, p in failure.expected)
            lines.append(f"  could have come there: {options}")
        if hint := self.model.hint(tokens, failure, self.options):
            lines.append(f"  hint: {hint}")
        return "\n".join(lines)


def _at_beam(width: int | None) -> str:
    return f" at beam {width}" if width else ""


def _examples(counts: Counter[str]) -> str:
    commonest = counts.most_common(_EXAMPLES_SHOWN)
    listing = ", ".join(_quote(text) + f" ({count:,})" * (count > 1) for text, count in commonest)
    return listing + " and others" * (len(counts) > len(commonest))
