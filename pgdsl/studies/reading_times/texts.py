"""Where each word stands: in its sentence, in its text, and in a passage of its neighbours."""

from itertools import product

import attrs
import numpy as np
import polars as pl

from pgdsl.compute.arrays import Flags, Integers
from pgdsl.io.tables import Table
from pgdsl.studies.reading_times.joins import Join, shown_words

FINAL_STOP = r"[.!?…]\W*$"
#: The most words of a passage. Shorter ones are tried until there are enough passages.
_PASSAGE_LENGTHS = (100, 50, 25, 10, 5, 1)
_LEAST_PASSAGES = 10


@attrs.frozen(eq=False)
class Places:
    """For each word: its text's labels, its sentence's number, and its positions from 1."""

    texts: pl.DataFrame
    sentence: Integers
    in_text: Integers
    in_sentence: Integers
    is_sentence_final: Flags

    def in_order(self) -> Integers:
        """Return the words' rows in the order of reading."""
        return np.lexsort((self.in_sentence, self.sentence))

    def ends_sentence(self, is_word: Flags) -> Flags:
        """Tell which rows are a sentence's last word, or marks that stand alone after it."""
        last_word = np.zeros(self.sentence.max() + 1, int)
        np.maximum.at(last_word, self.sentence[is_word], self.in_sentence[is_word])
        return np.asarray(self.in_sentence >= last_word[self.sentence])

    def passages(self, used: Flags, folds: int) -> Integers:
        """Return a number for each *used* word, which is the same for neighbours.

        A passage is an item with all its conditions, or some whole sentences of a long text.
        """
        item = self.texts.select(self.texts.columns[:1])
        for length, labels in product(_PASSAGE_LENGTHS, (item, self.texts)):
            start = self.in_text - 1 - (self.in_sentence - 1) % length
            numbers = _numbered(labels, start // length, used)
            if numbers.max(initial=0) + 1 >= max(folds, _LEAST_PASSAGES):
                break
        return numbers

    def single_words(self, used: Flags) -> Integers:
        """Return a different number for each *used* word."""
        return _numbered(self.texts, self.in_text, used)


def _numbered(labels: pl.DataFrame, parts: Integers, used: Flags) -> Integers:
    """Number by the keys, so that the order of a file's rows changes nothing."""
    keys = labels.with_columns(part=parts).filter(used).to_struct()
    return (keys.rank("dense").cast(pl.Int64) - 1).to_numpy()


def find_places(words: Table, join: Join) -> Places:
    """Return the places of *words*. Sentences are those of the run, or else end at stops."""
    keys = join.keys.select(*join.labels, "position")
    keys = keys if join.labels else keys.select(text_0=0, position="position")
    texts, position = keys.drop("position"), pl.col("position")
    frame = keys.with_row_index("row").with_columns(text=texts.to_struct().rank("dense"))
    if column := words.find("sentence_id"):
        frame = frame.with_columns(label=words.keys(column))
        follows_end = pl.col("label") != pl.col("label").shift()
        if {"stimulus_id", "token_id"} <= set(words.columns):
            # A word with a context of its own has a new sentence_id, even in mid-sentence.
            frame = frame.with_columns(token=words.keys("token_id").cast(pl.Int64, strict=False))
            if (contexts := _own_contexts(words)) is None:
                follows_end &= pl.col("token").diff().ne_missing(position.diff())
            else:
                frame = frame.with_columns(context=contexts, before=_word_counts(contexts))
                follows_end &= ~_continues_sentence()
    else:
        frame = frame.with_columns(label=shown_words(words).str.contains(FINAL_STOP))
        follows_end = pl.col("label").shift()
    is_first = (follows_end | (pl.col("text") != pl.col("text").shift())).fill_null(True)
    frame = (
        frame.sort("text", "position")
        .with_columns(sentence=is_first.cum_sum())
        .with_columns(
            in_text=position - position.min().over("text") + 1,
            in_sentence=position - position.min().over("sentence") + 1,
            is_final=position == position.max().over("sentence"),
        )
        .sort("row")
    )
    names = ("sentence", "in_text", "in_sentence", "is_final")
    return Places(texts, *(np.asarray(frame[name]) for name in names))


def _own_contexts(words: Table) -> pl.Series | None:
    """Return the column of a cloze run that has all the words before each one."""
    if "position" not in words.columns:
        return None
    before = words.keys("position").cast(pl.Int64, strict=False) - 1
    columns = (words.frame[name].fill_null("").str.strip_chars() for name in words.columns)
    fitting = (each for each in columns if _word_counts(each).eq_missing(before).all())
    return next(fitting, None) if before.n_unique() > 1 else None


def _word_counts(texts: pl.Series) -> pl.Series:
    return texts.str.count_matches(r"\S+").cast(pl.Int64)


def _continues_sentence() -> pl.Expr:
    """Tell whether a context extends the last one, with no sentence beginning in between."""
    context, token = pl.col("context"), pl.col("token")
    has_same_start = token.diff() == pl.col("before").diff()
    return context.str.starts_with(context.shift()) & has_same_start & (token.diff() > 0)
