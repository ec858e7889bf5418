"""Treebank readers, tree transforms and grammar induction."""
