"""Print the text of an image: python read_image.py receipt.png"""

import sys

import fleetocr

print(fleetocr.read(sys.argv[1]).text)
