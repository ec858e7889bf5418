"""Parsing with a limited number of states (Brouwer, Fitz and Hoeks 2010)."""

from collections.abc import Sequence

import numpy as np

from pgdsl.compiler.arrays import Values
from pgdsl.compiler.compiled import CompiledGrammar
from pgdsl.compiler.dotted import build_dotted_tables
from pgdsl.runtime.earley.dotted_chart import DottedReader
from pgdsl.runtime.earley.dotted_kernel import Search
from pgdsl.runtime.earley.scores import Beam, Ranking

#: A beam this wide finishes most sentences of a treebank grammar, well before exact parsing does.
_WIDTH_THAT_FINISHES = 32


class Beams:
    """Reads sentences under any beam."""

    def __init__(self, compiled: CompiledGrammar) -> None:
        self.tables = build_dotted_tables(compiled)
        self._readers: dict[Beam, DottedReader] = {}

    def read(self, sentences: Sequence[Sequence[int]], beam: Beam) -> list[Values]:
        """Return the logarithm of each terminal's scanned mass over that of the one before."""
        if beam not in self._readers:
            search = Search(beam.width, beam.ranking is Ranking.LOOKAHEAD, records=False)
            self._readers[beam] = DottedReader(self.tables, search)
        return self._readers[beam].read(sentences)

    def wider_finishes(self, sentence: Sequence[int], beam: Beam) -> bool:
        """Return whether a wider beam finishes *sentence*: a quick proof that it has a parse."""
        if beam.ranking is Ranking.LOOKAHEAD and beam.width >= _WIDTH_THAT_FINISHES:
            return False
        return bool(np.isfinite(self.read([sentence], Beam(_WIDTH_THAT_FINISHES))[0][-1]))
