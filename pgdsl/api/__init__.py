"""The object that ``pgdsl.load`` returns."""
