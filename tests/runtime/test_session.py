import gc
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto as Type
from onnx import helper, numpy_helper

from command import run
from fleetocr.errors import ElementTypeError, ModelError, NotATensorError, OptionError, TensorError
from fleetocr.runtime import Session, extract_array, extract_strings
from graphs import identity, model, one_node, subtraction, tensor
from skips import posix_only

SUBTRACT = subtraction()
A, B = np.arange(6, dtype=np.float32).reshape(2, 3), np.float32([1, 2, 4])
WEIGHTS = np.random.default_rng(0).random((400, 400), np.float32)
MATMUL = one_node(
    "MatMul",
    [tensor("x", shape=["n", 400])],
    tensor("y", shape=["n", 400]),
    [numpy_helper.from_array(WEIGHTS, "w")],
)


def both_ways(session, *inputs):
    yield session.run(*inputs)
    yield [
        (extract_strings if value.element_type() == Type.STRING else extract_array)(value)
        for value in session.run_values(*inputs)
    ]


@pytest.mark.parametrize("optimization", ["none", "basic", "extended", "all"])
def test_inputs_go_by_position_or_by_name(optimization):
    session = Session(SUBTRACT, optimization=optimization)
    for outputs in (
        session.run(A, B),
        session.run({"b": B, "a": A}),
        pickle.loads(pickle.dumps(session)).run(A, B),
    ):
        assert type(outputs) is tuple
        assert np.array_equal(outputs, [A - B])
    assert session.provider == "CPUExecutionProvider"


def test_inputs_and_outputs_are_described():
    session = Session(SUBTRACT)
    described = [(spec.name, spec.dtype, spec.shape) for spec in session.inputs + session.outputs]
    assert described == [("a", np.float32, (None, 3)), ("b", np.float32, (3,)), ("y", np.float32, (None, 3))]
    assert session.run(session.zero_inputs(5))[0].tolist() == [[0, 0, 0]] * 5


def test_a_path_with_external_data(tmp_path, monkeypatch):
    (folder := tmp_path / "modèles 模型").mkdir()
    onnx.save(onnx.load_from_string(MATMUL), folder / "m.onnx", save_as_external_data=True, location="w.bin")
    monkeypatch.chdir(tmp_path)
    assert np.allclose(Session("modèles 模型/m.onnx").run(np.eye(400, dtype=np.float32))[0], WEIGHTS)


@pytest.mark.parametrize(
    ("shape", "planned"),
    [([2, 3], True), ([], True), ([2, "n"], False), ([None], False), ([-1], False), (None, False)],
)
def test_memory_is_planned_for_fixed_shapes_only(shape, planned, tmp_path):
    (path := tmp_path / "m.onnx").write_bytes(identity(shape=shape))
    for source in path, path.read_bytes():
        assert Session(source)._ort.get_session_options().enable_mem_pattern is planned


def test_a_scalar_is_told_from_an_unknown_rank():
    assert Session(identity(shape=None)).run(A)[0].shape == (2, 3)
    for [y] in both_ways(scalar := Session(identity(shape=[])), np.float32(2)):
        assert (y.shape, y) == ((), 2)
    with pytest.raises(TensorError, match="of rank 2"):
        scalar.run(A)


@pytest.mark.parametrize(
    ("inputs", "error", "message"),
    [
        ((A,), TensorError, r"input 'b' is missing: it expects float32 \[3\]; got only \['a'\]"),
        (
            ({"a": A, "b": B, "c": B},),
            TensorError,
            r"unknown input 'c'; the model takes 'a' \(float32 \[\?, 3\]\)",
        ),
        ((A, B, B), TensorError, "got 3 inputs"),
        ((A, B.astype(float)), ElementTypeError, r"input 'b' expects float32 \[3\]; got float64"),
        ((B, B), TensorError, r"input 'a' expects float32 \[\?, 3\]; got shape \(3,\), of rank 1"),
        ((A.T, B), TensorError, r"input 'a' .* got shape \(3, 2\), with 2 on axis 1"),
        ((A, [1.0, 2.0, 3.0]), NotATensorError, "input 'b' .* got list"),
    ],
)
def test_a_bad_feed_is_named_and_does_no_harm(inputs, error, message):
    session = Session(SUBTRACT)
    for call in session.run, session.run_values:
        with pytest.raises(error, match=message):
            call(*inputs)
    assert np.array_equal(session.run(A, B), [A - B])


def test_a_failure_inside_the_model_is_quiet_and_does_no_harm(capfd):
    session = Session(one_node("Add", [tensor("a"), tensor("b", shape=["m"])], tensor("y")))
    with pytest.raises(ModelError, match="failed to run"):
        session.run(B, B[:2])
    assert np.array_equal(session.run(B, B), [2 * B])
    assert capfd.readouterr() == ("", "")


def test_running_out_of_memory_raises():
    session = Session(one_node("ConstantOfShape", [tensor("shape", Type.INT64, [1])], tensor("y")))
    with pytest.raises(MemoryError):
        session.run(np.array([2**56]))
    assert session.run(np.array([2]))[0].tolist() == [0, 0]


def test_bad_models_and_options(tmp_path):
    for source in tmp_path / "absent.onnx", tmp_path, b"", b"not a model", MATMUL[:-900]:
        with pytest.raises(ModelError, match="cannot be loaded"):
            Session(source)
    for options in {"optimization": "most"}, {"threads": 0}, {"model": 3}:
        with pytest.raises(OptionError):
            Session(**{"model": SUBTRACT} | options)


NUMBERS = "FLOAT DOUBLE FLOAT16 BFLOAT16 BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64"
FLOAT8 = "FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ"


