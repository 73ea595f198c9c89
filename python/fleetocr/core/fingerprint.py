"""Tells this installation from any other that might derive something else from the same model."""

import os
import re
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

import fleetocr
from fleetocr import _native

# They draw the samples, run and rewrite the graph, round the weights and parse the configuration.
LIBRARIES = ("PIL", "numpy", "onnx", "onnxruntime", "yaml")
_RECORD = re.compile(r"(pillow|numpy|onnx|onnxruntime\w*|pyyaml)-.+-info", re.IGNORECASE)


@cache
def fingerprint() -> str:
    """Of all our code, as a list of the modules that planning reaches would go out of date.

    It rests on content, not on dates or paths, so a cache stays valid in a copy or a container image.
    """
    checksum = zlib.crc32(" ".join([fleetocr.__version__, *_library_versions()]).encode())
    for path in (_native.__file__, *_modules(fleetocr.__path__[0])):
        with open(path, "rb", buffering=0) as file:
            checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"


def _modules(package: str) -> Iterator[str]:
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        # An editor's lock files and a Mac's resource forks start with a dot.
        modules = (name for name in sorted(names) if name.endswith((".py", ".pyc")) and name[0] != ".")
        yield from (os.path.join(folder, name) for name in modules)


def _library_versions() -> list[str]:
    """The names of their installation records. Importing them, or importlib.metadata, is far slower."""
    specs = filter(None, map(find_spec, LIBRARIES))
    sites = {os.path.dirname(folder) for spec in specs for folder in spec.submodule_search_locations or ()}
    return sorted(name for site in sites for name in os.listdir(site) if _RECORD.fullmatch(name))
