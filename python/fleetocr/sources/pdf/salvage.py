"""The pages that are whole in a PDF whose end is lost.

Libraries take a missing object for null, and so draw a page without its picture or font. Here a page counts
only if everything that it refers to is in the file.
"""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import IO

_START = re.compile(rb"(?<![\d.])(\d{1,10})\s+\d{1,5}\s+obj\b")
_REFERENCE = re.compile(rb"(?<![\d.])(\d{1,10})\s+\d{1,5}\s+R\b")
_KIDS = re.compile(rb"/Kids\s*\[([^\]]*)\]")
_PARENT = re.compile(rb"/Parent\s+\d+")
_CATALOG = re.compile(rb"/Type\s*/Catalog\b")
_PAGE = re.compile(rb"/Type\s*/Pages?\b")
_PAGES_KEY = re.compile(rb"/Pages\s+(\d{1,10})\s")
_TAIL_STEP = 1 << 16


def is_cut_short(file: IO[bytes]) -> bool:
    """Whether no trailer follows the last object. Padding and mail's debris may follow the trailer."""
    for end in range(file.seek(0, os.SEEK_END), 0, -_TAIL_STEP):
        file.seek(max(0, end - _TAIL_STEP))
        tail = file.read(_TAIL_STEP + 32)
        trailer = max(tail.rfind(b"startxref"), tail.rfind(b"trailer"))
        if _START.search(tail, trailer + 1):
            return True
        if trailer >= 0:
            return b">>" not in tail[trailer:] and b"startxref" not in tail[trailer:]
    return True


def whole_pages(data: bytes) -> tuple[bytes, int]:
    """A file that can be opened, and how many of its first pages are whole."""
    data = data[: data.rfind(b"endobj") + len(b"endobj")]
    objects = dict(_dictionaries(data))
    root = next((number for number, text in objects.items() if _CATALOG.search(text)), 0)
    top = _PAGES_KEY.search(objects.get(root, b""))
    if top and int(top[1]) in objects:
        pages = list(_whole_leaves([int(top[1])], objects))
    else:
        # The tree of pages is often written last. The pages then stand in their order.
        leaves = [number for number, text in objects.items() if _PAGE.search(text) and not _KIDS.search(text)]
        pages = list(takewhile(lambda page: _inherits_nothing(objects[page]), _whole_leaves(leaves, objects)))
        root = max([0, *objects, *_references(b" ".join(objects.values()))]) + 1
        kids = b" ".join(b"%d 0 R" % page for page in pages)
        data += b"\n%d 0 obj <</Type/Catalog/Pages %d 0 R>> endobj" % (root, root + 1)
        data += b"\n%d 0 obj <</Type/Pages/Count %d/Kids[%s]>> endobj" % (root + 1, len(pages), kids)
    return data + b"\ntrailer <</Root %d 0 R>>\n%%%%EOF\n" % root, len(pages)


def _whole_leaves(nodes: list[int], objects: dict[int, bytes]) -> Iterator[int]:
    """The pages under these nodes of the tree, up to the first that is not whole."""
    waiting, whole, visited = nodes[::-1], set[int](), set[int]()
    while waiting and (number := waiting.pop()) not in visited and _is_whole(number, objects, whole):
        visited.add(number)
        if kids := _KIDS.search(objects[number]):
            waiting += reversed(_references(kids[1]))
        else:
            yield number


def _inherits_nothing(page: bytes) -> bool:
    return b"/MediaBox" in page and b"/Resources" in page


def _dictionaries(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each object's number and its text, less any stream."""
    end = 0
    while (start := _START.search(data, end)) and (end := data.find(b"endobj", start.end())) >= 0:
        yield int(start[1]), re.split(rb">>\s*stream\b", data[start.end() : end], maxsplit=1)[0]


def _references(text: bytes) -> list[int]:
    return list(map(int, _REFERENCE.findall(text)))


def _is_whole(node: int, objects: dict[int, bytes], whole: set[int]) -> bool:
    """Whether all that a node of the page tree needs is here, other nodes aside. It adds those to `whole`."""
    if node not in objects:
        return False
    waiting = _references(_PARENT.sub(b"", _KIDS.sub(b"", objects[node])))
    while waiting:
        if (number := waiting.pop()) not in objects:
            return False
        if number not in whole and not _PAGE.search(objects[number]):
            whole.add(number)
            waiting += _references(objects[number])
    return True
