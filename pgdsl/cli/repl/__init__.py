"""``pgdsl repl``: its commands, its prompt, and how it shows what the workbench returns."""
