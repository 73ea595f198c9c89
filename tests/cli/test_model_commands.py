"""`fleetocr inspect` and `fleetocr bench`."""

import pytest

from graphs import subtraction


@pytest.fixture(autouse=True)
def _model(tmp_path):
    (tmp_path / "m.onnx").write_bytes(subtraction())


def test_inspect_lists_inputs_and_outputs(cli):
    assert cli("inspect", "m.onnx").output.splitlines() == [
        "input   a  float32 [?, 3]",
        "input   b  float32 [3]",
        "output  y  float32 [?, 3]",
    ]


def test_bench_runs_at_the_shapes_asked_for(cli):
    output = cli("bench", "m.onnx", "--threads", 1, "--dynamic", 7, "--warmup", 0, "--iterations", 4).output
    assert output.startswith("CPUExecutionProvider, threads: 1\na: [7, 3]\n") and "4 runs: median" in output
    assert "a: [9, 3]" in cli("bench", "m.onnx", "--shape", "a=9x3").output


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--shape", "c=1"], "unknown input 'c'"),
        (["--shape", "9x3"], "expected NAME="),
        (["--device", "tpu"], "unknown device"),
    ],
)
def test_bench_names_a_bad_option(cli, flags, cause):
    failed = cli("bench", "m.onnx", *flags)
    assert failed.exit_code and cause in failed.output
