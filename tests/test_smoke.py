"""`make smoke` runs this file as a script, where only the wheel is installed: it cannot import pytest."""

import sys
import tempfile
from pathlib import Path

import weights
from command import FLEETOCR, run
from fleetocr import _native

EXAMPLE = Path(__file__).parents[1] / "examples" / "receipt.png"
RECEIPT = """Harbour Café
12 Quay Street
Flat white 3.40
Almond croissant 2.95
Tomato soup 6.50
Crème brûlée 5.25
Total 18.10
Thank you, and see you soon"""


def test_the_demo_reads_its_receipt_in_an_empty_home(model_dir, tmp_path):
    unset = dict.fromkeys(["FLEETOCR_CACHE_DIR", "XDG_CACHE_HOME"])
    text = run(*FLEETOCR, "read", EXAMPLE, env={"HOME": tmp_path, "FLEETOCR_MODEL_DIR": model_dir, **unset})
    print(f"\n{text}")
    assert list(filter(None, text.splitlines())) == RECEIPT.splitlines()


def test_make_smoke_imports_no_test_tool():
    script = "import sys, test_smoke; print(*sys.modules)"
    loaded = run(sys.executable, "-B", "-c", script, cwd=Path(__file__).parent).split()
    assert {"pytest", "hypothesis", "matplotlib", "rapidfuzz"}.isdisjoint(loaded)


def test_a_warm_start_imports_nothing_that_it_can_do_without(model_dir):
    script = "import sys, fleetocr; fleetocr.read(sys.argv[1]); print(*sys.modules)"
    for _ in range(2):
        loaded = run(sys.executable, "-c", script, EXAMPLE, env={"FLEETOCR_MODEL_DIR": model_dir}).split()
    unwanted = {"huggingface_hub", "onnx", "yaml", "tqdm", "click", "pypdfium2", "socket", "ssl"}
    if _native.active_isa() != "portable":
        unwanted.add("onnxruntime")
    assert (unwanted | {"dask", "distributed", "fsspec", "mcp", "ocrmypdf", "pandas"}).isdisjoint(loaded)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        test_the_demo_reads_its_receipt_in_an_empty_home(weights.ppocr(), Path(home))
