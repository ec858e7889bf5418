"""The state of a REPL: a grammar that may change, and a sentence or mobile to step through."""
