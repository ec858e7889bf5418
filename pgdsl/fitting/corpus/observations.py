"""Reads parsed text, and counts each word with its branches. No grammar is needed for this."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, combinations, count, islice
from operator import attrgetter
from os import PathLike
from typing import NamedTuple

import attrs

from pgdsl.compute.collection import collection_paused
from pgdsl.errors import InputError
from pgdsl.fitting.corpus.relations import Meaning, Relations, choose_relations
from pgdsl.fitting.corpus.trees import CLAUSE, Node, nodes_of
from pgdsl.grammar.frames import FIRST_CONJUNCT
from pgdsl.io.files import StrPath
from pgdsl.prose import counted
from pgdsl.treebanks.formats.conllu import DependencySentence, Token, read_dependencies
from pgdsl.treebanks.sources import read_documents, unbroken

#: The sentences from which the scheme of relations is told.
_SAMPLE_SENTENCES = 200
_PROGRESS_STEP = 1000
#: Ten in a million words.
_USUAL_FREQUENCY = 1e-5
_NUMBER = attrgetter("number")
PARTICLE = ("PRT",)
#: The marks of the phrases that stand before the midfield in any clause.
_OPERATORS = frozenset({"+REL", "+WH"})


@attrs.frozen(eq=False)
class Branch:
    """A branch as its governor sees it. Equal ones are one object, and numbered as they are met.

    If the governor has to choose among its *functions*, the whole *use* is here, and is counted
    nowhere else. Otherwise only a word that is no phrase, such as a particle, has its *lemma*.
    """

    number: int
    functions: tuple[str, ...]
    category: str
    features: tuple[str, ...]
    lemma: str
    use: "Use | None"


@attrs.frozen(eq=False)
class Shape:
    """All that is known of a word in its sentence but its spelling. Equal ones are one object."""

    function: str
    category: str
    meaning: Meaning
    phrase_features: tuple[str, ...]
    branches: tuple[Branch, ...]

    @cached_property
    def particle(self) -> str:
        return next((each.lemma for each in self.branches if each.functions == PARTICLE), "")


class Use(NamedTuple):
    """A word with its branches."""

    shape: Shape
    lemma: str
    form: str


class Reference(NamedTuple):
    """A word of an open class, and the *features* that a pronoun shows it to have."""

    kind: str
    form: str
    features: tuple[str, ...]
    is_relative: bool


#: The function of a branch, and its features.
Sister = tuple[str, tuple[str, ...]]


@attrs.define
class Observations:
    """What a corpus shows. *orders* counts each pair of a clause's phrases, as they came."""

    scheme: str
    sentences: int = 0
    uses: Counter[Use] = attrs.Factory(Counter)
    references: Counter[Reference] = attrs.Factory(Counter)
    #: Every word of the text, as it is written.
    spellings: Counter[str] = attrs.Factory(Counter)
    orders: Counter[tuple[Sister, Sister]] = attrs.Factory(Counter)

    @property
    def categories(self) -> set[str]:
        return {use.shape.category for use in self.uses}

    @property
    def open_frames(self) -> set[str]:
        """The frames of content words."""
        return {name for each in {use.shape.meaning for use in self.uses} for name in each.frames}

    @property
    def word_unit(self) -> float:
        """The count of a content word that weighs 1, as one does that a user adds."""
        return max(1.0, self.spellings.total() * _USUAL_FREQUENCY)

    @property
    def summary(self) -> str:
        words = counted(self.spellings.total(), "word")
        return f"{counted(self.sentences, 'sentence')}, {words}, with {self.scheme} relations"


def observe(
    paths: StrPath | Iterable[StrPath],
    relations: StrPath | None = None,
    advance: Callable[[int], None] = lambda sentences: None,
) -> Observations:
    """Return the counts of the CoNLL-U files at or under *paths*."""
    sentences = _read_sentences([paths] if isinstance(paths, str | PathLike) else paths)
    sample = list(islice(sentences, _SAMPLE_SENTENCES))
    if not sample:
        raise InputError("there is no parsed sentence in these files", "give CoNLL-U files.")
    table = choose_relations(relations, [token for each in sample for token in each.tokens])
    counter = _Counter(table)
    with collection_paused():
        for sentence in chain(sample, sentences):
            counter.count(sentence.tokens)
            if counter.found.sentences % _PROGRESS_STEP == 0:
                advance(_PROGRESS_STEP)
    return counter.found


