"""Features, and the tests that frames and automata make on them."""

import attrs

from pgdsl.grammar.diagnostics import Source, Span

#: A value that is spelt with this sign, such as ``+WH``, makes its bearer an operator.
MARK_SIGN = "+"


class Name(str):
    """A name that knows where it was written. It equals the plain string."""

    span: Span


def located(text: str, span: Span) -> Name:
    """Return *text* as a name that was written at *span*."""
    name = Name(text)
    name.span = span
    return name


def place_of(name: str) -> Span | None:
    """Return where *name* was written, if it was read from a source."""
    return name.span if isinstance(name, Name) else None


def source_of(name: str) -> Source | None:
    """Return the file in which *name* was written, if it was read from one."""
    return name.span.source if isinstance(name, Name) else None


@attrs.frozen
class Feature:
    """An attribute and its values. A mobile that leaves it open gets the *default*.

    With *thresholds* it is a phrase's weight: each value but the first holds from so many words on.
    """

    name: str
    values: tuple[str, ...]
    default: str | None = None
    thresholds: tuple[int, ...] = ()


@attrs.frozen
class Restriction:
    """One of *values*, or if *negated* none of them. They imply the *feature* if it is None."""

    values: tuple[str, ...]
    feature: str | None = None
    negated: bool = False


#: What stands between square brackets: all of it must hold.
Features = tuple[Restriction, ...]


@attrs.frozen
class Pattern:
    """A test on a constituent's function and shape, such as ``IOBJ/NP[pronoun]``."""

    function: str | None
    category: str | None = None
    features: Features = ()


@attrs.frozen
class Presence:
    """``has PATTERN`` or ``no PATTERN``: a test on a frame's own branches."""

    pattern: Pattern
    wanted: bool


#: What follows ``when``: all of it must hold.
Conditions = tuple[Restriction | Presence, ...]
