"""pytesseract's functions on fleetocr: `from fleetocr.integrations import pytesseract`."""

from fleetocr.integrations.pytesseract import pytesseract
from fleetocr.integrations.pytesseract.pytesseract import (
    ALTONotSupported,
    Output,
    TesseractError,
    TesseractNotFoundError,
    TSVNotSupported,
    get_languages,
    get_tesseract_version,
    image_to_alto_xml,
    image_to_boxes,
    image_to_data,
    image_to_osd,
    image_to_pdf_or_hocr,
    image_to_string,
    run_and_get_multiple_output,
    run_and_get_output,
)

# Of the pytesseract that this follows.
__version__ = "0.3.13"
__all__ = [
    "ALTONotSupported",
    "Output",
    "TSVNotSupported",
    "TesseractError",
    "TesseractNotFoundError",
    "get_languages",
    "get_tesseract_version",
    "image_to_alto_xml",
    "image_to_boxes",
    "image_to_data",
    "image_to_osd",
    "image_to_pdf_or_hocr",
    "image_to_string",
    "pytesseract",
    "run_and_get_multiple_output",
    "run_and_get_output",
]
