"""Stands in for `import easyocr`, with the calls and results of EasyOCR 1.7.2."""

from fleetocr.integrations.easyocr.reader import Reader

__all__ = ["Reader"]
# EasyOCR's, which is what a program that checks it wants to know.
__version__ = "1.7.2"
