import gc
import weakref

import numpy as np
import pytest
from onnx import TensorProto as Type
from onnx import helper

from fleetocr.errors import DeviceMemoryError, ElementTypeError, NotATensorError, TensorError
from fleetocr.runtime import Session, extract_array, extract_scalar, extract_strings
from graphs import identity, one_node, tensor


def value_of(array):
    code = helper.np_dtype_to_tensor_dtype(array.dtype)
    return Session(identity(code, array.shape), threads=1).run_values(array)[0]


def test_a_view_is_orts_own_buffer_and_read_only_unless_asked():
    value = value_of(np.arange(6).reshape(2, 3))
    view, writable = extract_array(value, np.int64), extract_array(value, writable=True)
    assert view.ctypes.data == writable.ctypes.data == value.data_ptr()
    writable[1, 2] = 9
    assert view.tolist() == value.numpy().tolist() == [[0, 1, 2], [3, 4, 9]]
    with pytest.raises(ValueError, match="read-only"):
        view[0] = 1


def test_a_view_outlives_its_session_and_value_and_then_frees_them():
    value = value_of(np.arange(1e6))
    view, owner = extract_array(value)[::2], weakref.ref(value)
    del value
    gc.collect()
    value_of(np.zeros(10**6))
    assert np.array_equal(view, np.arange(0, 1e6, 2))
    del view
    assert owner() is None


def test_scalars_and_empty_tensors():
    assert [extract_scalar(value_of(np.array(x))) for x in (2.5, 2**62 + 1, True)] == [2.5, 2**62 + 1, True]
    with pytest.raises(TensorError, match=r"rank 0; got shape \(1,\)"):
        extract_scalar(value_of(np.ones(1)))
    assert extract_array(value_of(np.ones((2, 0)))).shape == (2, 0)
    assert extract_strings(value_of(np.empty((0, 3), object))).shape == (0, 3)
    assert extract_strings(value_of(np.array("é", object)))[()] == "é"


def test_strings_round_trip_every_character():
    text = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))
    assert extract_strings(value_of(np.array([[text], [""]], object))).tolist() == [[text], [""]]


def test_another_element_type_is_never_cast():
    numbers, strings = value_of(np.ones(2, np.float32)), value_of(np.array(["1"], object))
    with pytest.raises(ElementTypeError, match="of float64; got one of float32"):
        extract_array(numbers, np.float64)
    with pytest.raises(ElementTypeError, match="of strings; got one of float32"):
        extract_strings(numbers)
    with pytest.raises(ElementTypeError, match="use extract_strings"):
        extract_array(strings)


@pytest.mark.parametrize("extract", [extract_array, extract_scalar, extract_strings])
def test_what_is_not_a_tensor_on_the_cpu(extract, monkeypatch):
    sequence = helper.make_tensor_sequence_value_info("y", Type.FLOAT, None)
    [value] = Session(one_node("SequenceConstruct", [tensor("x")], sequence)).run_values(
        np.ones(1, np.float32)
    )
    for given, message in (value, r"got seq\(tensor\(float\)\)"), (np.ones(1), "got ndarray"):
        with pytest.raises(NotATensorError, match=message):
            extract(given)
    # A machine with no GPU can make no such value.
    monkeypatch.setattr(remote := value_of(np.ones(1)), "device_name", lambda: "cuda")
    with pytest.raises(DeviceMemoryError, match="'cuda'"):
        extract(remote)
