"""Stimuli as values, and the layouts that a table of them can have."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from pgdsl.errors import InputError
from pgdsl.options import listed, option
from pgdsl.prose import counted

ITEM_COLUMNS = ("item", "item_id", "item_number", "item_no", "item_nr", "set")
SUBJECT_COLUMNS = ("participant", "subject", "subj", "worker_id", "subject_id", "participant_id")


class Cell(NamedTuple):
    """A stretch of a stimulus, the name of its region, and the user's columns that go with it.

    In a table of words, *row* is the index of its row; None if it only gives the others a context.
    """

    text: str
    region: str
    values: tuple[str, ...] = ()
    row: int | None = 0


@attrs.frozen
class Stimulus:
    """What a reader sees in one trial. Messages name it by its *label* or its *item*.

    *critical* is the position of the critical word, counted from 1. If the table has the
    *critical_word* itself, its position is found once the displayed words are known.
    """

    cells: tuple[Cell, ...]
    label: str
    critical: int | None = None
    item: str = attrs.Factory(lambda stimulus: stimulus.label, takes_self=True)
    critical_word: str = ""


@attrs.frozen
class Stimuli:
    """A set of stimuli. *columns* names the values of their cells.

    Where *cells_are_words*, two cells never make one word. *split* overrules the default as to
    whether a stimulus may hold several sentences. If it *reorders*, the results are to follow
    the cells' rows, and to include the *empty_rows*, whose values are given by index.
    """

    items: Sequence[Stimulus]
    columns: tuple[str, ...] = ()
    has_regions: bool = False
    has_critical: bool = False
    cells_are_words: bool = False
    split: bool | None = None
    reorders: bool = False
    empty_rows: Mapping[int, tuple[str, ...]] = attrs.Factory(dict)
    notes: tuple[str, ...] = ()


def _columns(help: str, metavar: str = "A,B") -> Any:
    return option((), help, converter=lambda names: tuple(map(str, listed(names))), metavar=metavar)


def _column(help: str, metavar: str = "NAME") -> Any:
    return option(None, help, converter=attrs.converters.optional(str), metavar=metavar)


@attrs.frozen(kw_only=True)
class Layout:
    """Where a table keeps its text. At most one of the first four is given.

    With none, a column called *sentence* or *word* is looked for. In a table of words, the last of
    *position_columns* orders the words of a text and the others tell the texts apart. *critical*
    names the column with the critical word or its position, or one for each condition column. A
    column can be given by its number, from 1.
    """

    sentence_column: str | None = _column("Stimuli: a row for each sentence.")
    region_columns: tuple[str, ...] = _columns("Stimuli: a column for each region.")
    condition_columns: tuple[str, ...] = _columns("Stimuli: a column for each condition.")
    word_column: str | None = _column("Stimuli: a row for each word.")
    position_columns: tuple[str, ...] = _columns(
        "For such rows: which text, and lastly which word in it."
    )
    context_column: str | None = _column("For such rows: the words before each one, as in cloze.")
    region_mark: str | None = _column("What divides a sentence into regions.", metavar="MARK")
    critical: tuple[str, ...] = _columns(
        "The column with the critical word, or its position.", metavar="NAME"
    )
    critical_from: int | None = option(
        None, "The first word's number in that column [1].", type=int
    )
    header: bool | None = option(None, "Whether the first row names the columns [found out].")

    def __attrs_post_init__(self) -> None:
        whole = bool(self.sentence_column) + bool(self.condition_columns)
        divided = bool(self.region_columns) + self.has_word_rows
        if whole + divided > 1:
            raise InputError(
                "a table has one layout: a sentence column, region columns, condition columns "
                "or a word column"
            )
        if self.region_mark and divided:
            raise InputError("a region mark divides a sentence column or condition columns only")
        if len(self.critical) not in (0, 1, len(self.condition_columns)):
            raise InputError("give one critical column, or one for each condition column")
        if self.critical_from not in (None, 0, 1):
            raise InputError(f"positions count from 0 or from 1, not from {self.critical_from}")

    @property
    def has_word_rows(self) -> bool:
        return bool(self.word_column or self.position_columns or self.context_column)

    @property
    def text_columns(self) -> list[str]:
        """The columns that are said to hold text."""
        named = (self.sentence_column, self.word_column, *self.region_columns)
        return [name for name in (*named, *self.condition_columns) if name]


def stimuli_from_regions(
    stimuli: Iterable[Sequence[str]], region_names: Sequence[str] | None = None
) -> Stimuli:
    """Return stimuli that are each given as the texts of their regions, by default numbered."""
    items = []
    for number, texts in enumerate(stimuli, start=1):
        if isinstance(texts, str):
            raise InputError(f"stimulus {number} must be a list of regions, not one string")
        names = region_names or [str(region) for region in range(1, len(texts) + 1)]
        if len(names) != len(texts):
            raise InputError(
                f"stimulus {number} has {counted(len(texts), 'region')}, not {len(names)}"
            )
        items.append(Stimulus(tuple(map(Cell, texts, names)), f"stimulus {number}"))
    return Stimuli(items, has_regions=True)
