"""Plans of the real networks against ONNX Runtime, and the cache that keeps them."""

import json
import os
import random
import zlib
from contextlib import suppress

import numpy as np
import onnx
import pytest
from made_layers import STREAMED, noise
from onnx import helper
from threadpoolctl import threadpool_limits

from drawing import draw
from fleetocr import _native
from fleetocr.inference import fusion
from fleetocr.inference.fusion import cache, checking
from fleetocr.inference.fusion.network import FusedNetwork
from fleetocr.inference.fusion.plan import CLASSES, Convolution, Plan
from fleetocr.inference.fusion.planner import make_plan
from fleetocr.inference.samples import lines_of_text
from fleetocr.runtime import Session

pytestmark = pytest.mark.skipif(_native.active_isa() == "portable", reason="nothing is fused on this CPU")


def graph_of(model_dir, name):
    return model_dir / f"PP-OCR{'v5' if name == 'mobile_rec' else 'v6'}_{name}_onnx" / "inference.onnx"


def line(height, width):
    image = draw("Sphinx of quartz, 1984", face="DejaVuSerif", margin=8, mode="RGB").resize((width, height))
    return np.asarray(image, np.float32) / 127.5 - 1


def samples():
    return lines_of_text(48, 3)[:3]


def exactly(path, image):
    return Session(path).run(image.transpose(2, 0, 1)[None])[0]


@pytest.mark.parametrize("name", ["small_det", "tiny_det"])
@pytest.mark.parametrize(("int8", "tolerance"), [(False, 0.01), (True, 0.08)])
def test_a_fused_detector_follows_the_graph(model_dir, name, int8, tolerance):
    path, image = graph_of(model_dir, name), line(64, 352)
    plan = make_plan(onnx.load(path), lines_of_text(64, 3) if int8 else None)
    wanted = exactly(path, image)
    assert plan.remainder is None
    assert np.linalg.norm(FusedNetwork(plan).run(image, 2) - wanted) < tolerance * np.linalg.norm(wanted)


@pytest.mark.parametrize("name", ["small_rec", "tiny_rec", "mobile_rec"])
def test_a_fused_recogniser_follows_the_graph(model_dir, name):
    path, image = graph_of(model_dir, name), line(48, 411)
    plan = make_plan(onnx.load(path), lines_of_text(48, 3))
    assert plan.remainder is None
    network = FusedNetwork(plan)
    (wanted,), (best, probability, _, _, space) = exactly(path, image), network.run_ctc(image).T
    sure = wanted.max(axis=1) > 0.7
    np.testing.assert_array_equal(best[sure], wanted.argmax(axis=1)[sure])
    assert np.abs(probability - wanted.max(axis=1)).mean() < 0.02
    assert np.abs(space - wanted[:, -1]).mean() < 0.02


def test_a_plan_is_built_on_one_blas_thread_and_the_programs_setting_returns(
    model_dir, monkeypatch, blas_threads
):
    seen = []
    monkeypatch.setattr(
        checking, "make_plan", lambda *given: seen.append(blas_threads()) or make_plan(*given)
    )
    with threadpool_limits(2, "blas"):
        checking.checked_plan(graph_of(model_dir, "tiny_rec"), samples())
        assert (seen, blas_threads()) == ([{1}], {2})


