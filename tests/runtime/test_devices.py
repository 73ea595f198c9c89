import os
from types import SimpleNamespace

import numpy as np
import pytest

from drawing import draw
from fleetocr import Reader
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


@no_gpu
def test_a_reader_never_takes_the_cpu_unasked(model_dir):
    with pytest.raises(DeviceError, match=r"fleetocr\[gpu\]"):
        Reader(device="gpu", model_dir=model_dir)


@no_gpu
def test_the_cpu_as_second_choice_is_the_usual_cpu_path(model_dir):
    readers = (
        Reader(model="ppocr-tiny", device=device, model_dir=model_dir) for device in ("cpu", ["gpu", "cpu"])
    )
    first, second = (reader.read(draw("Harbour Road 42")).lines for reader in readers)
    assert first == second != ()


@pytest.fixture
def nvidia(monkeypatch):
    """Makes this ORT pass for onnxruntime-gpu. Its sessions run on the CPU, and note what they were asked."""
    state = SimpleNamespace(events=[], has_cudnn=True)
    names = ["TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"]

    class OnTheCard(devices.ort.InferenceSession):
        def __init__(self, model, options, providers, **keywords):
            super().__init__(model, options, names[-1:], **keywords)
            self.on_card = providers != names[-1:]
            state.events.append(providers)

        def get_providers(self):
            return names

        def get_provider_graph_assignment_info(self):
            return [SimpleNamespace(ep_name=name) for name in names]

        def run(self, *arguments):
            if self.on_card and not state.has_cudnn:
                raise RuntimeError("CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED")
            return super().run(*arguments)

    def preload_dlls():
        state.events.append("preload")
        print("Failed to load libcufft")

    monkeypatch.setattr(devices.ort, "InferenceSession", OnTheCard)
    monkeypatch.setattr(devices.ort, "get_available_providers", lambda: names)
    monkeypatch.setattr(devices.ort, "preload_dlls", preload_dlls)
    monkeypatch.setattr(os, "environ", {})
    devices._preload_cuda.cache_clear()
    yield state
    devices._preload_cuda.cache_clear()


@pytest.mark.parametrize("name", ["cuda", "tensorrt"])
def test_nvidias_libraries_are_preloaded_once_and_tf32_is_off(nvidia, capsys, name):
    assert Session(identity(), device=f"{name}:1").device == f"{name}:1"
    first, *sessions = nvidia.events
    assert first == "preload" and capsys.readouterr().out == ""
    assert sessions
    for providers in sessions:
        assert providers[-1] == ("CUDAExecutionProvider", {"device_id": "1", "use_tf32": "0"})
    assert os.environ.get("NVIDIA_TF32_OVERRIDE") == ("0" if name == "tensorrt" else None)


def test_a_device_that_loads_but_cannot_convolve_is_passed_over(nvidia):
    assert devices.first_usable(["cuda", "cpu"]) == "cuda"
    nvidia.has_cudnn = False
    assert devices.first_usable(["cuda", "cpu"]) == Session(identity(), device="cuda,cpu").device == "cpu"
    with pytest.raises(DeviceError, match=r"CUDNN_STATUS.*onnxruntime-gpu\[cuda,cudnn\]"):
        devices.first_usable("cuda")


@pytest.mark.parametrize("device", ["tpu", "", "cuda:", "cuda:-1", "cpu:1", [], [0], None])
def test_a_name_that_is_no_device(device):
    with pytest.raises(OptionError, match="device"):
        Session(identity(), device=device)
