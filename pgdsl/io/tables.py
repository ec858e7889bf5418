"""Users' tables. Every cell is text until somebody asks for a column as numbers."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import polars as pl
from numpy.typing import NDArray

from pgdsl.errors import InputError, suggest_name
from pgdsl.io.files import StrPath, read_bytes
from pgdsl.io.results import ResultTable
from pgdsl.io.sheets import read_sheet

_TYPED_FORMATS: dict[str, Callable[[bytes], pl.DataFrame]] = {
    ".parquet": pl.read_parquet,
    ".json": partial(pl.read_json, infer_schema_length=None),
    ".jsonl": partial(pl.read_ndjson, infer_schema_length=None),
}
_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "<na>", "none", "undefined", "."]
_WIDE_DIGITS = dict(zip("０１２３４５６７８９", "0123456789", strict=True))
_TRUTH_VALUES = {"true": "1", "false": "0"}
_EXCEL_ERROR = r"^\s*(?:#(?:[A-ZÉ][A-Z/0É ]{2,12}[!?]|N/A|NV|N/B)|Err:5\d\d)\s*$"
_THOUSANDS = r"^[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+{fraction}$"
_POINTED = _THOUSANDS.format(mark=".", fraction="")
_SAMPLE_ROWS = 1000


def fold_name(name: str) -> str:
    """Return *name* without what people vary freely: letter case, spaces, ``_``, ``-``, ``.``."""
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFC", name)).casefold()


def as_keys(cells: pl.Series) -> pl.Series:
    """Return *cells* without their outer spaces, and with whole numbers spelt plainly."""
    cells = cells.str.strip_chars()
    labels = cells.unique()
    plain = labels.str.replace_many(_WIDE_DIGITS).str.replace(
        r"^(-?)0*(\d+)(?:[.,]0{1,2})?$", "${1}${2}"
    )
    return cells if plain.equals(labels) else cells.replace(labels, plain)


@attrs.frozen(eq=False)
class Table:
    """A table of text. In *frame*, cells are as they were typed and an empty one is ``""``.

    *headers* are the names as written. The frame's own are unique: a blank third header becomes
    ``column_3``, and a second ``word`` becomes ``word_2``. *row_numbers* are a spreadsheet's.
    """

    name: str
    frame: pl.DataFrame
    headers: Sequence[str]
    row_numbers: Sequence[int]
    separator: str | None = None
    #: The row numbers and column indices of a workbook's dates and formatted numbers.
    formatted: frozenset[tuple[int, int]] = frozenset()

    def __len__(self) -> int:
        return self.frame.height

    @property
    def columns(self) -> list[str]:
        """The columns' unique names, in order."""
        return self.frame.columns

    @property
    def has_header(self) -> bool:
        """Whether the columns have names, and not only numbers."""
        return any(self.headers)

    def find(self, *names: str) -> str | None:
        """Return the column called by the first of *names* that is here, in any letter case."""
        for name in names:
            if name in self.columns and self.headers.count(name) <= 1:
                return name
            matches = [
                column
                for column, header in zip(self.columns, self.headers, strict=True)
                if fold_name(name) in (fold_name(column), fold_name(header))
            ]
            if any(not self.frame[other].equals(self.frame[matches[0]]) for other in matches[1:]):
                raise InputError(
                    f"{self.name} has {len(matches)} different columns called {name}",
                    hint="rename all but one of them.",
                )
            if matches:
                return matches[0]
        return None

    def require(self, *names: str, advice: str | None = None) -> str:
        """Return what :meth:`find` returns or the column of that number, or say what there is.

        *advice* takes the place of a guess at a misspelling, for a name that is only a default.
        """
        if column := self.find(*names):
            return column
        if names[0].isdecimal() and 0 < int(names[0]) <= len(self.columns):
            return self.columns[int(names[0]) - 1]
        if not self.has_header:
            raise InputError(
                f"{self.name} has no header, so there is no column called {names[0]}",
                hint=f"add a row of names, or give columns by number: {self.numbered_example()}.",
            )
        listing = f"its columns are {', '.join(self.columns)}."
        advice = advice or suggest_name(names[0], self.columns)
        raise InputError(
            f"{self.name} has no column called {' or '.join(names)}",
            hint=" ".join(filter(None, [advice, listing])),
        )

    def texts(self, name: str) -> list[str]:
        """Return a column's cells without their outer spaces."""
        return self.frame[self.require(name)].str.strip_chars().to_list()

    def numbered_example(self) -> str:
        """Show the first row with the number of each column."""
        cells = self.frame.row(0) if len(self) else ()
        return ", ".join(f"{n} is '{cell[:30]}'" for n, cell in enumerate(cells[:20], 1))

    def check_shown(self, name: str) -> None:
        """Refuse a column of words in which a spreadsheet has made something else of one."""
        column = self.require(name)
        hint = "format the column as text, and type that word again."
        errors = self.frame[column].str.contains(_EXCEL_ERROR).to_numpy()
        self._refuse(column, errors, "is a spreadsheet's error, and not what was typed", hint)
        index = self.columns.index(column)
        if rows := [row for row, place in self.formatted if place == index]:
            fault = "is a date or a formatted number, which the spreadsheet shows otherwise"
            self._refuse(column, np.isin(self.row_numbers, rows), fault, hint)

    def numbers(
        self, name: str, *, allow_missing: bool = False, allow_infinite: bool = False
    ) -> NDArray[np.float64]:
        """Return a column as numbers: ``TRUE`` is 1. Where allowed, an empty cell or NA is NaN."""
        column = self.require(name)
        cells = self.frame[column].str.strip_chars()
        values = cells.cast(pl.Float64, strict=False)
        if values.has_nulls() or self._points_may_mark_thousands(cells):
            bare = cells.str.to_lowercase().replace(_TRUTH_VALUES).str.replace(r"(\d) ?%$", "${1}")
            spelt = self._respell_numbers(column, bare)
            spelt = (spelt + "e-2").zip_with(cells.str.ends_with("%"), spelt)
            values = spelt.cast(pl.Float64, strict=False)
        numbers = values.to_numpy(writable=True)
        faulty = np.isnan(numbers)
        if allow_missing and faulty.any():
            faulty &= ~cells.str.to_lowercase().is_in(_MISSING).to_numpy()
        hint = "mend the cell, or write NA if it has no value." if allow_missing else None
        self._refuse(column, faulty, "is not a number", hint)
        if not allow_infinite:
            self._refuse(column, np.isinf(numbers), "is not a finite number")
        return numbers

    def integers(self, name: str) -> NDArray[np.int64]:
        """Return a column as whole numbers."""
        numbers = self.numbers(name)
        self._refuse(self.require(name), numbers % 1 != 0, "is not a whole number")
        self._refuse(self.require(name), np.abs(numbers) > 2**53, "is too large")
        return numbers.astype(np.int64)

    def keys(self, name: str) -> pl.Series:
        """Return a column as labels to group or join by: ``1``, ``01`` and ``1.0`` agree."""
        return as_keys(self.frame[self.require(name)])

    def filter(self, keep: Sequence[bool] | NDArray[np.bool_] | pl.Series) -> "Table":
        """Return the rows where *keep* is true, with their row numbers."""
        mask = pl.Series(keep, dtype=pl.Boolean)
        row_numbers = pl.Series(self.row_numbers, dtype=pl.Int64).filter(mask).to_list()
        return attrs.evolve(self, frame=self.frame.filter(mask), row_numbers=row_numbers)

    def place(self, index: int, column: str | None = None) -> str:
        """Say where the row at *index* (from 0) is, for a message."""
        row = f"{self.name}, row {self.row_numbers[index]}"
        return f"{row}, column {column}" if column else row

    def _refuse(
        self, column: str, faulty: NDArray[np.bool_], fault: str, hint: str | None = None
    ) -> None:
        if faulty.any():
            index = int(faulty.argmax())
            cell = self.frame[column][index].strip()
            value = f"'{cell[:60]}'" if cell else "an empty cell"
            raise InputError(f"{self.place(index, column)}: {value} {fault}", hint)

    def _points_may_mark_thousands(self, cells: pl.Series) -> bool:
        """Tell whether ``1.234`` stands among semicolons, decimal commas or numbers like 850."""
        if self.separator == ";":
            return True
        pointed = cells.filter(cells.str.contains(".", literal=True))
        if pointed.is_empty() or not pointed.head(_SAMPLE_ROWS).str.contains(_POINTED).all():
            return False
        has_commas = pl.all().str.contains(r"^\s*-?\d+,\d+\s*$").any()
        # A workbook or a data frame holds true numbers, unless they were typed as text.
        has_hundreds = self.separator is not None and cells.str.contains(r"^-?[1-9]\d\d$").any()
        return has_hundreds or any(self.frame.head(_SAMPLE_ROWS).select(has_commas).row(0))

    def _respell_numbers(self, column: str, cells: pl.Series) -> pl.Series:
        """Return *cells* with decimal points and without thousands marks."""
        cells = cells.str.replace("−", "-")
        spaced = cells.str.contains(_THOUSANDS.format(mark=r"\s'’", fraction=r"(?:[.,]\d+)?"))
        cells = cells.str.replace_all(r"[\s'’]", "").zip_with(spaced, cells)
        marks = {".", ","}
        # A mark is the decimal one if some number has it where no thousands mark can stand.
        decimal = {
            mark
            for mark in marks
            if (
                cells.str.contains(rf"^[-+]?[\d.,]*[{mark}]\d+(?:[eE][-+]?\d+)?$")
                & ~cells.str.contains(_THOUSANDS.format(mark=mark, fraction=""))
            ).any()
        }
        if len(decimal) == 1:
            (point,), (mark,) = decimal, marks - decimal
            grouped = cells.str.contains(
                _THOUSANDS.format(mark=mark, fraction=rf"(?:[{point}]\d+)?")
            )
            cells = cells.str.replace_all(mark, "", literal=True).zip_with(grouped, cells)
        else:
            doubtful = ".," if self._points_may_mark_thousands(cells) else ","
            doubtful = "." if self.separator == ";" else doubtful
            self._refuse(
                column,
                cells.str.contains(_THOUSANDS.format(mark=doubtful, fraction="")).to_numpy(),
                "may have decimals or thousands",
                hint="save the column without thousands marks, or with four decimals.",
            )
        return cells.str.replace(",", ".", literal=True)


