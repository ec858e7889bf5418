"""Unfolds frames, features, automata and order models into weighted rules."""
