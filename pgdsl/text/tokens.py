"""The conventions by which a displayed word falls into tokens, whatever the lexicon."""

import re
import unicodedata

from pgdsl.grammar.settings import Tokenisation

_FOLDED = str.maketrans(
    dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‘’‚‛‹›`´ʼ", "'")
    | dict.fromkeys("–—―", "--")
    | dict.fromkeys("‐‑−", "-")
    | {"…": "..."}
    # The soft hyphen, the zero-width space, direction marks, the word joiner, the byte-order mark.
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
)
#: The Penn Treebank writes ``-LRB-`` for a left round bracket.
BRACKET_NAMES = {"(": "LRB", ")": "RRB", "[": "LSB", "]": "RSB", "{": "LCB", "}": "RCB"}
_SPELT_MARKS = {"`", "``", "´", *(f"-{name}-" for name in BRACKET_NAMES.values())}
_STOPS = ".?!…。？！।؟"
_TYPED_QUOTE = re.compile("``|''|,,")

# These are tokens wherever they stand. A comma or a colon between digits belongs to a number.
_BREAK = re.compile(r'(\.{2,}|-{2,}|["()\[\]{};!?¿¡]|(?<!\d),|,(?!\d)|(?<!\d):(?!//)|:(?![\d/]))')
_ADDRESS = re.compile(r"(?:\w{1,16}://|www\.)\S*[\w/]")
_LEADING_MARKS = "'*$€£#"
_TRAILING_MARKS = "'*%:"
_CLITIC = re.compile(r"(?i)(.*\w)(n't|'s|'re|'ve|'ll|'d|'m)")
_FUSED = re.compile(r"(?i)(can)(not)|(gon|wan)(na)|(got)(ta)|(gim|lem)(me)")
# Dutch 's, 't and 'n, English 'em and '90s, and clitics that already stand alone.
_ELISION = re.compile(r"(?i)'(?:[stnkmrd]|ns|ie|em|re|ve|ll|til|\d\ds?)(?:-.+)?")


def fold_marks(text: str) -> str:
    """Return *text* with plain quotes, ``--`` for a dash, ``...`` and no invisible characters."""
    if text.isascii() and "`" not in text and "''" not in text and ",," not in text:
        return text
    return _TYPED_QUOTE.sub('"', unicodedata.normalize("NFC", text)).translate(_FOLDED)


def is_mark(token: str) -> bool:
    """Return whether *token* is nothing but punctuation. ``%``, ``&`` and ``$`` stand for words."""
    if token[:1].isalnum():
        return False
    if token.upper() in _SPELT_MARKS:
        return True
    return all(unicodedata.category(mark)[0] == "P" and mark not in "%&#@§‰" for mark in token)


def is_stop(token: str) -> bool:
    """Return whether *token* is nothing but marks that can end a sentence."""
    return not token.strip(_STOPS)


def split_word(word: str, tokenisation: Tokenisation, *, final: bool = False) -> list[str]:
    """Return the tokens of *word*, with their marks folded. Hyphens and slashes stay inside.

    A stop belongs to its abbreviation unless *word* is the *final* one of its sentence.
    """
    if tokenisation is Tokenisation.SPACES:
        return [word]
    word = fold_marks(word)
    clitics = tokenisation is Tokenisation.PENN
    if word.isalpha() and not _FUSED.fullmatch(word):
        return [word]
    if address := _ADDRESS.search(word):
        before, after = word[: address.start()], word[address.end() :]
        pieces = [*_BREAK.split(before), address[0], *_BREAK.split(after)]
    else:
        pieces = _BREAK.split(word)
    pieces = [piece for piece in pieces if piece]
    last = max((index for index, piece in enumerate(pieces) if not is_mark(piece)), default=-1)
    tokens = []
    for index, piece in enumerate(pieces):
        ends_sentence = final and index == last and not {"?", "!", "."} & set(pieces[index + 1 :])
        tokens += _split_edges(piece, clitics=clitics, final=ends_sentence)
    return tokens


def _split_edges(piece: str, *, clitics: bool, final: bool) -> list[str]:
    if not piece.strip(".") or not piece.strip("-"):
        return [piece]
    start, end = 0, len(piece)
    while end > start and (
        piece[end - 1] in _TRAILING_MARKS
        or (piece[end - 1] == "." and (final or not piece[start : end - 1][-1:].isalnum()))
    ):
        end -= 1
    while start < end and piece[start] in _LEADING_MARKS:
        if _ELISION.fullmatch(piece, start, end):
            break
        start += 1
    core = piece[start:end]
    inner = split_clitics(core) if clitics else [core]
    return [*piece[:start], *filter(None, inner), *piece[end:]]


def split_clitics(word: str) -> list[str]:
    """Return *word* as the Penn Treebank divides it: *did n't*, *owl 's*, *can not*."""
    clitics: list[str] = []
    while len(clitics) < 3 and "'" in word and (parts := _CLITIC.fullmatch(word)):
        word = parts[1]
        clitics.insert(0, parts[2])
    fused = _FUSED.fullmatch(word)
    return [*(filter(None, fused.groups()) if fused else [word]), *clitics]
