"""The table that says what a parser's relations and tags are in a mobile."""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import attrs

from pgdsl.errors import InputError, suggest_name
from pgdsl.io.files import StrPath
from pgdsl.io.locations import GRAMMARS
from pgdsl.io.tables import read_table
from pgdsl.treebanks.formats.conllu import Token

_FOLDER = GRAMMARS / "data" / "relations"
#: The rows that turn the features of CoNLL-U into a grammar's. They follow those of any table.
_MORPHOLOGY = "morphology"
_COLUMNS = (
    *("word", "head", "function", "moves", "category", "frames", "features", "lemma", "adds"),
    *("doubts", "antecedent"),
)
#: The parts of a tag that are compared in lower case.
_IN_LOWER_CASE = re.compile(r"(?i)^(rel=.*|has=[^/]*)|\b(lemma|form)=.*")
#: A table suits a corpus if it names the relations of this share of the words.
_LEAST_SHARE_KNOWN = 0.6

#: A set of the tags that a table names, with a bit for each.
Tags = int
#: For each term of a test: whether a word must have any of the tags, or none.
_Test = tuple[tuple[bool, frozenset[str]], ...]


class Move(StrEnum):
    """How a mobile differs from the dependency tree at one word."""

    STAYS = ""
    #: The word governs its head, which gets the row's function: an auxiliary, a preposition.
    ABOVE = "above"
    #: The branch belongs to the highest verb that has gone above its head: a subject.
    UP = "up"
    #: The branch belongs to its head's head: the object in *saw him leave*.
    OUT = "out"
    CONJUNCT = "conjunct"
    CONJUNCTION = "conjunction"


class _Row(NamedTuple):
    word: _Test
    head: _Test
    functions: tuple[str, ...]
    moves: Move
    category: str
    frames: tuple[str, ...]
    features: tuple[str, ...]
    lemma: str
    adds: tuple[str, ...]
    doubts: tuple[str, ...]
    antecedent: tuple[str, ...]


@attrs.frozen(eq=False)
class Meaning:
    """What all the rows that fit a word come to.

    Of its *functions*, it has the first that its governor can take. *frames* are those that a word
    may have which the grammar does not list. *rank* orders the words that go above one head.
    """

    functions: tuple[str, ...] = ()
    moves: Move = Move.STAYS
    rank: int = 0
    category: str = ""
    frames: tuple[str, ...] = ()
    word_features: tuple[str, ...] = ()
    #: Those that come with its relation, and so belong to the whole phrase.
    phrase_features: tuple[str, ...] = ()
    lemma: str = ""
    #: The function, category and lemma of a branch that the text does not spell.
    adds: tuple[str, ...] = ()
    #: The frames and features for which this use of the word is poor evidence.
    doubts: tuple[str, ...] = ()
    #: The features that a pronoun shows its antecedent to have.
    antecedent: tuple[str, ...] = ()


class Relations:
    """One table. A word's tags are cut down to those that it names, so few cases are worked out."""

    def __init__(self, name: str, rows: Sequence[_Row]) -> None:
        self.name = name
        self._rows = rows
        named = sorted({tag for row in rows for _, tags in row.word + row.head for tag in tags})
        self._bits = {tag: 1 << number for number, tag in enumerate(named)}
        self._spellings = {
            term.partition("=")[2]
            for tag in named
            for term in tag.split("/", 1)
            if term.startswith(("lemma=", "form="))
        }
        self._own_tags: dict[tuple[str, ...], tuple[Tags, Tags]] = {}
        #: The tags that any row asks of a head.
        self.of_heads = self.tags(tag for row in rows for _, tags in row.head for tag in tags)
        self._of_relations = self.tags(tag for tag in named if tag.startswith("rel="))
        self._rows_for_word = cache(self._passing([row.word for row in rows]))
        self._rows_for_head = cache(self._passing([row.head for row in rows]))
        self._combine = cache(self._combine_rows)
        self._meaning_with = cache(Meaning)

    def tags(self, names: Iterable[str]) -> Tags:
        return sum({self._bits.get(name, 0) for name in names})

    def tags_of(self, token: Token) -> tuple[Tags, Tags]:
        """Return the tags of *token* itself, and those that it gives its head."""
        lemma, form = token.lemma.lower(), token.word.lower()
        key = (
            token.tag,
            token.fine_tag,
            token.columns.get("FEATS", ""),
            token.relation,
            lemma if lemma in self._spellings else "",
            form if form in self._spellings else "",
        )
        if (found := self._own_tags.get(key)) is None:
            relation = token.relation.lower()
            tags = {token.tag, *token.fine_tag.split("|"), f"lemma={key[4]}", f"form={key[5]}"}
            for name, values in token.features.items():
                tags.update(f"{name}={value}" for value in values.split(","))
            # A subtype, such as obl:tmod, is also its main type.
            relations = {relation, relation.partition(":")[0]}
            given = {
                f"has={r}{detail}" for r in relations for detail in ("", *(f"/{t}" for t in tags))
            }
            tags.update(f"rel={each}" for each in relations)
            found = self._own_tags[key] = self.tags(tags), self.tags(given)
        return found

    def meaning(self, word: Tags, head: Tags) -> Meaning:
        """Return the meaning of a word. Equal meanings are one object."""
        return self._combine(self._rows_for_word(word) & self._rows_for_head(head))

    def _passing(self, tests: Sequence[_Test]) -> Callable[[Tags], int]:
        """Return a function that gives a bit for each of *tests* that some tags pass."""
        masks = [[(wanted, self.tags(any_of)) for wanted, any_of in test] for test in tests]

        def passed(tags: Tags) -> int:
            bits = 0
            for number, test in enumerate(masks):
                for wanted, any_of in test:
                    if bool(tags & any_of) is not wanted:
                        break
                else:
                    bits |= 1 << number
            return bits

        return passed

    def _combine_rows(self, chosen: int) -> Meaning:
        rows = [row for number, row in enumerate(self._rows) if chosen >> number & 1]
        placing = next((row for row in rows if row.functions or row.moves), None)
        classing = next((row for row in rows if row.category), None)
        return self._meaning_with(
            tuple(name for name in placing.functions if name != "-") if placing else (),
            placing.moves if placing else Move.STAYS,
            self._rows.index(placing) if placing else 0,
            classing.category.strip("-") if classing else "",
            classing.frames if classing else (),
            tuple(f for row in rows if not _tests_relation(row) for f in row.features),
            tuple(f for row in rows if _tests_relation(row) for f in row.features),
            next((row.lemma for row in rows if row.lemma), ""),
            next((row.adds for row in rows if row.adds), ()),
            tuple(sorted({name for row in rows for name in row.doubts})),
            next((row.antecedent for row in rows if row.antecedent), ()),
        )

    def share_known(self, tokens: Sequence[Token]) -> float:
        """Return the share of *tokens* whose relation the table names."""
        known = sum(bool(self.tags_of(each)[0] & self._of_relations) for each in tokens)
        return known / max(len(tokens), 1)


