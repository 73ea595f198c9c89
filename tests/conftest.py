import os
import signal
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info

import weights
from fleetocr import Reader, _native

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A test that forgets its model folder must fail, not download.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ.pop("FLEETOCR_MODEL_DIR", None)
# A shell's background job ignores Ctrl-C, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def cache_dir(tmp_path_factory, pytestconfig):
    """Each run starts with an empty one. Its workers share it, so that a network is seldom planned twice."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if hasattr(pytestconfig, "workerinput") else base) / "cache"
    os.environ["FLEETOCR_CACHE_DIR"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def model_dir():
    return weights.ppocr()


@pytest.fixture(scope="module")
def reader(model_dir):
    with Reader(model_dir=model_dir) as reader:
        yield reader


@pytest.fixture(scope="module")
def tiny_reader(model_dir):
    with Reader(model="ppocr-tiny", model_dir=model_dir) as reader:
        yield reader


@pytest.fixture
def blas_threads():
    """A function that gives the limits of the BLAS libraries that are loaded."""

    def limits():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    if not limits():
        pytest.skip("this BLAS has no setting for its threads")
    return limits


@pytest.fixture(scope="session")
def shared():
    """The labelled corpus and odd files that may lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("there is no ../shared")
    return folder


@pytest.fixture(params=_native.supported_isas())
def isa(request):
    """Run the test once on each instruction set that this machine has."""
    before = _native.active_isa()
    _native.use_isa(request.param)
    yield request.param
    _native.use_isa(before)