@pytest.fixture
def plans(tmp_path, monkeypatch):
    monkeypatch.setenv("FLEETOCR_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "plans"


@pytest.fixture
def fuse(model_dir, plans):
    """Fuses the tiny recogniser, and tells whether that took a build."""

    def fuse():
        built = []
        network = fusion.fuse(graph_of(model_dir, "tiny_rec"), "hash", lambda: built.append(1) or samples())
        return network, bool(built)

    return fuse


def test_a_plan_is_built_once_and_again_when_damaged(fuse, plans):
    image = line(48, 200)
    first, built = fuse()
    (path,) = plans.iterdir()
    assert built and _native.active_isa() in path.name
    whole = path.read_bytes()
    flipped = whole[:-999] + bytes([whole[-999] ^ 1]) + whole[-998:]
    for content in (whole, flipped, whole[:5000], b""):
        path.write_bytes(content)
        network, built = fuse()
        assert built == (content != whole)
        np.testing.assert_array_equal(network.run(image), first.run(image))
        assert path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_done_without(fuse, plans):
    plans.parent.write_text("a file where the folder should be")
    assert isinstance(fuse()[0], FusedNetwork)


def test_an_entry_under_another_name_is_not_used(plans):
    cache.cached("one", lambda: 1, int)
    (path,) = plans.iterdir()
    path.rename(path.with_name(path.name.replace("one", "two")))
    assert cache.cached("two", lambda: 2, int) == 2


def test_an_entry_that_cannot_be_used_is_made_again(plans):
    cache.cached("key", lambda: "no number", str)
    assert cache.cached("key", lambda: "7", int) == cache.cached("key", lambda: "8", int) == 7


def test_a_plan_that_fails_its_check_is_not_used(fuse, monkeypatch):
    def miswired(model, samples):
        plan = make_plan(model, samples)
        convolutions = (layer for layer in reversed(plan.layers) if isinstance(layer, Convolution))
        next(layer for layer in convolutions if layer.residual is not None).residual = None
        return plan

    monkeypatch.setattr(checking, "make_plan", miswired)
    assert "failed their check" in fuse()[0]
    monkeypatch.setattr(checking, "make_plan", make_plan)
    assert isinstance(fuse()[0], FusedNetwork)


@pytest.mark.parametrize("cause", [MemoryError, np.linalg.LinAlgError])
def test_a_fusion_that_failed_for_a_passing_cause_is_tried_again(fuse, monkeypatch, cause):
    def failing(model, samples):
        raise cause("not now")

    monkeypatch.setattr(checking, "make_plan", failing)
    with suppress(MemoryError):
        assert "not now" in fuse()[0]
    monkeypatch.setattr(checking, "make_plan", make_plan)
    assert isinstance(fuse()[0], FusedNetwork)


def test_installations_share_a_cache_and_only_the_oldest_entries_go(plans, monkeypatch):
    def value_for(installation, made):
        monkeypatch.setattr(cache, "fingerprint", lambda: f"build{installation}")
        return cache.cached("key", lambda: made, int)

    cache.cached("other", lambda: 1, int)
    count = cache.MOST_ENTRIES_OF_A_KEY + 3
    for installation in range(count):
        assert value_for(installation, installation) == installation
        os.utime(plans / f"key-build{installation}.plan", (installation, installation))
    assert len(list(plans.glob("key-*"))) == cache.MOST_ENTRIES_OF_A_KEY
    assert [value_for(installation, -1) for installation in range(3, count)] == list(range(3, count))
    assert len(list(plans.glob("other-*"))) == 1


def test_a_graph_of_other_layers_is_not_fused(tmp_path, plans):
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 3, None, None]) for name in "xy")
    graph = helper.make_graph([helper.make_node("Cos", ["x"], ["y"])], "other", [x], [y])
    onnx.save(helper.make_model(graph), tmp_path / "other.onnx")
    assert fusion.fuse(tmp_path / "other.onnx", "hash", samples) == "its graph does not fuse"


def test_the_portable_kernels_leave_the_work_to_onnx_runtime(fuse, monkeypatch):
    monkeypatch.setattr(_native, "active_isa", lambda: "portable")
    assert "portable" in fuse()[0]


def test_an_entry_whose_array_is_misaligned_is_refused():
    body = cache.encode([np.ones(2, np.float32), np.ones(1, np.float32)], "")[4:]
    body = body.replace(b'"offset": 0', b'"offset": 2')
    with pytest.raises(ValueError, match="misaligned"):
        cache.decode(zlib.crc32(body).to_bytes(4, "little") + body, "", CLASSES)


def test_a_forged_entry_raises_or_runs_but_never_crashes():
    """The checksum is made right each time, so the parser and the native checks see every change."""
    entry = cache.encode(Plan(3, STREAMED), "")
    end = 8 + int.from_bytes(entry[4:8], "little")
    choose, image, ran = random.Random(0), noise(6, 10, 3), 0
    for _ in range(1500):
        node = tree = json.loads(entry[8:end])
        while True:
            key = choose.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not isinstance(node[key], dict | list) or choose.random() < 0.05:
                break
            node = node[key]
        node[key] = choose.choice([-2, -1, 0, 1, 2, 3, 5, 64, 200, 2**31 - 1, 2**70, 0.5, None, "gelu", []])
        text = json.dumps(tree).encode()
        text += b" " * (-len(text) % 4)
        body = len(text).to_bytes(4, "little") + text + entry[end:]
        try:
            FusedNetwork(cache.decode(zlib.crc32(body).to_bytes(4, "little") + body, "", CLASSES)).run(
                image, 2
            )
            ran += 1
        except ValueError, TypeError, KeyError, AttributeError, AssertionError:
            pass
    assert 0 < ran < 1500
