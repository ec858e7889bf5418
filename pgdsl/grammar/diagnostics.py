"""Places in source text, and what is wrong there, as data."""

from collections.abc import Iterable
from enum import StrEnum

import attrs

from pgdsl.support.errors import InputError


@attrs.frozen
class Source:
    """The text of one file, and the name that messages call it by."""

    name: str
    text: str = attrs.field(repr=False)


@attrs.frozen
class Span:
    """The characters from *start* up to *end* of a source."""

    source: Source
    start: int
    end: int


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@attrs.frozen
class Label:
    """A remark on a span."""

    span: Span
    text: str = ""


@attrs.frozen
class Diagnostic:
    """One finding. The first label marks the fault; any others give context."""

    title: str
    labels: tuple[Label, ...] = ()
    hint: str | None = None
    severity: Severity = Severity.ERROR


class GrammarError(InputError):
    """A grammar or a mobile has errors; *diagnostics* holds all of them, and any warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(diagnostic.title for diagnostic in self.diagnostics))
