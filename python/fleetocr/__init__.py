"""Fast OCR for images and scanned PDFs."""

from fleetocr.errors import Error, InputError, ModelError, OptionError

__all__ = ["Error", "InputError", "ModelError", "OptionError"]
__version__ = "0.1.0"
