"""`inspect` evaluates annotations, so a public one must quote what only a type checker imports."""

import importlib
import inspect

import pytest

PUBLIC = [
    "fleetocr",
    "fleetocr.kernels",
    "fleetocr.runtime",
    "fleetocr.integrations.easyocr",
    "fleetocr.integrations.pytesseract",
]


def functions(owner):
    for name, member in inspect.getmembers(owner):
        if name.startswith("_") and name != "__init__":
            continue
        if inspect.isfunction(member):
            yield member
        elif inspect.isclass(member) and member.__module__.startswith("fleetocr"):
            yield from functions(member)


@pytest.mark.parametrize("module", PUBLIC)
def test_public_signatures_can_be_inspected(module):
    assert [inspect.signature(function) for function in functions(importlib.import_module(module))]
