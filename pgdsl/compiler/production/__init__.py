"""Frames, words and arcs to checked tables, and the logic of ordering with them."""
