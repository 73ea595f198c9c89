"""Make a scan searchable: python searchable_pdf.py scan.pdf searchable.pdf"""

import sys

import ocrmypdf

if __name__ == "__main__":
    source, target = sys.argv[1:]
    ocrmypdf.ocr(source, target, plugins=["fleetocr.integrations.ocrmypdf"], language=["eng"])
