"""Frozen values that say what a grammar is."""
