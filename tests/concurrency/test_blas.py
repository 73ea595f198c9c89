"""The limit on BLAS threads is the whole process's."""

from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import OpenBLASController, threadpool_limits

from fleetocr.concurrency.blas import one_blas_thread


def test_it_lasts_until_the_last_of_overlapping_holders_leaves(blas_threads):
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() == {1}
        assert blas_threads() == {2}


def test_another_thread_than_the_first_may_lift_it(blas_threads):
    [before] = blas_threads()
    threadpool_limits(2, "blas")
    OpenBLASController.clear_controlling_thread()
    first = one_blas_thread()
    try:
        with ThreadPoolExecutor(1) as other:
            other.submit(first.__enter__).result()
            with one_blas_thread():
                other.submit(first.__exit__, None, None, None).result()
                assert blas_threads() == {1}
            assert blas_threads() == {2}
            with threadpool_limits(1, "blas"):
                assert blas_threads() == {1}
    finally:
        threadpool_limits(before, "blas")
        OpenBLASController.clear_controlling_thread()
