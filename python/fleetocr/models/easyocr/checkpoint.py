"""Reading the tensors of a PyTorch checkpoint, without torch and without running any code that it names.

A hostile pickle can still exhaust memory, so a file's checksum is compared first.
"""

import io
import pickle
import zipfile
from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.errors import ModelError


def read_checkpoint(content: bytes) -> dict[str, NDArray[Any]]:
    """The arrays of a state dict, in either of torch.save's formats, named without DataParallel's prefix."""
    try:
        tensors = (_from_zip if content.startswith(b"PK") else _from_stream)(io.BytesIO(content))
        return {name.removeprefix("module."): tensor for name, tensor in tensors.items()}
    # The pickle module sets no bound on the kinds of error that damage may cause.
    except Exception as error:
        raise ModelError(f"not a readable PyTorch checkpoint: {error}") from error


def _from_zip(file: io.BytesIO) -> Any:
    with zipfile.ZipFile(file) as archive:
        entries = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    unpickler = _Unpickler(io.BytesIO(entries["data.pkl"]))
    tensors = unpickler.load()
    for key, storage in unpickler.storages.items():
        storage[:] = np.frombuffer(entries[key], storage.dtype, storage.size)
    return tensors


def _from_stream(file: io.BytesIO) -> Any:
    """The older format: five pickles, then each storage as its count of elements and its bytes."""
    unpickler = _Unpickler(file)
    _magic, _version, _platform, tensors, keys = (unpickler.load() for _ in range(5))
    for storage in (unpickler.storages[key] for key in keys):
        storage[:] = np.frombuffer(file.read(8 + storage.nbytes), storage.dtype, storage.size, offset=8)
    return tensors


def _view(storage: NDArray[Any], offset: int, shape: Any, strides: Any, *_: object) -> NDArray[Any]:
    """NumPy refuses one that reaches outside its storage."""
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, [step * size for step in strides])


_STAND_INS = {
    "collections.OrderedDict": OrderedDict,
    "torch._utils._rebuild_tensor_v2": _view,
    "torch.FloatStorage": "<f4",
    "torch.LongStorage": "<i8",
}


class _Unpickler(pickle.Unpickler):
    """Its tensors are views of `storages`, whose bytes lie outside the pickle and are filled in later."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.storages: dict[str, NDArray[Any]] = {}

    def find_class(self, module: str, name: str) -> Any:
        if (stand_in := _STAND_INS.get(f"{module}.{name}")) is None:
            raise pickle.UnpicklingError(f"its pickle calls {module}.{name}")
        return stand_in

    def persistent_load(self, reference: Any) -> NDArray[Any]:
        _, element, key, _device, count, *_ = reference
        return self.storages.setdefault(key, np.zeros(count, element))
