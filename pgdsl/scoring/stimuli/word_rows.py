"""Reads a table that has a row for each word, in any order, and checks that it spells texts."""

import shlex
from collections.abc import Container, Sequence
from itertools import groupby, pairwise

import polars as pl

from pgdsl.errors import InputError
from pgdsl.io.tables import Table
from pgdsl.prose import list_some, the_columns
from pgdsl.scoring.stimuli import columns, unnamed
from pgdsl.scoring.stimuli.cells import displayed, displayed_or_empty, fill_down, note_empty_rows
from pgdsl.scoring.stimuli.contexts import Shown, place_in_text
from pgdsl.scoring.stimuli.critical import critical_flags, critical_positions
from pgdsl.scoring.stimuli.values import Cell, Layout, Stimuli, Stimulus
from pgdsl.text.sentences import displayed_words, has_stop

_NAME_THE_COLUMNS = (
    "with --position-columns, name the columns that tell the texts apart and then the one that "
    "orders their words."
)
#: So many words in alphabetical order are no sentence.
_SORTED_BY_CHANCE = 8

#: The indices of a text's rows, in the order of its words.
Rows = list[int]


def read_word_rows(table: Table, layout: Layout, notes: list[str]) -> Stimuli:
    """Return the texts of *table*, whose results are to come in the order of its rows."""
    words = _WordTable(table, layout, notes)
    texts = words.each_after(table.require(words.context)) if words.context else words.whole_texts()
    items = words.stimuli(texts)
    empty = [index for index, word in enumerate(words.words) if not word]
    note_empty_rows(table, empty, notes)
    order = [cell.row for item in items for cell in item.cells]
    return Stimuli(
        items,
        tuple(table.columns),
        has_regions=True,
        has_critical=bool(layout.critical),
        cells_are_words=True,
        split=words.may_hold_sentences,
        reorders=bool(empty) or order != list(range(len(table))),
        empty_rows={index: words.table.frame.row(index) for index in empty},
        notes=tuple(notes),
    )


