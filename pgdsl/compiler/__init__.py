"""Pure passes from a grammar to automata and tables; the ``.pgc`` file and the cache."""
