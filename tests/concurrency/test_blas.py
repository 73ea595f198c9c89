"""The limit on BLAS threads is the whole process's."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from fleetocr.concurrency.blas import one_blas_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_it_lasts_until_the_last_of_overlapping_holders_leaves():
    if not threads():
        pytest.skip("this BLAS has no setting for its threads")
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() == {1}
        assert threads() == {2}
