import pytest

from pgdsl.grammar.trees import Awaited, Tree


def clause(verb_phrase=Tree):
    return Tree("S", (Tree("N", ("owls",)), verb_phrase("VP")))


def test_trees_are_equal_by_content_under_every_comparison():
    assert (clause() == clause(), clause() != clause()) == (True, False)
    assert (clause() == clause(Awaited), clause() != clause(Awaited)) == (False, True)
    assert len({clause(), clause(), clause(Awaited), Awaited("VP"), Awaited("VP"), Tree("VP")}) == 4


@pytest.mark.parametrize("tree", [clause(), Awaited("VP")], ids=str)
def test_a_tree_cannot_be_changed(tree):
    with pytest.raises(AttributeError):
        tree.label = "NP"
