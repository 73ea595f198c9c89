"""Fast OCR for images and PDFs."""

import os as _os

# ONNX Runtime uploads telemetry unless this is set when it loads, and the program may load it before we do.
_os.environ["ORT_DISABLE_TELEMETRY"] = _os.environ.get("ORT_DISABLE_TELEMETRY") or "1"

from fleetocr.errors import Error, InputError, ModelError, OptionError, OutputError
from fleetocr.formats.json import load_json
from fleetocr.formats.markdown import to_markdown
from fleetocr.formats.pdf import write_pdf
from fleetocr.reader import Reader, read
from fleetocr.results import Block, Cell, Char, Line, Page, Table, Word

__all__ = [
    "Block",
    "Cell",
    "Char",
    "Error",
    "InputError",
    "Line",
    "ModelError",
    "OptionError",
    "OutputError",
    "Page",
    "Reader",
    "Table",
    "Word",
    "load_json",
    "read",
    "to_markdown",
    "write_pdf",
]
__version__ = "0.1.0"
