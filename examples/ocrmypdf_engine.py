"""OCRmyPDF with fleetocr as its engine: python ocrmypdf_engine.py scan.pdf searchable.pdf"""

import sys

import ocrmypdf

if __name__ == "__main__":
    source, target = sys.argv[1:]
    ocrmypdf.ocr(source, target, plugins=["fleetocr.integrations.ocrmypdf"], language=["eng"])