def _tests_relation(row: _Row) -> bool:
    return any(tag.startswith("rel=") for _, tags in row.word for tag in tags)


def bundled_relations() -> dict[str, Path]:
    """Return the file of each bundled table, by the name of its scheme."""
    return {path.stem: path for path in sorted(_FOLDER.glob("*.tsv")) if path.stem != _MORPHOLOGY}


def choose_relations(name_or_path: StrPath | None, sample: Sequence[Token]) -> Relations:
    """Return the named table, or else the bundled one that knows most relations of *sample*.

    Of tables that know as many, that for Universal Dependencies is taken.
    """
    names = [name_or_path] if name_or_path else ["ud", *bundled_relations()]
    best = max(map(read_relations, names), key=lambda each: each.share_known(sample))
    if (share := best.share_known(sample)) < _LEAST_SHARE_KNOWN:
        raise InputError(
            f"the table {best.name} names the relations of only {share:.0%} of the words",
            hint=f"give --relations a table for this text's scheme; there are some in {_FOLDER}.",
        )
    return best


def read_relations(name_or_path: StrPath) -> Relations:
    """Return a bundled table or a file's, with the rows on morphology after its own."""
    bundled, name = bundled_relations(), str(name_or_path)
    if name not in bundled and not Path(name).exists():
        hint = suggest_name(name, bundled) or f"the bundled tables are {', '.join(bundled)}."
        raise InputError(f"there is no table of relations called {name}", hint)
    paths = bundled.get(name, Path(name)), _FOLDER / f"{_MORPHOLOGY}.tsv"
    return Relations(name, [row for path in paths for row in _read_rows(path)])


def _read_rows(path: Path) -> Iterable[_Row]:
    table = read_table(path)
    table.require("word")
    if not len(table):
        raise InputError(f"{table.name} has no rows below its header")
    columns = [table.texts(name) if table.find(name) else [""] * len(table) for name in _COLUMNS]
    for number, *cells in zip(table.row_numbers, *columns, strict=True):
        word, head, function, moves, category, frames, features, lemma, adds, *evidence = cells
        place = f"{table.name}, row {number}"
        if moves.lower() not in list(Move):
            hint = f"write {', '.join(list(Move)[1:])} or nothing."
            raise InputError(f"{place}: there is no move called {moves}", hint)
        if moves.lower() == Move.ABOVE and not function:
            raise InputError(f"{place}: the word's head has no function", "write one, such as CMP.")
        if adds and len(adds.split()) != 3:
            hint = "write a function, a category and a lemma, such as DET DP der."
            raise InputError(f"{place}: {adds} is not a branch to add", hint)
        yield _Row(
            _read_test(word),
            _read_test(head),
            tuple(function.replace("|", " ").split()),
            Move(moves.lower()),
            category,
            tuple(frames.split()),
            tuple(features.split()),
            lemma,
            tuple(adds.split()),
            *(tuple(cell.split()) for cell in evidence),
        )


def _read_test(text: str) -> _Test:
    """In ``rel=obj|iobj``, an alternative with no ``=`` repeats what precedes the first one's."""
    terms = []
    for term in text.split():
        first, *others = term.removeprefix("!").split("|")
        start = first[: first.rfind("=") + 1]
        written = (first, *(other if "=" in other else start + other for other in others))
        tags = {_IN_LOWER_CASE.sub(lambda found: found[0].lower(), tag) for tag in written}
        terms.append((not term.startswith("!"), frozenset(tags)))
    return tuple(terms)
