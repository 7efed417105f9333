"""A Dask cluster of two worker processes, on loopback."""

from contextlib import contextmanager

from tests.support.requirements import unavailable


@contextmanager
def local_cluster():
    try:
        import dask
        from distributed import LocalCluster
    except ImportError:
        unavailable("Dask is not installed")
    # Without this, a task that kills its worker is first given three more to kill.
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
    ):
        yield cluster
