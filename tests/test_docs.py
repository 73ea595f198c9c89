"""Every example in the README, docs/ and examples/ runs."""

import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from onnx import numpy_helper
from PIL import Image

import weights
from command import FLEETOCR, run
from drawing import draw
from graphs import one_node, tensor
from skips import posix_only

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Shell lines that start otherwise build, install or measure. The Makefile's own targets run those.
RUNNABLE = re.compile(r"^(?:\w+=\S+ )*(?:fleetocr|ocrmypdf|cat) .*", re.MULTILINE)


def blocks(page, language):
    return "\n".join(
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    )


def skip_without_extras(code):
    for extra in ("dask", "docling", "mcp", "ocrmypdf"):
        if extra in code and not (find_spec(extra) and (extra != "ocrmypdf" or shutil.which("tesseract"))):
            pytest.skip(f"needs {extra}")


@pytest.fixture
def run_there(tmp_path):
    """Run a command in a folder that holds the files that the examples name."""
    with Image.open(ROOT / "examples/receipt.png") as receipt:
        receipt.save(tmp_path / "receipt.jpg", quality=90)
    draw("Harbour Road 42").save(tmp_path / "photo.jpg")
    first, *rest = (draw(f"Page {number} of the scan") for number in range(1, 4))
    first.save(tmp_path / "scan.pdf", save_all=True, append_images=rest, resolution=150)
    for folder, file in ("scans", tmp_path / "photo.jpg"), ("examples", ROOT / "examples/receipt.png"):
        (tmp_path / folder).mkdir()
        shutil.copy(file, tmp_path / folder)
    return lambda *command: run(*command, cwd=tmp_path, env={"FLEETOCR_MODEL_DIR": weights.easyocr()})


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_blocks(page, run_there):
    skip_without_extras(code := blocks(page, "python"))
    run_there(sys.executable, "-c", code)


@posix_only
@pytest.mark.parametrize(
    "page", [page for page in PAGES if RUNNABLE.search(blocks(page, "sh"))], ids=lambda page: page.name
)
def test_shell_blocks(page, run_there):
    skip_without_extras(code := "\n".join(RUNNABLE.findall(blocks(page, "sh"))))
    commands = {"fleetocr": FLEETOCR, "ocrmypdf": [sys.executable, "-m", "ocrmypdf"]}
    functions = "".join(f'{name}() {{ {shlex.join(command)} "$@"; }}\n' for name, command in commands.items())
    run_there("sh", "-ec", functions + code)


@pytest.mark.parametrize("script", ["read_image.py", "mcp_client.py"])
def test_examples_that_print(script, run_there):
    skip_without_extras(script)
    assert run_there(sys.executable, ROOT / "examples" / script, "photo.jpg") == "Harbour Road 42\n"


@pytest.mark.parametrize("script", ["searchable_pdf.py", "ocrmypdf_engine.py"])
def test_examples_that_make_a_scan_searchable(script, run_there, tmp_path):
    skip_without_extras(script)
    run_there(sys.executable, ROOT / "examples" / script, "scan.pdf", "out.pdf")
    with pypdfium2.PdfDocument(tmp_path / "out.pdf") as pdf:
        assert pdf[1].get_textpage().get_text_bounded().split() == ["Page", "2", "of", "the", "scan"]


def test_the_dask_example(run_there, tmp_path):
    pandas = pytest.importorskip("pandas")
    run_there(sys.executable, ROOT / "examples/dask_to_parquet.py", "scans", "out")
    assert list(pandas.read_parquet(tmp_path / "out").text) == ["Harbour Road 42"]


def test_the_fixed_size_example(tmp_path):
    x, y = tensor("x", shape=[1, 3, 64, 96]), tensor("y", shape=[1, 1, 64, 96])
    (tmp_path / "m.onnx").write_bytes(
        one_node("ReduceMean", [x], y, [numpy_helper.from_array(np.array([1]), "axes")])
    )
    picture = Image.new("RGB", (100, 150))
    picture.paste("white", (20, 90, 70, 130))
    picture.save(tmp_path / "in.png")
    run(sys.executable, ROOT / "examples/fixed_size_model.py", "m.onnx", "in.png", "out.png", cwd=tmp_path)
    with Image.open(tmp_path / "out.png") as mask:
        assert mask.size == picture.size
        assert np.allclose(mask.point(lambda level: level > 127).getbbox(), (20, 90, 70, 130), atol=1)


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    def targets(page):
        links = re.findall(
            r"\]\((?!https?:)([^)#\s]+)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
        )
        return {(page.parent / link).resolve() for link in links}

    assert [path for page in PAGES for path in targets(page) if not path.exists()] == []
    assert {page.resolve() for page in PAGES[1:]} - targets(PAGES[0]) == set()
