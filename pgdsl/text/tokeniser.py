"""Turns displayed words into one grammar's own tokens."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import attrs

from pgdsl.grammar.settings import LetterCase, Settings, Tokenisation
from pgdsl.text.cuts import Cutter
from pgdsl.text.tokens import BRACKET_NAMES, fold_marks, is_mark, split_clitics, split_word

_WORDS_REMEMBERED = 2**16
_HAS_TYPOGRAPHIC_FORM = re.compile(r"""["'-]|\.\.\.""")
_OPENING_QUOTES = {"``", ",,", "`", "“", "‘", "„", "‚", "«", "‹"}

_Scorer = Callable[[Sequence[str]], Sequence[float]]


class Piece(NamedTuple):
    """Part of a displayed word, and the grammar's token for it. A skipped mark has none."""

    text: str
    token: str | None


class Word(NamedTuple):
    """A displayed word as the grammar reads it. *unknown* has the texts outside the lexicon."""

    pieces: tuple[Piece, ...]
    tokens: tuple[str, ...]
    skipped: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()


class Tokeniser:
    """Follows a grammar's ``%tokens`` and ``%case``, and works out each distinct word once.

    An *open_vocabulary* has classes for unknown words. With *tags*, a word is a category, alone
    or after a slash, and the *mark_tags* are those of punctuation.

    A lexicon of dictionary spellings may have both *Sie* and *sie*, which look alike as the first
    word. Given *surprisal_of*, which scores tokens, the grammar decides between them.
    """

    def __init__(
        self,
        vocabulary: Collection[str],
        settings: Settings,
        *,
        open_vocabulary: bool = False,
        tokenized: bool = False,
        tags: bool = False,
        mark_tags: Collection[str] = (),
        surprisal_of: _Scorer | None = None,
    ) -> None:
        if tokenized or tags:
            settings = attrs.evolve(settings, tokenisation=Tokenisation.SPACES)
        self.vocabulary = vocabulary
        self.settings = settings
        self.tags, self._mark_tags = tags, mark_tags
        self._surprisal_of = surprisal_of if settings.letter_case is LetterCase.AUTO else None
        # Only a grammar that models punctuation has learnt what a rare mark costs.
        self._skips_marks = not (open_vocabulary and any(stop in vocabulary for stop in ".。।"))
        #: A known word is read apart from these at its edge, whether or not the lexicon has them.
        self._spare_marks = (".", "-", "/") if self._skips_marks else ("-", "/")
        self._cutter = None
        if settings.tokenisation is Tokenisation.LEARNED:
            self._cutter = Cutter(vocabulary, settings.cuts)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_read"}

    @cached_property
    def _read(self) -> Callable[..., Word]:
        return lru_cache(_WORDS_REMEMBERED)(self.read_word)

    @property
    def language(self) -> str | None:
        return self.settings.language

    @property
    def splits_words(self) -> bool:
        """Whether a displayed word can be more than one token."""
        return self.settings.tokenisation is not Tokenisation.SPACES

    def is_mark(self, text: str) -> bool:
        """Return whether a token or a displayed word is punctuation, or has a tag of that."""
        if not self.tags:
            return is_mark(text)
        (tag,) = self.read_word(text).tokens
        return tag in self._mark_tags or is_mark(tag)

    def read_sentence(self, words: Sequence[str]) -> list[Word]:
        """Return one reading for each of *words*, of which there is at least one."""
        readings = list(map(self._read, words))
        first, last = 0, len(words) - 1
        while first < last and not words[first][0].isalnum() and is_mark(words[first]):
            first += 1
        readings[last] = self._read(words[last], first=first == last, final=True)
        if first < last:
            readings[first] = self._read(words[first], first=True)
        if self._surprisal_of and words[first] != words[first].lower():
            readings[first] = self._likelier_opening(readings, first, self._surprisal_of)
        return readings

    def _likelier_opening(self, readings: list[Word], first: int, surprisal_of: _Scorer) -> Word:
        """Return the word at *first* in the spelling under which the sentence is likelier."""

        def misfit(opening: Word) -> tuple[int, float]:
            words = *readings[:first], opening, *readings[first + 1 :]
            reached = _finite(surprisal_of([token for word in words for token in word.tokens]))
            return -len(reached), sum(reached)

        pieces = readings[first].pieces
        at = next((n for n, piece in enumerate(pieces) if not is_mark(piece.text)), 0)
        openings = [
            self._word_of((*pieces[:at], pieces[at]._replace(token=token), *pieces[at + 1 :]))
            for token in self._opening_spellings(pieces[at].text)
        ]
        return min(openings, key=misfit, default=readings[first])

    def with_viable_opening(self, tokens: list[str]) -> list[str]:
        """Return *tokens*, without the first one's capital if the grammar then gets further."""
        score = self._surprisal_of
        if not (score and tokens and tokens[0] and (both := self._opening_spellings(tokens[0]))):
            return tokens
        versions = ([each, *tokens[1:]] for each in both)
        return max(versions, key=lambda each: (len(_finite(score(each))), each == tokens))

    def _opening_spellings(self, text: str) -> list[str]:
        """Return the two words that *text* can be at the start of a sentence, or else none."""
        spellings = {text, text[0].lower() + text[1:]}
        is_either = len(spellings) > 1 and all(each in self.vocabulary for each in spellings)
        return sorted(spellings) if is_either else []

    def read_word(self, text: str, *, first: bool = False, final: bool = False) -> Word:
        """Return the reading of a word that may be the *first* or *final* one of its sentence."""
        if self.tags:
            word, _, tag = text.rpartition("/")
            tag = tag if word and tag else text
            return Word((Piece(text, tag),), (tag,))
        token = None if self._cutter else self._find(text, first=first)
        holds_stop = final and text[-1] == "." and "." in self.vocabulary and not is_mark(text)
        if token is not None and not (holds_stop and self.splits_words):
            return Word((Piece(text, token),), (token,))
        if self._cutter or (self.splits_words and not text.isalnum()):
            pieces = tuple(self._split(text, first=first, final=final))
        else:
            pieces = tuple(self._read_part(fold_marks(text) or text, first=first))
        return self._word_of(pieces)

    def _word_of(self, pieces: tuple[Piece, ...]) -> Word:
        return Word(
            pieces,
            tokens=tuple(token for _, token in pieces if token is not None),
            skipped=tuple(part for part, token in pieces if token is None),
            unknown=tuple(part for part, token in pieces if token and token not in self.vocabulary),
        )

    def _split(self, text: str, *, first: bool, final: bool) -> list[Piece]:
        if self._cutter:
            parts = self._cutter.cut(fold_marks(text), final=final) if fold_marks(text) else []
        else:
            parts = split_word(text, self.settings.tokenisation, final=final)
        pieces: list[Piece] = []
        opening = True
        for index, part in enumerate(parts):
            if is_mark(part):
                token = self._find(part, first=False, opening=opening)
                pieces.append(Piece(part, token or (None if self._skips_marks else part)))
                continue
            at_start, opening = first and opening, False
            # An abbreviation at the end of a sentence shares its stop with the sentence.
            if parts[index + 1 : index + 2] == ["."] and self._find(part, first=at_start) is None:
                token = self._find(f"{part}.", first=at_start)
                if token is not None:
                    pieces.append(Piece(part, token))
                    continue
            pieces += self._read_part(part, first=at_start)
        return pieces or [Piece(text, None)]

    def _read_part(self, part: str, *, first: bool) -> list[Piece]:
        """Return *part* as a token, as several that the lexicon knows, or as an unknown one."""
        if (token := self._find(part, first=first)) is not None:
            return [Piece(part, token)]
        for texts in self._divisions(part):
            pieces = [
                Piece(text, self._find(text, first=first and index == 0))
                for index, text in enumerate(texts)
            ]
            if all(
                token or (text in self._spare_marks and len(texts) == 2) for text, token in pieces
            ):
                return [
                    Piece(text, token or (None if self._skips_marks else text))
                    for text, token in pieces
                ]
        return [Piece(part, part.lower() if self._lowers_everything else part)]

    def _divisions(self, part: str) -> list[list[str]]:
        if self._cutter or not self.splits_words:
            return []
        # A line on a screen may break at a hyphen, and *pre- and post-war* leaves one too.
        divisions = [[part[:-1], part[-1]]] if len(part) > 2 and part[-1] in ".-/" else []
        if len(part) > 2 and part[0] == "-" and part[1].isalpha():
            divisions.append(["-", part[1:]])
        if self.settings.tokenisation is not Tokenisation.PUNCTUATION:
            divisions.append(split_clitics(part))
        if self.settings.tokenisation is Tokenisation.AUTO:
            divisions.append(re.split(r"(?<=\w)([-/])(?=\w)", part))
        return [division for division in divisions if len(division) > 1]

    def _find(self, text: str, *, first: bool, opening: bool = False) -> str | None:
        """Return the lexicon's spelling of *text*, if it has one."""
        case = self.settings.letter_case
        spelling = text.lower() if case is LetterCase.LOWER else text
        if spelling in self.vocabulary:
            if first and (score := self._surprisal_of) and (both := self._opening_spellings(text)):
                return min(both, key=lambda each: score([each])[0])
            return spelling
        if not spelling.isalnum() and (token := self._respell(spelling, opening=opening)):
            return token
        if case is LetterCase.AUTO and text != text.lower() and (first or self._lowers_everything):
            uncapitalised = text[0].lower() + text[1:]
            if uncapitalised in self.vocabulary:
                return uncapitalised
            return self._find(text.lower(), first=False)
        return None

    def _respell(self, text: str, *, opening: bool) -> str | None:
        folded = fold_marks(text)
        if folded in self.vocabulary:
            return folded
        if name := BRACKET_NAMES.get(folded):
            spellings = [s for s in (f"-{name}-", f"-{name.lower()}-") if s in self.vocabulary]
        elif _HAS_TYPOGRAPHIC_FORM.search(folded):
            spellings = self._typographic_spellings.get(folded, [])
        else:
            return None
        return max(spellings, key=lambda s: (s in _OPENING_QUOTES) == opening, default=None)

    @cached_property
    def _typographic_spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for word in sorted(word for word in self.vocabulary if not word.isalnum()):
            if (folded := fold_marks(word)) != word:
                spellings.setdefault(folded, []).append(word)
        return spellings

    @cached_property
    def _lowers_everything(self) -> bool:
        if self.settings.letter_case is not LetterCase.AUTO:
            return self.settings.letter_case is LetterCase.LOWER
        letters = "".join(self.vocabulary)
        return letters == letters.lower()


def _finite(surprisals: Sequence[float]) -> list[float]:
    return [each for each in surprisals if each < math.inf]
