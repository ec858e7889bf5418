import logging

import psutil
import pytest

from pgdsl import Model
from pgdsl.experiments.options import RunOptions
from pgdsl.experiments.pipeline import Run
from pgdsl.experiments.sources import text_source
from pgdsl.support.results import ResultTable
from tests.cli.test_run import OWLS, corpus

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")


@pytest.fixture(autouse=True)
def impatient():
    """By default Dask goes on calling a dead worker for half a minute."""
    with dask.config.set({"distributed.comm.timeouts.connect": "5s"}):
        yield


def test_a_cluster_gives_the_same_rows_though_a_worker_is_killed():
    model, text = Model.from_text(OWLS), corpus(1500)
    expected = model.surprisal(text, jobs=1).to_polars()
    run = Run(model.engine, text_source(text), RunOptions(), notify=lambda note: None)
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        batches = run.batches(scheduler=cluster.scheduler_address)
        finished = [next(batches) for _ in range(3)]
        workers = cluster.scheduler.workers.values()
        busiest = max(workers, key=lambda worker: len(worker.has_what) + len(worker.processing))
        psutil.Process(cluster.workers[busiest.name].pid).kill()
        remaining = list(batches)
    assert len(remaining) > 10
    assert ResultTable.from_batches(run.names, finished + remaining).to_polars().equals(expected)
