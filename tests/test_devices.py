import numpy as np
import pytest

from fleetocr.errors import DeviceError, OptionError
from fleetocr.runtime import Session, available_devices, devices
from graphs import identity

ABSENT = {
    "cuda": "onnxruntime-gpu",
    "tensorrt": "TensorRT",
    "directml": "onnxruntime-directml",
    "coreml": "macOS",
    "webgpu": r"fleetocr\[gpu\]",
}
no_gpu = pytest.mark.skipif(available_devices() != ["cpu"], reason="needs a machine with no GPU")


@no_gpu
@pytest.mark.parametrize(
    ("device", "advice"), [*ABSENT.items(), ("gpu", ABSENT["webgpu"]), ("cuda:1", "cuda:1")]
)
def test_a_device_that_cannot_run_says_what_to_install(device, advice, capfd):
    with pytest.raises(DeviceError, match=advice):
        Session(identity(), device=device)
    assert capfd.readouterr() == ("", "")


@no_gpu
def test_the_plug_in_reports_no_gpu():
    pytest.importorskip("onnxruntime_ep_webgpu")
    with pytest.raises(DeviceError, match="found no GPU"):
        devices.first_usable("gpu")


@no_gpu
@pytest.mark.parametrize("device", [["gpu", "cpu"], ("cuda:1", "CPU"), "gpu,cpu"])
def test_a_list_is_an_order_of_preference(device):
    session = Session(identity(), device=device)
    assert (session.provider, session.device, devices.first_usable(device)) == (
        "CPUExecutionProvider",
        "cpu",
        "cpu",
    )
    assert session.run(np.ones(2, np.float32))[0].tolist() == [1, 1]


@no_gpu
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_orts_own_fall_back_is_caught(monkeypatch):
    """Asked for a provider that it cannot load, ORT makes a session on the CPU."""
    monkeypatch.setattr(
        devices.ort, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    )
    with pytest.raises(
        DeviceError, match=r"(?s)cuda cannot run: its libraries did not load.*webgpu cannot run"
    ):
        Session(identity(), device="gpu")
    assert devices.first_usable(["cuda", "cpu"]) == "cpu"
    assert not Session(identity())._ort._enable_fallback


@pytest.mark.parametrize("device", ["tpu", "", "cuda:", "cuda:-1", "cpu:1", [], [0], None])
def test_a_name_that_is_no_device(device):
    with pytest.raises(OptionError, match="device"):
        Session(identity(), device=device)
