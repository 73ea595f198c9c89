"""The limit on BLAS threads is the whole process's."""

from threadpoolctl import threadpool_limits

from fleetocr.concurrency.blas import one_blas_thread


def test_it_lasts_until_the_last_of_overlapping_holders_leaves(blas_threads):
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() == {1}
        assert blas_threads() == {2}
