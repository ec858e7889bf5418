"""The part of a model that is put to the test."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from pgdsl.api.base import ModelBase
from pgdsl.support.files import StrPath

if TYPE_CHECKING:
    from pgdsl.experiments.verdicts import Verdicts


class Testing(ModelBase):
    """What ``pgdsl test`` does."""

    def test(
        self,
        cases: StrPath | Iterable[StrPath],
        *,
        beam: int | None = None,
        eos: bool = False,
        jobs: int | None = None,
        advance: Callable[[int], None] = lambda words: None,
    ) -> "Verdicts":
        """Return the verdicts on *cases*: SyntaxGym suites, or folders or archives of them."""
        from pgdsl.experiments.suite_runs import run_suites
        from pgdsl.experiments.suites import read_suites

        suites = read_suites([cases] if isinstance(cases, str | os.PathLike) else cases)
        return run_suites(self.engine, suites, beam=beam, eos=eos, jobs=jobs, advance=advance)
