"""A pytest plug-in. AddressSanitizer's shadow memory would count against a PDF renderer's limit."""

from fleetocr.sources.pdf import limits

limits.memory_for = lambda size: 1 << 60
