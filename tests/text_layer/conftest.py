import pytest

import fleetocr


@pytest.fixture(scope="module")
def reader(model_dir):
    with fleetocr.Reader(model_dir=model_dir) as reader:
        yield reader
