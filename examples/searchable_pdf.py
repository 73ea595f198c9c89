"""Make a scan searchable: python searchable_pdf.py scan.pdf searchable.pdf"""

import sys

import fleetocr

source, target = sys.argv[1:]
with fleetocr.Reader() as reader:
    fleetocr.write_pdf(reader.read_many(source), target)
