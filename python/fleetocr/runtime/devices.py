"""From a `device` option to one of ONNX Runtime's execution providers, with no quiet fall-back."""

import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import onnxruntime as ort

from fleetocr.errors import DeviceError, OptionError
from fleetocr.runtime.stubs import one_convolution, quiet_options

# A name such as "cpu", "gpu" or "cuda:1", or several in order of preference.
type Device = str | Sequence[str]

# ORT's exceptions share no base of their own.
ORT_ERRORS: tuple[type[Exception], ...] = (
    RuntimeError,
    *(
        kind
        for kind in vars(ort.capi._pybind_state).values()
        if isinstance(kind, type) and issubclass(kind, Exception)
    ),
)

_INSTEAD = "in place of onnxruntime (uninstall that first: the two overwrite each other)"
_PROVIDERS = {
    "cpu": ("CPUExecutionProvider", "install onnxruntime"),
    "cuda": ("CUDAExecutionProvider", f'pip install "onnxruntime-gpu[cuda,cudnn]" {_INSTEAD}'),
    "tensorrt": (
        "TensorrtExecutionProvider",
        f"install TensorRT, CUDA, cuDNN, and onnxruntime-gpu {_INSTEAD}",
    ),
    "coreml": ("CoreMLExecutionProvider", "it comes with onnxruntime on macOS only"),
    "directml": ("DmlExecutionProvider", f"on Windows, install onnxruntime-directml {_INSTEAD}"),
    "webgpu": (
        "WebGpuExecutionProvider",
        'pip install "fleetocr[gpu]", the driver of the GPU, and on Linux the Vulkan loader (libvulkan1)',
    ),
}
# WebGPU sessions share one context, and the process crashes if two of them use it at once.
_webgpu_turn = threading.Lock()
_any_time = nullcontext()
_preloading = threading.Lock()


@dataclass(frozen=True, slots=True)
class Choice:
    """One provider, and which of its devices."""

    name: str
    index: int | None = None

    @property
    def provider(self) -> str:
        return _PROVIDERS[self.name][0]

    @property
    def turn(self) -> AbstractContextManager[object]:
        """What to hold while making or running a session."""
        return _webgpu_turn if self.name == "webgpu" else _any_time

    def __str__(self) -> str:
        return self.name if self.index is None else f"{self.name}:{self.index}"


def choices(device: Device) -> list[Choice]:
    """Check a `device` option, and give the providers that it allows, best first."""
    names = device.split(",") if isinstance(device, str) else device
    if not isinstance(names, Sequence) or not names:
        raise OptionError(f"device must be a name or a list of names; got {device!r}")
    allowed = []
    for name in names:
        match = isinstance(name, str) and re.fullmatch(r"([a-z]+)(?::([0-9]{1,4}))?", name.strip().lower())
        if not match or match[1] not in (*_PROVIDERS, "gpu"):
            raise OptionError(
                f"unknown device {name!r}; use gpu, {', '.join(_PROVIDERS)}, or an index, as in cuda:1"
            )
        index = int(match[2]) if match[2] else None
        if index and match[1] in ("cpu", "coreml"):
            raise OptionError(f"the device {match[1]} takes no index; got {name!r}")
        if match[1] == "gpu" and not _missing(Choice("cuda")):
            allowed.append(Choice("cuda", index))
        allowed.append(Choice("webgpu" if match[1] == "gpu" else match[1], index))
    return allowed


def available_devices() -> list[str]:
    """The devices whose provider is installed. A missing driver may show only when a Session is made."""
    return [name for name in _PROVIDERS if _missing(Choice(name)) is None]


def first_usable(device: Device) -> str:
    """The device that an option comes to on this machine, tried on a model of one node."""
    allowed = choices(device)
    if next((choice.name for choice in allowed if not _missing(choice)), None) == "cpu":
        return "cpu"
    return str(open_first(one_convolution(), allowed, quiet_options)[1])