#: Wherever a table is asked for: a file, a data frame, or a mapping from names to columns.
TableSource = StrPath | Table | ResultTable | pl.DataFrame | Mapping[str, Sequence[Any]]


def read_table(
    source: TableSource, *, header: bool | None = None, by_number: bool = False
) -> Table:
    """Return the table in a CSV or TSV file (also .gz or .xz), a workbook, Parquet or JSON lines.

    ``-`` is standard input, and ``book.xlsx#Items`` is one sheet of a workbook. Without a *header*
    the columns are called ``column_1``, ``column_2`` and so on. Unless the rows show otherwise,
    there is a header, or there is none if the columns are wanted *by_number*.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, ResultTable):
        return _table_from_columns(source.to_polars())
    if not isinstance(source, str | os.PathLike):
        return _table_from_columns(source)
    if read := _TYPED_FORMATS.get(Path(source).suffix.lower()):
        try:
            return attrs.evolve(_table_from_columns(read(read_bytes(source))), name=str(source))
        except pl.exceptions.PolarsError as error:
            raise InputError(f"cannot read {source}: {error}") from error
    sheet = read_sheet(source, header=header, by_number=by_number)
    sheet.frame.columns = unique_names(sheet.headers)
    return Table(*sheet)


def _table_from_columns(source: pl.DataFrame | Mapping[str, Sequence[Any]]) -> Table:
    if not isinstance(source, pl.DataFrame):
        columns = {str(name): _without_nan(cells) for name, cells in source.items()}
        if len({len(cells) for cells in columns.values()}) > 1:
            raise InputError("the table's columns differ in length")
        source = pl.DataFrame(columns, strict=False)
    flat = source.select(name for name, kind in source.schema.items() if not kind.is_nested())
    flat = flat.fill_nan(None).with_columns(pl.col(pl.Boolean).cast(pl.String).str.to_uppercase())
    frame = flat.select(pl.all().cast(pl.String).fill_null("").str.normalize("NFC"))
    return Table("the table", frame, frame.columns, range(1, frame.height + 1))


def _without_nan(cells: Sequence[Any]) -> list[Any]:
    """Return *cells* with None for NaN and NA, which pandas has for empty text too."""
    if hasattr(cells, "isna"):
        return [None if absent else cell for cell, absent in zip(cells, cells.isna(), strict=True)]
    return [None if isinstance(cell, float) and cell != cell else cell for cell in cells]


def unique_names(headers: Sequence[str]) -> list[str]:
    """Return *headers* with a number on each that is blank or has come before."""
    names: dict[str, None] = {}
    written = set(headers)
    for position, header in enumerate(headers, 1):
        name = stem = header or f"column_{position}"
        copy = 1
        while name in names or (name != header and name in written):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)
