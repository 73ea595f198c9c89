"""The GPU's graph and its real sizes, which test_gpu_schedule.py replaces for the whole of that file."""

import numpy as np

from drawing import corners, draw
from fleetocr.models.ppocr import gpu
from fleetocr.models.ppocr.recognizer import FORM
from fleetocr.runtime import Session


def test_the_edited_graph_summarises_as_the_cpu_does(model_dir, monkeypatch):
    # A GPU's whole batch takes seconds on a CPU.
    monkeypatch.setattr(gpu, "BATCH_COLUMNS", 1280)
    path = model_dir / "PP-OCRv6_small_rec_onnx/inference.onnx"
    unpadded = 640
    assert unpadded in gpu.LINE_WIDTHS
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
