"""From running text to sentences, displayed words and a grammar's own tokens."""
