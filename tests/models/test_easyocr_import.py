"""`fleetocr models import`, and the checkpoint reader behind it."""

import io
import pickle
import random
import shutil
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import weights
from command import invoke
from fleetocr.errors import ModelError
from fleetocr.inference.fusion.planner import make_plan
from fleetocr.models.easyocr.checkpoint import read_checkpoint
from fleetocr.models.registry import choose
from fleetocr.models.store import fetch
from fleetocr.runtime import Session

CRAFT, ENGLISH = choose("easyocr").networks


def text(value):
    return b"X" + len(value).to_bytes(4, "little") + value.encode()


def numbers(*values):
    return b"(" + b"".join(b"J" + value.to_bytes(4, "little", signed=True) for value in values) + b"t"


def state_dict(offset=1, shape=(2, 3), strides=(1, 2)):
    """The pickle that torch.save writes for one tensor, in a storage of eight floats."""
    storage = b"(" + text("storage") + b"ctorch\nFloatStorage\nq\x01" + text("0") + text("cpu") + b"K\x08tQ"
    layout = numbers(offset)[1:-1] + numbers(*shape) + numbers(*strides)
    tensor = b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + layout + b"\x89h\x00)RtR"
    return b"\x80\x02ccollections\nOrderedDict\nq\x00)R(" + text("module.w") + tensor + b"u}b."


def zipped(pickled):
    """Its members have a fixed date, so that it is the same on every run."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("archive/data.pkl"), pickled)
        archive.writestr(zipfile.ZipInfo("archive/data/0"), np.arange(8, dtype="<f4").tobytes())
    return buffer.getvalue()


def streamed(pickled):
    before = b"".join(
        pickle.dumps(value, 2) for value in (0x1950A86A20F9469CFC6C, 1001, {"little_endian": True})
    )
    return (
        before
        + pickled
        + pickle.dumps(["0"], 2)
        + (8).to_bytes(8, "little")
        + np.arange(8, dtype="<f4").tobytes()
    )


@pytest.mark.parametrize("container", [zipped, streamed])
def test_both_formats_give_the_tensors(container):
    tensors = read_checkpoint(container(state_dict()))
    assert {name: array.tolist() for name, array in tensors.items()} == {"w": [[1, 3, 5], [2, 4, 6]]}


@pytest.mark.parametrize("layout", [{"offset": 3}, {"offset": -1}, {"strides": (1, -1)}])
def test_a_tensor_cannot_reach_past_its_storage(layout):
    with pytest.raises(ModelError, match="size of buffer"):
        read_checkpoint(zipped(state_dict(**layout)))


def test_no_code_runs(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(ModelError, match="its pickle calls"):
        read_checkpoint(zipped(pickle.dumps({"w": Touches()}, 2)))
    assert not (tmp_path / "ran").exists()


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        pieces = [b"", rng.randbytes(1), b"\xff" * 4, content[other : other + rng.randint(1, 30)]]
        content[at : at + rng.choice([0, 1, 1, 1, 4, 40])] = rng.choice(pieces)
    return bytes(content)


@pytest.mark.parametrize("container", [zipped, streamed])
def test_a_file_cut_anywhere_gives_a_model_error(container):
    content = container(state_dict())
    for length in range(len(content)):
        with pytest.raises(ModelError):
            read_checkpoint(content[:length])


def test_damage_gives_arrays_or_a_model_error():
    whole, rng, rounds, refused = zipped(state_dict()), random.Random(0), 2000, 0
    for _ in range(rounds):
        content = mutated(whole, rng)
        try:
            assert all(array.copy().nbytes <= len(content) for array in read_checkpoint(content).values())
        except ModelError:
            refused += 1
    assert rounds / 2 < refused < rounds


def wave(*shape):
    return np.sin(np.arange(np.prod(shape)) ** 1.5 / 50).reshape(shape).astype(np.float32)


# Eight evenly spaced outputs of EasyOCR 1.7.2's own networks, on torch 2.14.1.
@pytest.mark.parametrize(
    ("network", "image", "expected"),
    [
        (
            CRAFT,
            wave(1, 3, 64, 96),
            [0.0034281, 0.00022867, 0.0010213, 0.00022867, 0.0010213, 0.00022867, 0.0010213, 0.00022867],
        ),
        (
            ENGLISH,
            wave(2, 1, 64, 100),
            [-1.2734, -8.2193, -7.3763, -5.0844, 1.6846, -6.8827, -7.4153, -7.4285],
        ),
    ],
)
def test_imported_networks_match_torch(network, image, expected):
    files = fetch.locate(network, weights.easyocr())
    assert files.known
    (output,) = Session(files.onnx).run(image)
    np.testing.assert_allclose(output.ravel()[:: output.size // 8 + 1], expected, rtol=1e-3, atol=1e-5)


def test_a_wrong_file_is_named_and_the_others_are_imported(tmp_path):
    shutil.copy(weights.easyocr_checkpoints() / "english_g2.pth", tmp_path)
    (tmp_path / "craft_mlt_25k.pth").write_bytes(zipped(state_dict()))
    (tmp_path / "thai.pth").touch()
    result = invoke(tmp_path, "models", "import", ".", "--model-dir", "out")
    assert result.exit_code == 1
    assert "craft_mlt_25k.pth is not the file that EasyOCR publishes" in result.stderr
    assert "Skipped thai.pth" in result.stderr
    assert fetch.examine(CRAFT, tmp_path / "out") is None
    files = fetch.examine(ENGLISH, tmp_path / "out")
    assert files.known
    files.onnx.write_bytes(files.onnx.read_bytes()[:-1])
    assert not fetch.examine(ENGLISH, tmp_path / "out").known


def test_a_folder_with_no_checkpoints_is_an_error(tmp_path):
    result = invoke(tmp_path, "models", "import", ".")
    assert result.exit_code == 1 and "holds none of craft_mlt_25k.pth" in result.stderr


def test_a_resize_to_a_computed_size_fuses_as_in_the_published_craft():
    nodes = [
        helper.make_node("Conv", ["x", "w"], ["skip"]),
        helper.make_node("MaxPool", ["skip"], ["small"], kernel_shape=[2, 2], strides=[2, 2]),
        helper.make_node("Shape", ["skip"], ["size"]),
        helper.make_node("Resize", ["small", "", "", "size"], ["large"], mode="linear"),
        helper.make_node("Concat", ["large", "skip"], ["y"], axis=1),
    ]
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 3, "h", "w"]) for name in "xy")
    graph = helper.make_graph(nodes, "unet", [x], [y], [numpy_helper.from_array(wave(4, 3, 1, 1), "w")])
    assert make_plan(helper.make_model(graph), None).remainder is None
