"""Frames, words, automata and mobiles: from text to values, and back."""
