"""The words' log frequencies: from a column, a list, ``wordfreq`` or a bundled grammar."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import attrs
import numpy as np

import pgdsl
from pgdsl.compute.arrays import Flags, Floats
from pgdsl.errors import InputError
from pgdsl.io.extras import import_extra
from pgdsl.io.tables import Table, TableSource, read_table
from pgdsl.prose import counted, list_some
from pgdsl.text.tokens import is_mark

_WORDFREQ = "wordfreq:"
_COUNT_COLUMNS = ("count", "freq_count", "frequency", "freq")
_OUTER_MARKS = re.compile(r"^[\W_]+|[\W_]+$")
#: The name of a second column whose first row is data.
_NO_HEADER = re.compile(r"column_2|\d[\d.,]*(?:[eE][-+]?\d+)?")
#: The grammars with a broad lexicon, and words that suggest their language.
_LEXICONS = {
    "english-treebank": ("the", "and", "to", "a", "that"),
    "german-treebank": ("der", "das", "und", "ein", "nicht"),
    "dutch-treebank": ("de", "het", "een", "van", "niet"),
}
#: A text shares more of its distribution of words than this with its own language's lexicon.
_LEAST_OVERLAP = 0.12
#: No logarithm of a frequency is larger.
_LARGEST_LOGARITHM = 50
_SOURCES = "--frequency COLUMN, --log-frequency COLUMN or --frequency-list FILE"


def log_of_frequencies(frequencies: Floats, name: str) -> Floats:
    """Return natural logarithms. Zero stands for half the rarest word, so no scale is special."""
    positive = np.unique(frequencies[frequencies > 0])
    hint = "give a column of logarithms with --log-frequency."
    if (frequencies < 0).any() or not len(positive):
        raise InputError(f"{name} holds no counts", hint)
    # The frequencies of so many words span several orders of magnitude.
    is_narrow = len(positive) >= 30 and 1 < positive[-1] < _LARGEST_LOGARITHM * min(1, positive[0])
    if is_narrow and (positive % 1).any():
        span = f"{positive[0]:.3g} to {positive[-1]:.3g}"
        raise InputError(f"{name} goes from {span}, as logarithms of frequencies do", hint)
    return np.log(np.where(frequencies == 0, positive[0] / 2, frequencies))


def checked_logarithms(values: Floats, name: str) -> Floats:
    """Return *values*, unless they are too large to be logarithms of frequencies."""
    if (values > _LARGEST_LOGARITHM).any():
        raise InputError(
            f"{name} goes up to {np.nanmax(values):,.0f}, which is no logarithm of a frequency",
            hint="give a column of counts with --frequency.",
        )
    return values


def listed_log_frequencies(
    words: Sequence[str], source: TableSource, columns: Sequence[str] = ()
) -> tuple[Floats, str]:
    """Return the log of each word's frequency in *source*, and a note.

    *source* is a table of words and frequencies, or ``wordfreq:LANGUAGE``. *columns* are those two
    columns' names or, in a file with no header, their numbers.
    """
    forms = {word: (_bare(word), word) for word in set(words)}
    wanted = set(chain.from_iterable(forms.values()))
    if isinstance(source, str) and source.startswith(_WORDFREQ):
        name, listed = source, _wordfreq_counts(wanted, source.removeprefix(_WORDFREQ))
    else:
        name, listed = _listed_counts(wanted, source, columns)
    # An abbreviation may be listed only with its stop.
    counts = {word: listed[bare] or listed[whole] for word, (bare, whole) in forms.items()}
    frequencies = np.array([counts[word] for word in words], float)
    note = _describe_source(name, words, frequencies > 0)
    return log_of_frequencies(frequencies, name), note


def lexicon_log_frequencies(words: Sequence[str]) -> tuple[Floats, str]:
    """Return the log of each word's frequency in the bundled grammar of its language, and a note.

    A word of several tokens, such as *didn't*, has the product of their relative frequencies.
    """
    counts = Counter(_bare(word).lower() for word in words)
    name = max(_LEXICONS, key=lambda name: sum(counts[word] for word in _LEXICONS[name]))
    model = pgdsl.load(name)
    expected = {t: n for t, n in model.word_frequencies().items() if n and not is_mark(t)}
    total, rarest = sum(expected.values()), min(expected.values())
    read = model.engine.tokeniser().read_word
    tokens = {}
    for word in set(words):
        # Where a capital or a stop may belong to the word itself, the commoner reading holds.
        readings = (read(_bare(word)), read(_bare(word), first=True), read(word, final=True))
        options = ([token for token in each.tokens if not is_mark(token)] for each in readings)
        tokens[word] = max(options, key=lambda own: np.prod([expected.get(t, 0) for t in own]))
    used = Counter(chain.from_iterable(tokens[word] for word in words))
    overlap = sum(min(n / used.total(), expected.get(t, 0) / total) for t, n in used.items())
    is_listed = np.array([all(token in expected for token in tokens[word]) for word in words])
    # A large lexicon has many foreign words too, but not at their frequencies.
    if len(used) >= 50 and overlap < _LEAST_OVERLAP and is_listed.mean() < 0.95:
        raise InputError(
            "the baseline needs word frequencies, and the words are not ordinary text in English, "
            "German or Dutch",
            hint=f"give {_SOURCES}.",
        )
    logarithms = {
        word: np.log([expected.get(token, rarest / 2) / total for token in own or [""]]).sum()
        for word, own in tokens.items()
    }
    note = _describe_source(f"the lexicon of {name}", words, is_listed)
    # However many its tokens, a word is no rarer than one that is not listed.
    return np.maximum([logarithms[word] for word in words], np.log(rarest / 2 / total)), note


def _bare(word: str) -> str:
    """Return *word* without its outer punctuation, and with plain apostrophes."""
    return _OUTER_MARKS.sub("", word).replace("’", "'") or word


def _describe_source(name: str, words: Sequence[str], is_listed: Flags) -> str:
    missing = list(dict.fromkeys(np.array(words)[~is_listed].tolist()))
    if is_listed.mean() <= 0.5:
        raise InputError(
            f"{name} lacks {1 - is_listed.mean():.0%} of the words: {list_some(missing)}",
            hint=f"check its language and its columns, or give another with {_SOURCES}.",
        )
    lacking = f", which lacks {counted(len(missing), 'form')} ({list_some(missing)})"
    return f"frequencies: from {name}{lacking if missing else ''}."


def _wordfreq_counts(words: set[str], language: str) -> dict[str, float]:
    wordfreq = import_extra("wordfreq", "frequencies", "the frequency list")
    try:
        return {word: 1e9 * wordfreq.word_frequency(word, language) for word in words}
    except ImportError as error:  # Chinese, Japanese and Korean need a tokeniser of their own.
        raise InputError(f"{error.name} is not installed", f"pip install {error.name}") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"wordfreq has no list for the language '{language}'") from error


def _listed_counts(
    words: set[str], source: TableSource, columns: Sequence[str]
) -> tuple[str, dict[str, float]]:
    if columns and len(columns) != 2:
        raise InputError("a frequency list needs two columns: the word and its count")
    numbered = bool(columns) and all(str(name).isdigit() for name in columns)
    table = read_table(source, header=not numbered)
    if not columns and len(table.columns) == 2 and _NO_HEADER.fullmatch(table.columns[1].strip()):
        table, columns, numbered = read_table(source, header=False), ("1", "2"), True
    if len(table.columns) == 1:
        table, columns, numbered = _split_at_spaces(read_table(source, header=False)), (), False
    if numbered:
        columns = [f"column_{number}" for number in columns]
    if not columns and not table.find("word"):
        raise InputError(
            f"{table.name} has no column called word, but {', '.join(table.columns)}",
            hint="give the word's column and the count's with --frequency-columns: their names or, "
            "if there is no header, their numbers.",
        )
    word_column, count_column = columns or (table.require("word"), table.require(*_COUNT_COLUMNS))
    counts = table.numbers(count_column)
    if (counts < 0).any():
        raise InputError(f"{table.place(int(counts.argmin()), count_column)}: a count is negative")
    exact: Counter[str] = Counter()
    folded: Counter[str] = Counter()
    # A list may repeat a row for each occurrence, or split a word's count by part of speech.
    for word, count in dict.fromkeys(zip(table.texts(word_column), counts.tolist(), strict=True)):
        form = word.replace(" ", "").replace("’", "'")
        exact[form] += count
        folded[form.lower()] += count
    return table.name, {word: exact[word] or folded[word.lower()] for word in words}


def _split_at_spaces(lines: Table) -> Table:
    """Return the table of lines such as ``you 0.00144``, below a header or not."""
    cells = lines.frame.to_series().str.extract_groups(r"^\s*(?<word>.*\S)\s+(?<count>\S+)\s*$")
    frame = cells.struct.unnest().fill_null("")
    table = attrs.evolve(lines, frame=frame, headers=frame.columns)
    has_header = not _NO_HEADER.fullmatch(frame["count"][0])
    return table.filter(np.arange(len(table)) >= has_header)
