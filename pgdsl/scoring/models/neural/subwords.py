"""Cuts displayed words into a neural model's tokens, and tells which tokens begin a word."""

from bisect import bisect_right
from collections.abc import Container, Sequence
from itertools import accumulate
from typing import Any, Self

import attrs
import numpy as np

from pgdsl.errors import InputError
from pgdsl.text.tokeniser import Piece, Word
from pgdsl.text.tokens import fold_marks, is_mark


class Subword(str):
    """A token, as the text that it covers. Each byte of a letter shows the whole letter."""

    __slots__ = ("begins_word", "is_unknown", "number")
    number: int
    begins_word: bool
    is_unknown: bool

    @classmethod
    def of(cls, text: str, number: int, *, begins_word: bool, is_unknown: bool) -> Self:
        token = cls(text)
        token.number, token.begins_word, token.is_unknown = number, begins_word, is_unknown
        return token


class Subwords:
    """A model's vocabulary. A text follows the token *start*, and one of *ends* follows it."""

    def __init__(self, tokenizer: Any, config: Any, name: str) -> None:
        if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(
                f"{name} has no tokenizer that transformers can read as tokenizer.json"
            )
        self.name, self.backend = name, tokenizer.backend_tokenizer
        self.backend.no_truncation()
        self.backend.no_padding()
        # A stimulus that spells a special token, such as <s>, is only text.
        self.backend.encode_special_tokens = True
        settings = config.get_text_config()
        ends = _numbers(tokenizer.eos_token_id, getattr(settings, "eos_token_id", None))
        ends = ends or _numbers(tokenizer.sep_token_id)
        starts = _numbers(tokenizer.bos_token_id, tokenizer.cls_token_id)
        starts += _numbers(getattr(settings, "bos_token_id", None))
        if not ends:
            raise InputError(f"{name} has no token that marks the start or the end of a text")
        self.start: int = [*starts, *ends][0]
        self.ends = sorted({number for number in ends if number < len(tokenizer)})
        self.unknown = tokenizer.unk_token_id

        # Whatever its mark (GPT-2's Ġ, SentencePiece's ▁), such a token is decoded after a space.
        self._letter = self.backend.encode("a", add_special_tokens=False).ids[-1]
        self._spelling = self.backend.decode([self._letter])
        pairs = [[self._letter, number] for number in range(len(tokenizer))]
        spaced = f"{self._spelling} "
        texts = self.backend.decode_batch(pairs)
        self.begins_word = np.array([text.startswith(spaced) for text in texts])
        self.bare_spaces = {number for number, text in enumerate(texts) if text == spaced}
        self.begins_word[self.ends] = False
        self.words = _WholeWords(self)

    def spell(self, number: int) -> str:
        """Return the text of a token, with ``##`` before one that goes on with a word."""
        text = self.backend.decode([self._letter, number]).removeprefix(self._spelling)
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
        return text.removeprefix(" ") or "␣" if self.begins_word[number] else f"##{text}"


def _numbers(*settings: int | list[int] | None) -> list[int]:
    listed = (each if isinstance(each, list) else [each] for each in settings)
    return [number for numbers in listed for number in numbers if number is not None]


@attrs.frozen
class _WholeWords:
    """The words that are one token each, which are the commonest of the model's language."""

    subwords: Subwords

    def __contains__(self, word: object) -> bool:
        encode = self.subwords.backend.encode
        return len(encode(f"a {word}").ids) == len(encode("a").ids) + 1


@attrs.frozen
class SubwordReader:
    """The `WordReader` of a neural model. It reads the words with one space between them."""

    subwords: Subwords
    splits_words: bool
    language: str | None = None

    @property
    def vocabulary(self) -> Container[str]:
        return self.subwords.words

    def is_mark(self, text: str) -> bool:
        return is_mark(text)

    def read_sentence(self, words: Sequence[str]) -> list[Word]:
        text = " ".join(words)
        encoding = self.subwords.backend.encode(text, add_special_tokens=False)
        # A space belongs to the word after it.
        spaces = list(accumulate((len(word) + 1 for word in words), initial=-1))
        pieces: list[list[Piece]] = [[] for _ in words]
        tokens: list[list[str]] = [[] for _ in words]
        unknown: list[list[str]] = [[] for _ in words]
        done = 0
        for number, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            index, shown = bisect_right(spaces, start) - 1, text[start:end].strip() or "␣"
            if number in self.subwords.bare_spaces:  # Before a stop, it is part of that stop.
                shown = words[index] if is_mark(words[index]) else "␣"
            if " " in shown:
                raise InputError(
                    f'{self.subwords.name} has one token for "{shown}", so words have no surprisal'
                )
            piece = Piece(fold_marks(text[max(start, done) : end].strip()), shown)
            is_first, is_unknown = not tokens[index], number == self.subwords.unknown
            pieces[index].append(piece)
            tokens[index].append(
                Subword.of(shown, number, begins_word=is_first, is_unknown=is_unknown)
            )
            unknown[index] += [piece.text] * is_unknown
            done = end
        return [
            Word(tuple(own), tuple(subwords), (), tuple(lacking))
            if own
            else Word((Piece(word, None),), (), (word,))
            for word, own, subwords, lacking in zip(words, pieces, tokens, unknown, strict=True)
        ]