def _read_sentences(paths: Iterable[StrPath]) -> Iterator[DependencySentence]:
    for document in read_documents(paths):
        if document.named or ".conll" in document.name.lower():
            yield from unbroken(read_dependencies(document))


class _Counter:
    def __init__(self, table: Relations) -> None:
        self._table = table
        self.found = Observations(table.name)
        self._shape = cache(Shape)
        numbers = count()
        self._branch_with = cache(lambda *fields: Branch(next(numbers), *fields))

    def count(self, tokens: Sequence[Token]) -> None:
        found = self.found
        found.sentences += 1
        found.spellings.update([token.word for token in tokens])
        nodes = [node for node in nodes_of(tokens, self._table) if node.category]
        unplaced = _wh_outside_questions(nodes)
        found.uses.update(
            [self._use(node, node not in unplaced) for node in nodes if len(node.functions) < 2]
        )
        for node in nodes:
            if node.category == CLAUSE and "finite" in node.meaning.word_features:
                _count_orders(node, found)
            elif (noun := node.antecedent) and noun.meaning.frames:
                shown = node.meaning.antecedent, node.is_relative
                found.references[Reference(noun.meaning.frames[0], noun.form, *shown)] += 1

    def _use(self, node: Node, is_placed: bool = True) -> Use:
        branches = [self._branch(each) for each in node.branches if each.functions]
        branches.sort(key=_NUMBER)
        function = node.functions[-1] if node.functions and is_placed else ""
        shape = self._shape(
            function, node.category, node.meaning, node.phrase_features, tuple(branches)
        )
        return Use(shape, node.lemma, node.form)

    def _branch(self, node: Node) -> Branch:
        if not node.category:
            return self._branch_with(node.functions, "", (), node.lemma.lower(), None)
        # A frame selects a clause by its form. A noun's case follows from its function.
        features = _clause_features(node) if node.category == CLAUSE else ()
        use = self._use(node) if len(node.functions) > 1 else None
        return self._branch_with(node.functions, node.category, features, "", use)


def _wh_outside_questions(nodes: Sequence[Node]) -> set[Node]:
    """Return the wh-phrases that ask nothing, as in *what he did was wrong*.

    A grammar has them only in questions, so counting these would crowd out its yes-no questions.
    """
    phrases = {n for n in nodes if "+WH" in n.meaning.word_features and not n.is_relative}
    asked = [node for node in nodes if "interrogative" in node.phrase_features] if phrases else []
    for node in asked:
        asked += node.branches
    return phrases.difference(asked)


def _clause_features(clause: Node) -> tuple[str, ...]:
    """Joined clauses have the form of the first."""
    verb = clause
    while verb.branches and verb.branches[0].functions == (FIRST_CONJUNCT,):
        verb = verb.branches[0]
    return verb.meaning.word_features + clause.phrase_features


def _count_orders(verb: Node, found: Observations) -> None:
    """Count the pairs among the noun phrases of a verb and of the bare verbs below it.

    A phrase before the verb of a main clause is left out, as it is not in the midfield.
    """
    verbs, phrases = [verb], []
    for each in verbs:
        for branch in each.branches:
            if branch.category == CLAUSE and branch.functions == ("CMP",):
                verbs += [branch] * ("finite" not in branch.meaning.word_features)
            elif branch.category == "NP" and len(branch.functions) == 1:
                phrases += [branch] * _OPERATORS.isdisjoint(branch.meaning.word_features)
    if len(phrases) < 2:
        return
    is_verb_final = all(each.position < verb.position for each in phrases)
    midfield = [each for each in phrases if is_verb_final or each.position > verb.position]
    midfield.sort(key=lambda each: each.position)
    kinds = [(each.functions[0], each.meaning.word_features) for each in midfield]
    found.orders.update(combinations(kinds, 2))