class _WordTable:
    """*marks* are the columns that tell texts apart, and *position* orders the words of one."""

    def __init__(self, table: Table, layout: Layout, notes: list[str]) -> None:
        self.layout, self.notes = layout, notes
        self.column = table.require(layout.word_column or "")
        self.position: str | None
        if layout.position_columns:
            *self.marks, self.position = map(table.require, layout.position_columns)
        else:
            found = (table.find(*names) for names in columns.TEXT_MARKS)
            self.marks = [name for name in found if name and name != self.column]
            self.position = columns.find_position(table)
        self.table = fill_down(table, self.marks, notes)
        self.context = layout.context_column
        if not (self.position or self.context):
            self.context = unnamed.context_column(table, self.column)
        if not (self.position or self.context):
            self.position = unnamed.position_column(self.table, self.marks)
        self.sentence_mark = table.find(*columns.SENTENCE_MARK)
        self.may_hold_sentences = self.sentence_mark not in self.marks
        self.numbers_regions = bool(self.position and unnamed.REGION.search(self.position))
        phrases = table.frame[self.column].str.contains(r"\w\S*\s+\S*\w").sum()
        # Among regions NA is an empty one, and among words it is a word.
        are_regions = self.numbers_regions or 5 * phrases > len(table)
        cells = (displayed_or_empty if are_regions else displayed)(table, self.column, notes)
        self.words = [word.strip() for word in cells]
        self.positions = list(range(len(table)))
        if self.position:
            self.positions = table.integers(self.position).tolist()

    def each_after(self, context: str) -> list[list[Shown]]:
        """Return a text for each row: its cell of *context*, and its word."""
        own, before_it = the_columns([self.column]), the_columns([context])
        self.notes.insert(0, f"each word in {own} follows the text in {before_it}")
        self.may_hold_sentences, self.position, self.marks = True, None, []
        contexts = displayed_or_empty(self.table, context, self.notes)
        before = (text.strip().rstrip("_…").removesuffix("...") for text in contexts)
        return [[Shown(text, None), Shown(self.words[row], row)] for row, text in enumerate(before)]

    def whole_texts(self) -> list[list[Shown]]:
        """Return the texts that the rows spell."""
        texts, marks = self._grouped(), list(self.marks)
        have_stops = all(has_stop(self.words[rows[-1]]) for rows in texts)
        found = () if self.position else unnamed.text_starts(self.table, self.words, have_stops)
        for name, starts in found:
            bounds = sorted({*starts, *(rows[0] for rows in texts), len(self.words)})
            if len(bounds) > len(texts) + 1:
                texts = [list(range(*pair)) for pair in pairwise(bounds)]
                marks.append(name)
        order = the_columns([self.position]) if self.position else "the rows"
        self.notes[:0] = [
            f"read the words from {the_columns([self.column])}, in the order of {order}",
            *([f"texts are told apart by {the_columns(marks)}"] if marks else []),
        ]
        for rows in texts:
            self._blank_padding(rows)
        whole = columns.find_text(self.table, columns.SENTENCE)
        if whole and whole != self.column and (completed := self._completed(texts, whole)):
            return completed
        self._check_are_texts(texts)
        if self.position and not self.numbers_regions:  # A condition may well lack a region.
            self._check_no_word_is_missing(texts)
        return [self._shown(rows) for rows in texts]

    def stimuli(self, texts: list[list[Shown]]) -> list[Stimulus]:
        """Return *texts* with their rows' values, labels and critical words."""
        table, region = self.table, self.table.find("region")
        regions = table.texts(region) if region else list(map(str, self.positions))
        values, unlisted = table.frame.rows(), ("",) * len(table.columns)
        labels = self._labels()
        items = []
        for text, critical in zip(texts, self._criticals(texts), strict=True):
            cells = (
                Cell(shown, "", unlisted, None)
                if row is None
                else Cell(shown, regions[row], values[row], row)
                for shown, row in text
            )
            items.append(Stimulus(tuple(cells), labels[_rows(text)[0]], critical))
        return items

    def _shown(self, rows: Rows) -> list[Shown]:
        return [Shown(self.words[row], row) for row in rows]

    def _labels(self) -> list[str]:
        if self.marks or self.layout.context_column:
            return columns.labels(self.table, self.marks)
        return [self.table.name] * len(self.table)

    def _grouped(self) -> list[Rows]:
        """Return the rows of each text, taking further columns as marks while rows collide."""
        further = [] if self.layout.position_columns else list(columns.FURTHER_MARKS)
        while True:
            texts = _texts_in_order(self.table, self.marks, self.positions)
            pairs = (pair for rows in texts for pair in pairwise(rows))
            clash = next((pair for pair in pairs if self._collide(*pair)), None)
            if clash is None:
                return texts
            if not further:
                raise self._collision(*clash)
            found = filter(None, map(self.table.find, further.pop(0)))
            self.marks += [name for name in found if name not in (*self.marks, self.column)]

    def _collide(self, before: int, after: int) -> bool:
        if self.position:
            return self.positions[before] == self.positions[after]
        return after != before + 1

    def _collision(self, before: int, after: int) -> InputError:
        place, other, label = (
            self.table.place(after),
            self.table.row_numbers[before],
            self._labels(),
        )
        fault = (
            f"has the same place in its text as row {other}: {label[after]}, "
            f"{self.position} {self.positions[after]}"
            if self.position
            else f"is of {label[after]} again, which ended in row {other}"
        )
        return InputError(f"{place} {fault}", _NAME_THE_COLUMNS)

    def _blank_padding(self, rows: Rows) -> None:
        """Empty the ``NA`` after a text's last stop, which R leaves when it pivots regions."""
        spoken = len(rows)
        while spoken and self.words[rows[spoken - 1]] in ("", *columns.MISSING):
            spoken -= 1
        if spoken and has_stop(self.words[rows[spoken - 1]]):
            for row in rows[spoken:]:
                self.words[row] = ""

    def _completed(self, texts: list[Rows], whole: str) -> list[list[Shown]] | None:
        """Return *texts* as the column *whole* has them, if the rows lack some of that."""
        wholes = displayed(self.table, whole, self.notes)
        outer = [self.table.texts(mark) for mark in self.marks if mark != self.sentence_mark]
        completed: list[list[Shown]] = []
        misfits: Rows = []
        # The sentences of a passage may each have all of the passage beside them.
        for _, run in groupby(texts, lambda rows: [each[rows[0]] for each in (*outer, wholes)]):
            parts = list(run)
            joined = [row for rows in parts for row in rows]
            placed = [self._placed(wholes[joined[0]], joined)]
            if None in placed:
                placed = [self._placed(wholes[rows[0]], rows) for rows in parts]
                misfits += (rows[0] for rows, text in zip(parts, placed, strict=True) if not text)
            completed += filter(None, placed)
        if misfits and any(row is None for text in completed for _, row in text):
            raise InputError(
                f"{self._labels()[misfits[0]]}: its words are not found in {whole}",
                hint="other texts take missing words from there, so spell them alike in both.",
            )
        is_changed = any(
            row is None or shown != self.words[row] for text in completed for shown, row in text
        )
        if misfits or not is_changed:
            return None
        self.may_hold_sentences = True
        self.notes.append(f"took the words and punctuation that the rows lack from {whole}")
        return completed

    def _placed(self, text: str, rows: Rows) -> list[Shown] | None:
        spoken = [row for row in rows if self.words[row]]
        positions = [self.positions[row] for row in spoken] if self.position else None
        return place_in_text(text, self._shown(spoken), positions) if spoken else None

    def _check_are_texts(self, texts: list[Rows]) -> None:
        table = self.table
        alone = [rows[0] for rows in texts if len(rows) == 1 and " " not in self.words[rows[0]]]
        goes_on = not self.position and all(self.words[rows[0]][:1].islower() for rows in texts)
        beginnings = (name for name in table.columns if unnamed.is_beginnings(table, name))
        context = next(beginnings, None) if goes_on or alone else None
        hint = (
            "if a column has the words before each word, add --context-column "
            f"{shlex.quote(context or 'NAME')}. For words on their own, add "
            f"--sentence-column {shlex.quote(self.column)}."
        )
        if len(alone) > max(1, len(texts) * 3 // 4):
            fault = f"{table.name} has one row for each {' and '.join(self.marks)}"
            raise InputError(f"{fault}, so each word would be read as a whole sentence", hint)
        if goes_on and context:
            raise InputError(f"the words of {table.name} seem to go on from {context}", hint)
        distinct = [word.casefold() for word, _ in groupby(self.words)]
        if (
            not self.position
            and len(distinct) >= _SORTED_BY_CHANCE
            and distinct == sorted(distinct)
        ):
            fault = f"the words of {table.name} are in alphabetical order"
            raise InputError(f"{fault}, and no column gives their positions", _NAME_THE_COLUMNS)

    def _check_no_word_is_missing(self, texts: list[Rows]) -> None:
        positions, labels = self.positions, self._labels()
        hint = (
            "the words after it need it as their context: add its row, or a column sentence with "
            "the whole text (or --context-column). If none is missing, number them without gaps."
        )
        pairs = [pair for rows in texts for pair in pairwise(rows)]
        # Words may be numbered in tens.
        step = min((positions[after] - positions[before] for before, after in pairs), default=1)
        step = step if step % 10 == 0 else 1
        for before, after in pairs:
            if positions[after] > positions[before] + step:
                missing = f"{self.position} {positions[before] + step}"
                raise InputError(f"{labels[after]} has no row for {missing}", hint)
        first = min(step, *positions) if positions else step
        # The numbers may also run on from one text to the next.
        runs_on = {positions[rows[-1]] + step for rows in texts}
        counts_through = sum(positions[rows[0]] in runs_on for rows in texts) >= len(texts) / 2
        late = []
        for row in (rows[0] for rows in texts):
            word, position = self.words[row], positions[row]
            if position == first or (position in runs_on and counts_through):
                continue
            begins = f'{labels[row]} begins at {self.position} {position}, with "{word}"'
            if position == first + step or word[:1].islower():
                raise InputError(f"{begins}: the word before that is missing", hint)
            late.append(begins)
        if late:
            self.notes.append(f"read as whole, though {list_some(late, '; ')}")

    def _criticals(self, texts: list[list[Shown]]) -> list[int | None]:
        if not self.layout.critical:
            return [None] * len(texts)
        table, column, first = self.table, self.layout.critical[0], self.layout.critical_from
        if flags := critical_flags(table, column, list(map(_rows, texts))):
            self.notes.append(f"the critical word is the first that {column} flags in each text")
            return [_first_flagged(text, flags) for text in texts]
        if first is None and self.position and min(self.positions, default=1) == 0:
            raise InputError(
                f"{table.name}: {self.position} counts from 0, and {column} may do so too",
                hint="add --critical-from 0 or --critical-from 1.",
            )
        positions, found = critical_positions(table, column, first), []
        for rows in map(_rows, texts):
            stated = set(filter(None, map(positions.__getitem__, rows)))
            filled = [row for row in rows if positions[row]]
            # One number on some later row may as well be a flag for that row.
            if len(filled) == 1 and filled[0] != rows[0]:
                stated.add(rows.index(filled[0]) + 1)
            if len(stated) > 1:
                raise InputError(
                    f"{self._labels()[rows[0]]}: the rows disagree on the critical word's position",
                    hint=f"{column} must hold that position on all rows or the first, or else a "
                    "1 on the critical word's row alone.",
                )
            found.append(next(iter(stated), None))
        if first is None and self.position:
            self._check_count_words(texts, found)
        return found

    def _check_count_words(self, texts: list[list[Shown]], criticals: list[int | None]) -> None:
        """Refuse critical positions that also fit the rows' own, and then mean other words."""
        differing = []
        for text, critical in zip(texts, criticals, strict=True):
            meant = {row for row in _rows(text) if self.positions[row] == critical}
            if critical and not meant:
                return
            if critical and _first_flagged(text, meant) != critical:
                differing.append((min(meant), critical))
        if differing:
            row, critical = differing[0]
            raise InputError(
                f"{self._labels()[row]}: the critical position {critical} may count words, or be "
                f"a value of {self.position}",
                hint="if it counts words, confirm that with --critical-from 1. Otherwise give a "
                "column with a 1 on the critical word's row.",
            )


def _rows(text: Sequence[Shown]) -> Rows:
    return [row for _, row in text if row is not None]


def _first_flagged(text: Sequence[Shown], flags: Container[int]) -> int | None:
    position = 1
    for shown, row in text:
        if row in flags and shown:
            return position
        position += len(displayed_words(shown))
    return None


def _texts_in_order(table: Table, marks: Sequence[str], positions: list[int]) -> list[Rows]:
    """Return the row indices of each text. Numbered texts are sorted; others keep their order."""
    keys = [table.keys(mark) for mark in marks]
    texts: dict[tuple[str, ...], Rows] = {}
    cells = [key.to_list() for key in keys]
    for index, key in enumerate(zip(*cells, strict=True) if marks else [()] * len(table)):
        texts.setdefault(key, []).append(index)
    numbered = not any(key.cast(pl.Int64, strict=False).has_nulls() for key in keys)
    order = sorted(texts, key=lambda key: tuple(map(int, key))) if numbered else texts
    return [sorted(texts[key], key=positions.__getitem__) for key in order]
