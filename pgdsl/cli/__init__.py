"""Commands, REPL and language server: arguments in, rendering out."""
