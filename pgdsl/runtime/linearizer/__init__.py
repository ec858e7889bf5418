"""Unification into mobiles, and the automata that put them in order."""
