"""Reads stimuli from a table in any of the layouts that experimenters use."""

import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from string import digits

import attrs

from pgdsl.errors import InputError
from pgdsl.io.tables import Table, TableSource, read_table
from pgdsl.scoring.stimuli import columns, unnamed
from pgdsl.scoring.stimuli.critical import check_not_regions, holds_words, with_critical_words
from pgdsl.scoring.stimuli.sentence_rows import read_sentence_rows
from pgdsl.scoring.stimuli.values import Layout, Stimuli
from pgdsl.scoring.stimuli.word_rows import read_word_rows
from pgdsl.text.sentences import has_stop

_NOT_READ = re.compile(r"(?i)question|option|answer|comment|source|^column_")


def read_stimuli(source: TableSource, layout: Layout | None = None) -> Stimuli:
    """Return the stimuli in a table, each with all the columns of its row."""
    layout = layout or Layout()
    by_number = bool(layout.text_columns) and all(map(str.isdecimal, layout.text_columns))
    table = read_table(source, header=layout.header, by_number=by_number)
    notes = (
        [] if table.has_header else [f"{table.name} has no header, so its first row is read too"]
    )
    for name in layout.text_columns if by_number else ():
        if not columns.has_words(table, table.require(name)):
            hint = f"columns count from 1: {table.numbered_example()}."
            raise InputError(f"column {name} of {table.name} has no words", hint)
    layout = _settle(table, layout)
    read = read_word_rows if layout.word_column else read_sentence_rows
    if layout.critical and all(holds_words(table, name) for name in layout.critical):
        stimuli = read(table, attrs.evolve(layout, critical=()), notes)
        return with_critical_words(stimuli, table, layout.critical)
    stimuli = read(table, layout, notes)
    if layout.critical_from is None:
        check_not_regions(stimuli)
    return stimuli


def _settle(table: Table, layout: Layout) -> Layout:
    """Return *layout* with a column for the text, or ask where that is not plain to see."""
    if layout.text_columns:
        return layout
    word = columns.find_text(table, columns.WORD) or table.find(*columns.WORD[:2])
    if layout.has_word_rows:
        return attrs.evolve(layout, word_column=word or table.require(*columns.WORD[:2]))
    sentence = columns.find_text(table, columns.SENTENCE)
    if sentence and word and _sentences_repeat_by_word(table, sentence, word):
        raise _word_or_sentence(table, word, sentence)
    if sentence and _are_pieces(table.texts(sentence)):
        raise _word_or_sentence(table, sentence, sentence)
    if sentence:
        _check_is_whole(table, sentence, word)
        return attrs.evolve(layout, sentence_column=sentence)
    if word:
        return attrs.evolve(layout, word_column=word)
    raise _question(table)


def _check_is_whole(table: Table, sentence: str, word: str | None) -> None:
    """Refuse to guess where the column *sentence* seems to have only the start or the end."""
    texts, name = table.texts(sentence), shlex.quote(sentence)
    otherwise = f"if they are whole, add --sentence-column {name}."
    if word and unnamed.is_beginnings(table, sentence):
        pairs = zip(table.texts(word), texts, strict=True)
        if not any(own.strip(".!?,") in text for own, text in pairs):
            hint = (
                f"to score each word after its sentence, add --context-column {name}; {otherwise}"
            )
            raise InputError(f"the sentences of {table.name} seem to go on in {word}", hint)
    before = table.find(*columns.CONTEXT)
    if before and unnamed.is_beginnings(table, before) and all(t[:1].islower() for t in texts):
        hint = f"add --region-columns {shlex.quote(f'{before},{sentence}')}; {otherwise}"
        raise InputError(f"the sentences of {table.name} seem to begin in {before}", hint)


def _word_or_sentence(table: Table, word: str, sentence: str) -> InputError:
    return InputError(
        f"{table.name} may have a row for each word or region, or a row for each sentence",
        hint=f"add --word-column {shlex.quote(word)} or --sentence-column {shlex.quote(sentence)}.",
    )


def _are_pieces(texts: Sequence[str]) -> bool:
    """Tell whether many rows go on with a sentence that the row above has begun."""
    going_on = sum(after[:1].islower() and not has_stop(text) for text, after in pairwise(texts))
    is_cased = any(text[:1].isupper() for text in texts)
    return is_cased and any(map(has_stop, texts)) and 3 * going_on >= len(texts)


def _sentences_repeat_by_word(table: Table, sentence: str, word: str) -> bool:
    return len(table) > 0 and table.frame.select(sentence, word).n_unique() >= (
        2 * table.frame[sentence].n_unique()
    )


def _likely_text_columns(table: Table) -> list[str]:
    """Return the columns with phrases in them, or a numbered series such as frame1, frame2."""
    names = [name for name in table.columns if not _NOT_READ.search(name)]
    phrases = [name for name in names if table.frame[name].str.contains(r"\S\s+\S").any()]
    stems = {name.rstrip(digits) for name in phrases if name[-1] in digits}
    series = [name for name in names if name[-1] in digits and name.rstrip(digits) in stems]
    return series if len(series) > 1 else phrases


def _question(table: Table) -> InputError:
    if not table.has_header:
        return InputError(
            f"{table.name} has no header to say which column has the text",
            hint="give that column's number with --sentence-column or --word-column: "
            f"{table.numbered_example()}.",
        )
    texts = _likely_text_columns(table)
    if len(texts) > 1:
        listed = shlex.quote(",".join(texts))
        return InputError(
            f"{table.name} has no column called sentence or word, but several with text",
            hint=f"if they are parts of one sentence, add --region-columns {listed}; if each is a "
            f"whole sentence, add --condition-columns {listed}.",
        )
    return InputError(
        f"{table.name} has no column called sentence or word",
        hint=f"name one with --sentence-column or --word-column: it has {', '.join(table.columns)}."
        " If that is no header, give the column's number; for plain sentences, add --format text.",
    )
