"""The tables of `pgdsl run`, read back. A table of words from elsewhere lacks their columns."""

import attrs
import polars as pl

from pgdsl.errors import InputError
from pgdsl.io.results import SPREADSHEET_FORMULA
from pgdsl.io.tables import Table, TableSource, read_table
from pgdsl.parsing.scores import END_OF_SENTENCE
from pgdsl.scoring.measures.catalogue import MEASURES
from pgdsl.scoring.measures.measure import Measure
from pgdsl.scoring.runs.options import Unit
from pgdsl.text.tokens import is_mark

WORD_COLUMNS = ("word", "token")
POSITION_COLUMNS = (
    *("zone", "position", "word_position", "word_pos", "word_number", "token_id"),
    *("word_num", "word_nr", "word_index", "ia_id", "ia_num"),
)
_NUMERIC = r"(?i)^\s*(?:[-+−]?[.,]?\d[\d\s.,'’]*(?:e[-+]?\d+)?%?|[-+]?inf|true|false|#.*)\s*$"


def read_run(source: TableSource) -> Table:
    """Return the table in *source*, without a run's wordless rows and its CSV's apostrophes."""
    table = read_table(source)
    if _is_run(table) and "token" in table.columns:
        is_wordless = (table.frame["token"] == "") & (table.frame["status"] == "skipped")
        table = table.filter(~is_wordless) if is_wordless.any() else table
    if table.separator in (None, "\t") or not _is_run(table):
        return table
    restored = []
    for column in table.frame:
        marked = column.filter(column.str.starts_with("'")).unique()
        texts = {cell: cell[1:] for cell in marked if SPREADSHEET_FORMULA.match(cell, 1)}
        restored.append(column.replace(texts) if texts else column)
    return attrs.evolve(table, frame=pl.DataFrame(restored))


def _is_run(table: Table) -> bool:
    return {"surprisal", "status"} <= set(table.columns)


def cells_of(table: Table, name: str) -> pl.Series:
    """Return a column that a run writes, or empty cells if the table is from elsewhere."""
    return table.keys(name) if name in table.columns else pl.repeat("", len(table), eager=True)


def is_end(table: Table) -> pl.Series:
    """Tell which rows are for the end of a sentence."""
    return (cells_of(table, "token") == END_OF_SENTENCE) | (
        cells_of(table, "region") == END_OF_SENTENCE
    )


def is_true(table: Table, name: str) -> pl.Series:
    """Tell in which rows a flag that a run may write is set."""
    return cells_of(table, name).str.to_lowercase() == "true"


def without_added_stops(table: Table) -> Table:
    """Return the words as readers saw them: a stop that the run added is no mark, and no row."""
    is_added = is_true(table, "added_stop")
    if not _is_run(table) or not is_added.any():
        return table
    words = table.frame["word" if has_tokens(table) else "token"]
    shown = words.str.strip_suffix(".").zip_with(is_added, words)
    restored = attrs.evolve(table, frame=table.frame.with_columns(shown))
    return restored.filter(~is_added | (shown != ""))


def is_unknown(table: Table, model: str) -> pl.Series:
    """Tell which words or tokens are not in the lexicon of the model with that ending."""
    by_status = cells_of(table, f"status{model}").is_in(["unknown_class", "unknown_word"])
    return by_status | is_true(table, f"is_unknown{model}")


def has_spans(table: Table) -> bool:
    """Tell whether each row is a region or a sentence."""
    return {"words", "unknown_words"} <= set(table.columns)


def has_tokens(table: Table) -> bool:
    """Tell whether the run was by token. The user's own columns come after ``stimulus_id``."""
    columns = [*table.columns, "stimulus_id"]
    own = columns[: columns.index("stimulus_id")]
    return {"sentence_id", "token_id", "status", "word_id", "word"} <= set(own)


def word_keys(table: Table) -> pl.DataFrame:
    """Return what the tokens of one word have in common, in a run by token."""
    return pl.DataFrame({key: cells_of(table, key) for key in ("beam", "sentence_id", "word_id")})


def word_column(table: Table) -> str | None:
    """Return the column with the words as they were displayed."""
    word = table.find(*WORD_COLUMNS)
    if not word or "token" not in table.columns or not _is_run(table) or has_tokens(table):
        return word
    # The user's own words lack a stop that the run added, but may also be each sentence's target.
    ours, theirs = (table.frame[name].str.strip_chars(" .") for name in ("token", word))
    return word if ours.equals(theirs) else "token"


def are_marks(table: Table) -> pl.Series:
    """Tell which rows are for punctuation that stands alone, by its tag or by its look."""
    flags = is_true(table, "is_mark")
    if column := word_column(table):
        shown = table.frame[column].str.strip_chars()
        return flags | shown.is_in([text for text in shown.unique() if is_mark(text)])
    return flags


def is_text(table: Table, column: str) -> bool:
    """Tell a column of words or labels from one of numbers, even if that has a faulty cell."""
    cells = table.frame[column].unique().str.strip_chars()
    cells = cells.filter(
        ~cells.str.to_lowercase().is_in(["", ".", "na", "n/a", "nan", "null", "none"])
    )
    return 2 * cells.str.contains(_NUMERIC).sum() < len(cells)


def _other_models(table: Table) -> list[str]:
    """Return the endings, such as ``_gpt2``, of the columns of a run's further models."""
    return [name.removeprefix("status") for name in table.columns if name.startswith("status_")]


def surprisal_columns(table: Table) -> list[str]:
    """Return the column of surprisals of each model of a run."""
    further = (f"surprisal{model}" for model in _other_models(table))
    return ["surprisal", *(name for name in further if name in table.columns)]


def model_endings(table: Table) -> list[str]:
    """Return the ending of the columns of each model of a run; none for the first."""
    return ["", *_other_models(table)]


def model_of(table: Table, column: str) -> str:
    """Return the ending that says which of a run's models *column* is from; none for the first."""
    # One ending may be the end of another, as _gpt2 is of _german_gpt2, or of a measure's name.
    endings = [model for model in model_endings(table) if column.endswith(model)]
    return max(endings, key=lambda model: (bool(_measure(column.removesuffix(model))), len(model)))


def measure_of(table: Table, column: str) -> Measure | None:
    """Return the record of the measure in *column*, if it is one that a run computes."""
    return _measure(column.removesuffix(model_of(table, column)))


def _measure(name: str) -> Measure | None:
    return MEASURES.get("surprisal" if name == "mean_surprisal" else name)


def unit_of(table: Table, column: str) -> str | None:
    """Return the unit of *column*, if it is a logarithm that a run computes."""
    measure = measure_of(table, column)
    if "status" not in table.columns or not measure or not measure.logarithm:
        return None
    units = set(cells_of(table, "unit"))
    if Unit.NATS in units and len(units) > 1:
        raise InputError(f"{table.name} has rows in nats and others in bits")
    return Unit.NATS if Unit.NATS in units else Unit.BITS
