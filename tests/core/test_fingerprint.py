"""What tells one installation's cached plans from another's."""

import compileall
import shutil
import sys
from pathlib import Path

import pytest

import fleetocr
from fleetocr import _native
from fleetocr.core.fingerprint import fingerprint
from fleetocr.inference import samples
from fleetocr.inference.fusion import planner
from fleetocr.models.ppocr import config

PACKAGE = Path(fleetocr.__file__).parent
afresh = fingerprint.__wrapped__


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A copy of the package, elsewhere and with new dates, which the fingerprint takes for this one."""
    copy = shutil.copytree(
        PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"), copy_function=shutil.copy
    )
    monkeypatch.setattr(_native, "__file__", shutil.copy(_native.__file__, copy))
    monkeypatch.setattr(fleetocr, "__path__", [str(copy)])
    return copy


def append_to(path):
    with open(path, "ab") as file:
        file.write(b"#")


def test_a_copy_has_the_same_one_whether_or_not_it_is_compiled(request):
    before = afresh()
    compileall.compile_dir(request.getfixturevalue("copy"), quiet=1)
    assert afresh() == before


@pytest.mark.parametrize("module", [planner, samples, config, _native])
def test_a_change_of_code_changes_it(copy, module):
    before = afresh()
    append_to(copy / Path(module.__file__).relative_to(copy if module is _native else PACKAGE))
    assert afresh() != before


def test_it_needs_no_sources(copy):
    compileall.compile_dir(copy, quiet=1, legacy=True)
    for source in list(copy.rglob("*.py")):
        source.unlink()
    before = afresh()
    append_to(next(copy.rglob("planner.pyc")))
    assert afresh() != before


@pytest.mark.parametrize(
    ("library", "record"),
    [
        ("PIL", "pillow"),
        ("numpy", "numpy"),
        ("onnx", "onnx"),
        ("onnxruntime", "onnxruntime_gpu"),
        ("yaml", "PyYAML"),
    ],
)
def test_an_upgrade_of_a_library_that_shapes_plans_changes_it(tmp_path, monkeypatch, library, record):
    (tmp_path / library).mkdir()
    (tmp_path / library / "__init__.py").touch()
    (installed := tmp_path / f"{record}-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, library, raising=False)
    before = afresh()
    (tmp_path / "numpydoc-1.0.dist-info").mkdir()
    assert afresh() == before
    installed.rename(tmp_path / f"{record}-1.1.dist-info")
    assert afresh() != before
