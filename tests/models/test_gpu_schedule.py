"""The GPU's fixed shapes and shared batches, run on the CPU provider."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fleetocr
from drawing import corners, draw
from fleetocr.concurrency.batching import Batcher
from fleetocr.errors import DeviceError
from fleetocr.models.ppocr import gpu, loading
from fleetocr.models.ppocr.recognizer import FORM
from fleetocr.runtime import Session, available_devices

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
    assert set(shapes) <= warmed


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
    assert sum(height <= 48 for _, _, height, _ in shapes) < 12


def test_the_edited_graph_summarises_as_the_cpu_does(model_dir):
    path = model_dir / "PP-OCRv6_small_rec_onnx/inference.onnx"
    unpadded = gpu.LINE_WIDTHS[1]
    pixels = np.asarray(draw("Total 18.50").convert("RGB").resize((unpadded, 48)))
    crop = gpu.Crops(pixels, np.float32([corners((0, 0, unpadded, 48))]), [unpadded], FORM)
    [probabilities] = Session(path).run(gpu._drawn(crop, 0)[None])[0]
    classes = probabilities.shape[1]
    crops = gpu.BatchedCrops(Session(gpu.summarizing_graph(path, classes)), classes)
    for allowed in None, np.arange(classes) % 3 != 1, np.arange(classes) == 0:
        expected = gpu.ctc.summarize(probabilities, allowed, classes - 1)
        np.testing.assert_allclose(crops.run(crop, allowed)[0], expected, atol=1e-3)


def test_every_size_has_a_field_and_they_are_few():
    sizes = [(h, w) for h in range(32, 9000, 32) for w in range(32, 9000, 32) if h * w <= 1_800_000]
    fields = [gpu.field_for(*size) for size in sizes]
    assert (np.array(fields) >= sizes).all()
    assert len(set(fields)) < len(sizes) / 40


@pytest.mark.skipif(available_devices() != ["cpu"], reason="needs a machine with no GPU")
def test_a_reader_never_takes_the_cpu_unasked(model_dir):
    with pytest.raises(DeviceError, match=r"fleetocr\[gpu\]"):
        fleetocr.Reader(device="gpu", model_dir=model_dir)


@pytest.mark.skipif(available_devices() != ["cpu"], reason="needs a machine with no GPU")
def test_the_cpu_as_second_choice_is_the_usual_cpu_path(model_dir):
    readers = (
        fleetocr.Reader(model="ppocr-tiny", device=device, model_dir=model_dir)
        for device in ("cpu", ["gpu", "cpu"])
    )
    first, second = (reader.read(draw(TEXTS[0])).lines for reader in readers)
    assert first == second


@pytest.mark.parametrize("fault", [None, KeyboardInterrupt, ValueError])
def test_work_that_arrives_while_the_device_is_busy_shares_batches(fault):
    batches, started, release = [], threading.Event(), threading.Event()

    def run_batch(kind, items):
        batches.append((kind, len(items)))
        started.set()
        release.wait()
        if fault and len(batches) == 2:
            raise fault
        return [-item for item in items]

    batcher = Batcher(run_batch, lambda kind: 4)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(batcher.run, [("a", 0)])
        started.wait()
        calls = [pool.submit(batcher.run, [("b", n), ("a", n + 10), ("a", n + 20)]) for n in range(3)]
        while sum(map(len, list(batcher._waiting.values()))) < 9:
            release.wait(0.001)
        release.set()
    assert first.result() == [0]
    failed = [call for call in calls if call.exception()]
    assert len(failed) == {None: 0, KeyboardInterrupt: 1, ValueError: 2}[fault]
    assert all(call in failed or call.result() == [-n, -n - 10, -n - 20] for n, call in enumerate(calls))
    assert fault or sorted(batches[1:]) == [("a", 2), ("a", 4), ("b", 3)]
    assert batcher.run([("a", 5)]) == [-5]
