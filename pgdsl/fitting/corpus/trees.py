"""From a dependency tree to as much of a mobile as a table of relations can make of it."""

from collections.abc import Sequence

import attrs

from pgdsl.fitting.corpus.relations import Meaning, Move, Relations
from pgdsl.grammar.frames import FIRST_CONJUNCT, LAST_CONJUNCT
from pgdsl.treebanks.formats.conllu import Token

#: What stands for the function of a whole sentence.
ROOT = "root"
#: The function of a relative clause, and the mark of its pronoun.
RELATIVE_CLAUSE, RELATIVE_MARK = "REL", "+REL"
SUBJECT, CLAUSE = "SUBJ", "S"
_BLANK = Meaning()
_ABOVE, _OUT = Move.ABOVE, Move.OUT


@attrs.define(eq=False, on_setattr=attrs.setters.NO_OP)
class Node:
    """A word of a mobile. One with no *functions* is in no slot that the table knows."""

    lemma: str
    form: str
    position: int
    meaning: Meaning
    category: str
    moves: Move
    branches: list["Node"]
    functions: tuple[str, ...] = ()
    phrase_features: tuple[str, ...] = ()
    #: For a pronoun that says something of its antecedent, that word.
    antecedent: "Node | None" = None

    @property
    def is_relative(self) -> bool:
        return RELATIVE_MARK in self.meaning.word_features


def nodes_of(tokens: Sequence[Token], relations: Relations) -> list[Node]:
    """Return a node for each word, with the nodes of its branches."""
    heads = [token.head or 0 for token in tokens]
    order = _bottom_up(heads)
    nodes = [
        Node(_lemma(token, each), token.word, token.position, each, each.category, each.moves, [])
        for token, each in zip(tokens, _meanings(tokens, heads, order, relations), strict=True)
    ]
    added = []
    for index in order:
        top = node = nodes[index]
        meaning, head = node.meaning, heads[index]
        if meaning.antecedent:
            node.antecedent = _find_antecedent(index, nodes, heads)
        if meaning.adds:
            function, category, lemma = meaning.adds
            added.append(
                Node(lemma, "", node.position, _BLANK, category, Move.STAYS, [], (function,))
            )
            node.branches.append(added[-1])
        # A word that goes above its head is moved when that is reached.
        if meaning.moves is not _ABOVE:
            for branch in node.branches:
                if branch.moves:
                    top = _raise(node)
                    top.moves = meaning.moves
                    break
            top.functions = meaning.functions if head else (ROOT,)
            top.phrase_features = meaning.phrase_features
        if head:
            governor = heads[head - 1] if meaning.moves is _OUT else 0
            nodes[(governor or head) - 1].branches.append(top)
    return nodes + added


def _lemma(token: Token, meaning: Meaning) -> str:
    return token.word if meaning.lemma == "form" else meaning.lemma or token.lemma or token.word


def _find_antecedent(index: int, nodes: Sequence[Node], heads: Sequence[int]) -> Node | None:
    """Return the noun that a relative pronoun's clause is on, or else the nearest subject."""
    is_relative = nodes[index].is_relative
    while head := heads[index]:
        functions = nodes[index].meaning.functions
        if is_relative:
            if RELATIVE_CLAUSE in functions:
                return nodes[head - 1]
        elif SUBJECT in functions:
            return None
        else:
            for sister, its_head in zip(nodes, heads, strict=True):
                if its_head == head and SUBJECT in sister.meaning.functions:
                    return sister
        index = head - 1
    return None


def _bottom_up(heads: Sequence[int]) -> list[int]:
    """Return the indices of the words, each before its head. Those in a cycle are left out."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for index, head in enumerate(heads):
        dependents[head].append(index)
    order = dependents[0]
    for index in order:
        order += dependents[index + 1]
    return order[::-1]


def _meanings(
    tokens: Sequence[Token], heads: Sequence[int], order: Sequence[int], relations: Relations
) -> list[Meaning]:
    pairs = list(map(relations.tags_of, tokens))
    tags = [own for own, _ in pairs]
    first = next((i for i, token in enumerate(tokens) if token.word[:1].isalnum()), 0)
    opening = {first}
    before, opens = relations.tags(["before"]), relations.tags(["before", "opens"])
    for index in order:
        if head := heads[index]:
            tags[head - 1] |= pairs[index][1]
            if index < head:
                tags[index] |= opens if index in opening else before
                if index in opening:
                    opening.add(head - 1)
    meaning, of_heads = relations.meaning, relations.of_heads
    return [
        meaning(own, tags[head - 1] & of_heads if head else 0)
        for own, head in zip(tags, heads, strict=True)
    ]


def _raise(node: Node) -> Node:
    """Return the top of the phrase of *node*, once function words have gone above it."""
    risers = [each for each in node.branches if each.moves is Move.ABOVE]
    risers.sort(key=lambda each: (each.meaning.rank, abs(each.position - node.position)))
    chain = [node, *risers]
    verb = next((each for each in reversed(risers) if each.category == CLAUSE), node)
    conjunct = next((b for b in node.branches if b.moves is Move.CONJUNCT), None)
    alike = (each for each in reversed(chain) if conjunct and each.category == conjunct.category)
    partner = next(alike, chain[-1])
    homes = {Move.UP: verb, Move.CONJUNCT: partner, Move.CONJUNCTION: partner}
    branches, node.branches = node.branches, []
    for branch in branches:
        if branch.moves is not Move.ABOVE:
            homes.get(branch.moves, node).branches.append(branch)
    top = _coordinate(node)
    for riser in risers:
        top.functions = riser.meaning.functions
        riser.branches.append(top)
        top = _coordinate(riser)
    return top


def _coordinate(first: Node) -> Node:
    """Return *first*, or else the conjunction that joins it to its last conjunct.

    Schemes hang the conjunction from either conjunct, and the last conjunct from either word.
    """
    words = _moving(first, Move.CONJUNCTION)
    conjuncts = [each for head in (first, *words) for each in _moving(head, Move.CONJUNCT)]
    if not conjuncts:
        return first
    last = max(conjuncts, key=lambda each: each.position)
    words += _moving(last, Move.CONJUNCTION)
    if not words or last.category != first.category:
        return first
    conjunction = max(words, key=lambda each: each.position)
    for conjunct, function in (first, FIRST_CONJUNCT), (last, LAST_CONJUNCT):
        conjunct.functions = (function,)
        conjunct.branches = [b for b in conjunct.branches if b not in (last, conjunction)]
    conjunction.category, conjunction.branches = first.category, [first, last]
    return conjunction


def _moving(node: Node, move: Move) -> list[Node]:
    return [each for each in node.branches if each.moves is move]
