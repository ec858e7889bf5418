"""Reads parsed text, and counts each word with its branches. No grammar is needed for this."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations, islice
from operator import itemgetter
from os import PathLike
from typing import NamedTuple

import attrs

from pgdsl.compute.collection import collection_paused
from pgdsl.errors import InputError
from pgdsl.fitting.corpus.relations import Relations, choose_relations
from pgdsl.fitting.corpus.trees import Node, nodes_of
from pgdsl.io.files import StrPath
from pgdsl.prose import counted
from pgdsl.treebanks.formats.conllu import DependencySentence, read_dependencies
from pgdsl.treebanks.sources import read_documents, unbroken

#: The sentences from which the scheme of relations is told.
_SAMPLE_SENTENCES = 200
_PROGRESS_STEP = 1000
CLAUSE = "S"
_LOOK = itemgetter(0, 1, 2, 3)


class Branch(NamedTuple):
    """A branch as its governor sees it.

    If the governor has to choose among its *functions*, the whole *use* is here, and is counted
    nowhere else. Otherwise only a word that is no phrase, such as a particle, has its *lemma*.
    """

    functions: tuple[str, ...]
    category: str
    features: tuple[str, ...]
    lemma: str = ""
    use: "Use | None" = None


class Use(NamedTuple):
    """A word with its branches. *frames* are those it may have if the grammar does not list it.

    Only a word with no such frames has its *form*, by which a function word is found.
    """

    function: str
    category: str
    lemma: str
    form: str
    frames: tuple[str, ...]
    features: tuple[str, ...]
    branches: tuple[Branch, ...]


class Form(NamedTuple):
    """One spelling of a word of an open class. The class is known by its first frame, *kind*."""

    kind: str
    lemma: str
    text: str
    features: tuple[str, ...]


#: The function of a branch, and its features.
Sister = tuple[str, tuple[str, ...]]


@attrs.define
class Observations:
    """What a corpus shows. *orders* counts each pair of a clause's phrases, as they came."""

    scheme: str
    sentences: int = 0
    uses: Counter[Use] = attrs.Factory(Counter)
    forms: Counter[Form] = attrs.Factory(Counter)
    #: Every word of the text, in lower case.
    spellings: Counter[str] = attrs.Factory(Counter)
    orders: Counter[tuple[Sister, Sister]] = attrs.Factory(Counter)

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
    found = Observations(table.name)
    with collection_paused():
        for sentence in chain(sample, sentences):
            _count(sentence, table, found)
            if found.sentences % _PROGRESS_STEP == 0:
                advance(_PROGRESS_STEP)
    return found


def _read_sentences(paths: Iterable[StrPath]) -> Iterator[DependencySentence]:
    for document in read_documents(paths):
        if document.named or ".conll" in document.name.lower():
            yield from unbroken(read_dependencies(document))


def _count(sentence: DependencySentence, table: Relations, found: Observations) -> None:
    found.sentences += 1
    found.spellings.update([token.word.lower() for token in sentence.tokens])
    nodes = [node for node in nodes_of(sentence.tokens, table) if node.category]
    found.uses.update([_use(node) for node in nodes if len(node.functions) < 2])
    found.forms.update(
        [
            Form(node.meaning.frames[0], node.lemma, node.form, node.meaning.word_features)
            for node in nodes
            if node.meaning.frames
        ]
    )
    for node in nodes:
        if node.category == CLAUSE and "finite" in node.meaning.word_features:
            _count_orders(node, found)


def _features(node: Node) -> tuple[str, ...]:
    return node.meaning.word_features + node.phrase_features


def _use(node: Node) -> Use:
    frames = node.meaning.frames
    return Use(
        node.functions[-1] if node.functions else "",
        node.category,
        node.lemma,
        "" if frames else node.form,
        frames,
        _features(node),
        tuple(sorted([_branch(each) for each in node.branches if each.functions], key=_LOOK)),
    )


def _branch(node: Node) -> Branch:
    if not node.category:
        return Branch(node.functions, "", (), node.lemma.lower())
    # A frame selects its complement by the verb's form. A noun's case follows from its function.
    features = _features(node) if node.category == CLAUSE else ()
    use = _use(node) if len(node.functions) > 1 else None
    return Branch(node.functions, node.category, features, "", use)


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
                phrases.append(branch)
    is_verb_final = all(each.position < verb.position for each in phrases)
    midfield = [each for each in phrases if is_verb_final or each.position > verb.position]
    midfield.sort(key=lambda each: each.position)
    kinds = [(each.functions[0], each.meaning.word_features) for each in midfield]
    found.orders.update(combinations(kinds, 2))
