"""A real Dask cluster on loopback."""

import logging

import pytest


def local_cluster(folder, workers):
    """Start a scheduler and worker processes. Use the result in a `with` block."""
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(folder),
        silence_logs=logging.CRITICAL,
    )
