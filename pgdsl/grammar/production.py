"""The Performance Grammar half of a grammar, with its modules merged."""

from enum import StrEnum

import attrs

from pgdsl.grammar.diagnostics import Source
from pgdsl.grammar.features import Feature, Features
from pgdsl.grammar.frames import Branch, Extension, Frame, Role
from pgdsl.grammar.lexicon import Entry, Fusion, Paradigm, Spelling
from pgdsl.grammar.mobiles import NamedMobile
from pgdsl.grammar.orders import OrderModel, PrecedenceModel
from pgdsl.grammar.topologies import Linearizer, LinearizerExtension, Topology


class Weighed(StrEnum):
    """What a weight is for, and so what it competes with."""

    #: Against the other frames of its category.
    FRAME = "frame"
    #: Against the other words of a frame.
    WORD = "word"
    #: The probability of an optional branch, or of one more; with a detail, a foot's share.
    BRANCH = "branch"
    #: Against the other values, where order depends on a feature that a frame leaves open.
    VALUE = "value"
    #: Against the other ``send`` lines that apply; with a detail, an area's share.
    SEND = "send"


@attrs.frozen
class WeightKey:
    """``KIND NAME/DETAIL in SCOPE as FUNCTION``. The scope is a frame, or for a send a category.

    A weight with a *function* is no share, but a factor for each phrase that has that function.
    """

    kind: Weighed
    name: str
    detail: str | None = None
    scope: str | None = None
    function: str | None = None


@attrs.frozen
class Weight:
    key: WeightKey
    value: float


@attrs.frozen
class Limits:
    """The most of each that one cluster has, where a grammar is made context-free.

    None is what a ``limit`` line does not mention.
    """

    verbs: int | None = None
    modifiers: int | None = None
    phrases: int | None = None
    split_phrases: int | None = None

    def over(self, older: "Limits") -> "Limits":
        """Return these limits, with those of *older* where they say nothing."""
        stated = {name: most for name, most in attrs.asdict(self).items() if most is not None}
        return attrs.evolve(older, **stated)


@attrs.frozen
class Production:
    """Features, frames, words and automata. *root* is what a whole sentence must be."""

    features: tuple[Feature, ...] = ()
    frames: tuple[Frame, ...] = ()
    extensions: tuple[Extension, ...] = ()
    spellings: tuple[Spelling, ...] = ()
    paradigms: tuple[Paradigm, ...] = ()
    entries: tuple[Entry, ...] = ()
    topologies: tuple[Topology, ...] = ()
    linearizers: tuple[Linearizer, ...] = ()
    orders: OrderModel = attrs.field(factory=PrecedenceModel)
    weights: tuple[Weight, ...] = ()
    mobiles: tuple[NamedMobile, ...] = ()
    root: Features = ()
    limits: Limits = attrs.field(factory=Limits)
    linearizer_extensions: tuple[LinearizerExtension, ...] = ()
    fusions: tuple[Fusion, ...] = ()
    #: The files that say ``%defaults``, and the used ones that say ``%override``, as a fit does.
    default_sources: frozenset[Source] = attrs.field(default=frozenset(), eq=False, repr=False)
    fitted_sources: frozenset[Source] = attrs.field(default=frozenset(), eq=False, repr=False)

    @property
    def categories(self) -> tuple[str, ...]:
        """The categories at the roots of frames."""
        names = {frame.name for frame in self.frames}
        return tuple(dict.fromkeys(frame.base for frame in self.frames if frame.base not in names))

    @property
    def feet(self) -> tuple[str, ...]:
        """The categories that frames ask for."""
        blocks = [frame.lines for frame in self.frames] + [each.lines for each in self.extensions]
        branches = (line for lines in blocks for line in lines if isinstance(line, Branch))
        phrases = (branch for branch in branches if branch.role is Role.PHRASE)
        return tuple(dict.fromkeys(foot.name for branch in phrases for foot in branch.feet))
