"""Gathers the words that extend a lexicon, from a list and from text."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import takewhile

from pgdsl.fitting.lexicon.extension import Extension, NewWord, extend_lexicon
from pgdsl.fitting.lexicon.word_lists import Listed, read_word_list
from pgdsl.fitting.texts import Text, token_lists
from pgdsl.fitting.weights.estimation import MODULE_TITLE
from pgdsl.io.files import StrPath, normalise
from pgdsl.language.loading import LoadedGrammar
from pgdsl.language.modules.sources import SourceFile
from pgdsl.prose import counted, list_some
from pgdsl.text.tokeniser import Tokeniser


def extend(
    loaded: LoadedGrammar,
    tokeniser: Tokeniser,
    words: StrPath | Mapping[str, int] | Iterable[str],
    text: Text | None,
    at_least: int,
    tokenized: bool,
) -> Extension:
    """Return the grammar with those of *words* and of *text* that count *at_least* so much."""
    if isinstance(words, str | os.PathLike):
        listed = read_word_list(words)
    else:
        listed = [Listed(normalise(word), count) for word, count in Counter(words).items()]
    counts: Counter[NewWord] = Counter()
    split = []
    for word, count, tag in listed:
        is_whole = len(word.split()) == 1
        tokens = tokeniser.read_word(word, first=False, final=False).tokens if is_whole else ()
        if len(tokens) == 1:
            counts[NewWord(tokens[0], tag)] += count
        else:
            split.append(word)
    for sentence in () if text is None else token_lists(text, tokeniser, tokenized):
        counts.update(map(NewWord, sentence))

    frequent = {new: count for new, count in counts.items() if count >= max(at_least, 1)}
    grammar, added = extend_lexicon(loaded.grammar, frequent)
    offered = counted(len({new.word for new in counts}), "different word")
    notes = [f"Extended the lexicon with {len(added):,} of {offered}."]
    if split:
        notes.append(f"Left out what is not one token for this grammar: {list_some(split)}.")
    files = tuple(source.name for source in loaded.sources)
    return Extension(grammar, _credits(loaded.sources), tuple(notes), files)


def _credits(sources: Iterable[SourceFile]) -> str:
    """Return the comments that *sources* begin with, since one file takes the place of all."""
    headers = []
    for source in sources:
        lines = source.text.partition("\n\n")[0].split("\n")
        comment = takewhile(lambda line: line.startswith("#"), lines)
        headers.append("\n".join(line[1:].removeprefix(" ") for line in comment))
    # A file that begins with a fit's title is one that the next fit may replace.
    return "\n\n".join(each for each in headers if each and not each.startswith(MODULE_TITLE))