@pytest.mark.parametrize("name", [*NUMBERS.split(), *FLOAT8.split()])
def test_each_element_type_in_each_layout(name):
    session = Session(identity(code := getattr(Type, name), ["n", "m"]))
    x = A.astype(helper.tensor_dtype_to_np_dtype(code))
    unaligned = np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)
    for given in x, x.T, x[::-1, ::2], x[:0], unaligned, session.zero_inputs(2)["x"]:
        for [y] in both_ways(session, given):
            assert (y.dtype, y.shape, y.tobytes()) == (x.dtype, given.shape, given.tobytes())


@pytest.mark.parametrize("code", [Type.FLOAT, Type.FLOAT16, Type.INT64])
def test_big_endian_arrays(code):
    x = A.astype(helper.tensor_dtype_to_np_dtype(code).newbyteorder(">"))
    for [y] in both_ways(Session(identity(code, [2, 3])), x):
        assert y.tolist() == A.tolist()


def test_four_bit_integers_are_packed_as_onnx_packs_them():
    one, x = [numpy_helper.from_array(np.array(1, np.float32), "scale")], np.float32([-8, 7, 1, -1, 3])
    narrow = Session(
        one_node("QuantizeLinear", [tensor("x")], tensor("y", Type.INT4), one, output_dtype=Type.INT4)
    )
    widen = Session(one_node("DequantizeLinear", [tensor("x", Type.INT4)], tensor("y"), one))
    assert (
        narrow.run(x)[0].astype(int).tolist() == widen.run(x.astype(ml_dtypes.int4))[0].tolist() == x.tolist()
    )


TEXTS = [["", "naïve"], ["日本語 🙂", "a\0b"]]


@pytest.mark.parametrize("dtype", [object, str, np.dtypes.StringDType()])
def test_strings_of_each_numpy_kind(dtype):
    session = Session(identity(Type.STRING, ["n", 2]))
    for [y] in both_ways(session, np.array(TEXTS, dtype)):
        assert y.tolist() == TEXTS
    assert session.run(session.zero_inputs())[0].tolist() == [["", ""]]


def test_what_is_not_text_is_refused_as_a_string():
    for x in np.array([b"ab"]), np.array(["a", 1], object), np.array(["\ud800"], object):
        with pytest.raises(TensorError, match="input 'x' expects string"):
            Session(identity(Type.STRING)).run(x)


def test_strings_beside_bfloat16():
    nodes = [helper.make_node("Identity", [name], [name.upper()]) for name in "sx"]
    inputs, outputs = ([tensor(s, Type.STRING), tensor(x, Type.BFLOAT16)] for s, x in ("sx", "SX"))
    s, x = Session(model(nodes, inputs, outputs).SerializeToString()).run(
        np.array(TEXTS[1]), B.astype(ml_dtypes.bfloat16)
    )
    assert (s.tolist(), x.tolist()) == (TEXTS[1], B.tolist())


def test_values_feed_another_session():
    [value] = (session := Session(SUBTRACT)).run_values(A, B)
    for [y] in both_ways(session, value, B):
        assert np.array_equal(y, A - 2 * B)
    with pytest.raises(ElementTypeError, match=r"got tensor\(float\)"):
        Session(identity(Type.INT32)).run(value)


def test_many_threads_and_later_runs_leave_results_alone():
    session = Session(SUBTRACT, threads=2)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda step: list(both_ways(session, A + step, B)), range(200)))
    assert all(np.array_equal(y, A + step - B) for step, ways in enumerate(results) for [y] in ways)


def test_a_result_is_neither_the_input_nor_the_models_own_constant():
    constant = numpy_helper.from_array(np.ones(999, np.float32), "c")
    session = Session(model([], [tensor("x")], [tensor("x"), tensor("c")], [constant]).SerializeToString())
    x = np.arange(100_000, dtype=np.float32)
    for value in session.run_values(x):
        extract_array(value, writable=True)[:] = -1
    for y in session.run(x):
        y[:] = -1
    results = list(both_ways(session, x[::2]))
    gc.collect()
    np.full(50_000, -1, np.float32)
    assert all(np.array_equal(y, np.arange(0, 100_000, 2)) and (c == 1).all() for y, c in results)


IDLE = """
import sys, time, numpy as np
from fleetocr.runtime import Session
session = Session(sys.argv[1], threads=4)
session.run(np.ones((400, 400), np.float32))
before = time.process_time() - time.thread_time()
time.sleep(0.1)
print(time.process_time() - time.thread_time() - before)
"""


def test_an_idle_session_uses_no_cpu(tmp_path):
    """In a process of its own, where no other test's threads, nor those of BLAS, can spin."""
    (path := tmp_path / "m.onnx").write_bytes(MATMUL)
    assert float(run(sys.executable, "-c", IDLE, path, env={"OPENBLAS_NUM_THREADS": 1})) < 0.005


FORK = """
import gc, os, signal, sys, numpy as np
from fleetocr.runtime import Session
used, unused = (Session(sys.argv[1], threads=3) for _ in range(2))
x = np.ones((400, 400), np.float32)
expected, _ = used.run(x), unused.run(x)
if (child := os.fork()) == 0:
    signal.alarm(60)
    assert np.array_equal(used.run(x), expected)
    del used, unused
    gc.collect()
    sys.exit(7)
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7 and np.array_equal(used.run(x), expected)
print({"onnx", "ml_dtypes", "PIL"} & set(sys.modules))
"""


@posix_only
def test_a_fresh_process_imports_little_and_can_fork(tmp_path):
    (path := tmp_path / "m.onnx").write_bytes(MATMUL)
    assert run(sys.executable, "-c", FORK, path) == "set()\n"
