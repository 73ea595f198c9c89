"""The GPU's fixed shapes and shared batches, run on the CPU provider."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import fleetocr
from drawing import draw
from fleetocr.models.ppocr import gpu, loading
from fleetocr.runtime import Session

TEXTS = [
    "Harbour Road 42",
    "Total 18.50\nThank you for your visit today",
    "Gate 7\nPlatform 12",
    "Order 2093",
]


@pytest.fixture(scope="module")
def shapes():
    """Each input shape that a Session is given. Batches are smaller than a GPU's, to be quick."""
    seen, run = [], Session.run
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Session, "run", lambda self, *inputs: seen.append(inputs[0].shape) or run(self, *inputs)
        )
        patch.setattr(gpu, "FIELDS", ((96, 160), (256, 448), (288, 1088)))
        patch.setattr(gpu, "FIELD_PIXELS", 40_000)
        patch.setattr(gpu, "LINE_WIDTHS", (256, 640, gpu.WIDEST))
        patch.setattr(gpu, "BATCH_COLUMNS", 1280)
        yield seen


@pytest.fixture(scope="module", params=["ppocr-small", "ppocr-tiny"])
def loaded(request, model_dir, shapes):
    shapes.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            loading, "load", lambda _, files, host: gpu.load(*files[:2], device="cpu", workers=host.workers)
        )
        reader = fleetocr.Reader(model=request.param, model_dir=model_dir, threads=4)
    with reader:
        yield reader, set(shapes)


def test_pages_read_alike_alone_or_together_at_warmed_shapes(loaded, shapes):
    reader, warmed = loaded
    images = [draw(text) for text in TEXTS]
    shapes.clear()
    together = list(reader.read_many(images))
    assert [page.text for page in together] == TEXTS
    assert [reader.read(image).lines for image in images] == [page.lines for page in together]
    assert shapes and set(shapes) <= warmed


def test_an_allowlist_applies_to_its_own_lines_only(loaded):
    reader, image = loaded[0], draw("Order 2093")
    with ThreadPoolExecutor(2) as pool:
        digits, everything = pool.map(
            lambda allowlist: reader.read(image, allowlist=allowlist, min_confidence=0), ["0123456789", None]
        )
    assert digits.text.endswith("2093") and digits.text.replace(" ", "").isdecimal()
    assert everything.text == "Order 2093"


def test_many_lines_keep_their_order_across_batches(loaded, shapes, monkeypatch):
    monkeypatch.setattr(gpu, "COLUMNS_AHEAD", 900)
    reader, text = loaded[0], "\n".join(str(7 ** (3 + row * 3 % 7)) for row in range(12))
    shapes.clear()
    assert reader.read(draw(text)).text == text
    assert 0 < sum(height <= 48 for _, _, height, _ in shapes) < 12
