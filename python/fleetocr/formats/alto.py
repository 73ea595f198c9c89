"""ALTO 3, with the elements that Tesseract writes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fleetocr import __version__
from fleetocr.core.geometry import Box, union
from fleetocr.formats.boxes import word_boxes
from fleetocr.formats.xml import representable
from fleetocr.results import Page

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v3#"
_ROOT = {
    "xmlns": NAMESPACE,
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:schemaLocation": f"{NAMESPACE} http://www.loc.gov/alto/v3/alto-3-0.xsd",
}


def document(pages: Iterable[Page]) -> bytes:
    """Of one page or more, whose lines have their words."""
    root, pages = Element("alto", _ROOT), list(pages)
    description = SubElement(root, "Description")
    SubElement(description, "MeasurementUnit").text = "pixel"
    _nested(description, "sourceImageInformation", "fileName").text = representable(pages[0].source or "")
    processing = SubElement(description, "OCRProcessing", ID="OCR_0")
    _nested(
        processing, "ocrProcessingStep", "processingSoftware", "softwareName"
    ).text = f"fleetocr {__version__}"
    layout, ids = SubElement(root, "Layout"), defaultdict[str, Iterator[int]](count)
    for page in pages:
        _add_page(layout, page, ids)
    indent(root, "\t")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'.encode()


def _nested(parent: Element, *tags: str) -> Element:
    for tag in tags:
        parent = SubElement(parent, tag)
    return parent


def _add_page(layout: Element, page: Page, ids: dict[str, Iterator[int]]) -> None:
    def add(parent: Element, tag: str, kind: str, box: Box[int], **more: str) -> Element:
        return SubElement(parent, tag, {"ID": f"{kind}_{next(ids[kind])}", **_place(box), **more})

    size = {"WIDTH": str(page.width), "HEIGHT": str(page.height)}
    sheet = SubElement(
        layout, "Page", size, PHYSICAL_IMG_NR=str(page.number - 1), ID=f"page_{next(ids['page'])}"
    )
    space = SubElement(sheet, "PrintSpace", _place(Box(0, 0, page.width, page.height)))
    for lines in page.paragraphs:
        boxes = word_boxes(lines, page)
        outline = union(map(union, boxes))
        block = add(add(space, "ComposedBlock", "cblock", outline), "TextBlock", "block", outline)
        for line, its_boxes in zip(lines, boxes, strict=True):
            element, before = add(block, "TextLine", "line", union(its_boxes)), None
            for word, box in zip(line.words, its_boxes, strict=True):
                if before:
                    width = max(0, box.left - before.right)
                    SubElement(element, "SP", WIDTH=str(width), VPOS=str(before.top), HPOS=str(before.right))
                add(
                    element,
                    "String",
                    "string",
                    box,
                    WC=f"{word.confidence:.2f}",
                    CONTENT=representable(word.text),
                )
                before = box


def _place(box: Box[int]) -> dict[str, str]:
    return {"HPOS": str(box.left), "VPOS": str(box.top), "WIDTH": str(box.width), "HEIGHT": str(box.height)}