def open_first(
    model: str | bytes, allowed: Sequence[Choice], make_options: Callable[[], ort.SessionOptions]
) -> tuple[ort.InferenceSession, Choice]:
    """Load the model on the first choice that really runs it."""
    failures = []
    for choice in allowed:
        try:
            if choice.name != "cpu":
                _try_convolution(choice)
            return _open(model, choice, make_options()), choice
        except DeviceError as error:
            failures.append(
                f"the device {choice} cannot run: {error}. To use it: {_PROVIDERS[choice.name][1]}"
            )
    raise DeviceError("\n".join(failures))


def _try_convolution(choice: Choice) -> None:
    """A session that loads proves little: cuDNN loads its kernels only when a convolution first runs."""
    session = _open(one_convolution(), choice, quiet_options())
    (x,) = session.get_inputs()
    try:
        with choice.turn:
            session.run(None, {x.name: np.ones(x.shape, np.float32)})
    except ORT_ERRORS as error:
        raise DeviceError(f"a trial convolution failed: {str(error).strip()}") from error


def _open(model: str | bytes, choice: Choice, options: ort.SessionOptions) -> ort.InferenceSession:
    if choice.name == "cpu":
        return ort.InferenceSession(model, options, [choice.provider], enable_fallback=False)
    if reason := _missing(choice):
        raise DeviceError(reason)
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    providers = None
    if choice.name == "webgpu":
        settings = {} if choice.index is None else {"adapterIndex": str(choice.index)}
        options.add_provider_for_devices(_webgpu_devices()[:1], settings)
    else:
        providers = _providers(choice)
        if choice.name in ("cuda", "tensorrt"):
            with _preloading:
                _preload_cuda()
        if choice.name == "tensorrt":
            # Its provider has no option for this.
            os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")
        if choice.name == "directml":
            options.enable_mem_pattern = False
    try:
        with choice.turn:
            session = ort.InferenceSession(model, options, providers, enable_fallback=False)
    except ORT_ERRORS as error:
        # A model that the CPU cannot load either is at fault itself, and this raises its error.
        _open(model, Choice("cpu"), quiet_options())
        raise DeviceError(str(error).strip()) from error
    # Even with its fall-back off, ORT only logs a provider whose libraries fail to load.
    if choice.provider not in session.get_providers():
        raise DeviceError("its libraries did not load")
    if all(part.ep_name != choice.provider for part in session.get_provider_graph_assignment_info()):
        raise DeviceError("it supports none of the model's operators")
    return session


def _providers(choice: Choice) -> list[tuple[str, dict[str, str]]]:
    card = {} if choice.name == "coreml" else {"device_id": str(choice.index or 0)}
    # By default CUDA rounds float32 operands to TF32, which keeps 10 of their 23 bits.
    cuda = _PROVIDERS["cuda"][0], card | {"use_tf32": "0"}
    own = choice.provider, card
    return {"cuda": [cuda], "tensorrt": [own, cuda]}.get(choice.name, [own])


@cache
def _preload_cuda() -> None:
    """The loader does not search where pip puts NVIDIA's libraries."""
    # ORT prints what it fails to load, and standard output may be carrying results.
    with redirect_stdout(sys.stderr):
        ort.preload_dlls()


def _missing(choice: Choice) -> str | None:
    if choice.name != "webgpu":
        installed = choice.provider in ort.get_available_providers()
        return None if installed else f"this onnxruntime has no {choice.provider}"
    try:
        return None if _webgpu_devices() else "the WebGPU plug-in found no GPU"
    except ImportError:
        return "the WebGPU plug-in is not installed"
    except ORT_ERRORS as error:
        return f"the WebGPU plug-in did not load: {error}"


def _webgpu_devices() -> list[Any]:
    import onnxruntime_ep_webgpu as plugin

    def found() -> list[Any]:
        return [device for device in ort.get_ep_devices() if device.ep_name == plugin.get_ep_name()]

    with _webgpu_turn:
        # The application may have registered it already, under a name of its own.
        if not found():
            try:
                ort.register_execution_provider_library("fleetocr_webgpu", plugin.get_library_path())
            except ORT_ERRORS as error:
                if "already registered" not in str(error):
                    raise
    return found()
