"""What PDFium does not tell of a page: its unit, its pictures' masks, and whether its streams are whole.

PDFium draws as much of a damaged stream as it can, and reports nothing.
"""

import re
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Stream
from zlib_ng import zlib_ng

from fleetocr.errors import InputError
from fleetocr.sources import jpeg

# Forms that draw each other many times over. PDFium keeps about a kilobyte for each.
MOST_DRAWN_FORMS = 500_000
SYNC_FLUSH = b"\0\0\xff\xff"
# A deflated picture of more pixels is checked on another thread, while PDFium draws it.
LARGE_PICTURE = 50_000
# A name and the operator that draws it. Parsing the contents would take as long again as PDFium does.
_DRAWS = re.compile(rb"(/[^\s\0/%()<>\[\]{}]*+)(?:[\s\0]|%[^\r\n]{0,200}+)++Do")
PICTURE, DAMAGED = "a picture on it is", "damaged or cut short"


@dataclass
class PageFacts:
    # In points.
    user_unit: float = 1.0
    # For the width and height of a picture that has a mask, those of the finer of the two.
    masked_sizes: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    # Its contents could not be found as the file says.
    suspect: bool = False
    # It may fill shapes with a pattern of tiles, which can hold a picture or text.
    tiled: bool = False
    # Whether each of its large pictures is whole.
    pending: list[Future[bool]] = field(default_factory=list)

    def finish_checks(self) -> None:
        if not all(check.result() for check in self.pending):
            raise InputError(f"{PICTURE} {DAMAGED}")


def check_image_size(width: int, height: int, pixel_limit: float) -> None:
    if width * height > pixel_limit:
        limit = f"{pixel_limit / 1e6:.3g} megapixels"
        raise InputError(f"it holds a picture of {width}x{height} pixels, over the limit of {limit}")


def ran_out_of_memory(pdf: pikepdf.Pdf) -> bool:
    """qpdf leaves out what it had no room to unpack, and only warns."""
    return bool(re.search("bad.alloc", str(pdf.get_warnings())))


class Structure:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._pages: list[Any] = [page.obj for page in pdf.pages]
        self.page_count = len(self._pages)
        self._whole: set[tuple[int, int]] = set()
        self._inflating: dict[tuple[int, int], Future[bool]] = {}
        self._inflater = ThreadPoolExecutor(1)

    def close(self) -> None:
        self._inflater.shutdown(cancel_futures=True)
        self._pdf.close()

    def unpack(self) -> None:
        """Every object, even those that no page needs."""
        len(self._pdf.objects)
        if ran_out_of_memory(self._pdf):
            raise MemoryError

    def check_page(self, index: int, pixel_limit: float) -> PageFacts:
        page, facts = self._pages[index], PageFacts()
        if isinstance(unit := page.get("/UserUnit"), int | Decimal) and unit > 0:
            facts.user_unit = float(unit)
        self._pdf.get_warnings()
        contents = page.get("/Contents")
        streams = list(contents) if isinstance(contents, Array) else [contents]
        for stream in streams:
            self._check_stream(stream, "its contents are")
        facts.suspect = bool(self._pdf.get_warnings())
        counts: dict[tuple[int, int], int] = {}

        def forms_drawn_by(holder: Any, streams: list[Any], outer: Any) -> int:
            resources, total = holder.get("/Resources", outer), 0
            facts.tiled |= _has_tiles(resources)
            for drawn, times in _drawn_by(streams, resources):
                if drawn.objgen not in counts:
                    counts[drawn.objgen] = 0
                    if drawn.get("/Subtype") == Name.Form:
                        self._check_stream(drawn, "a drawing on it is")
                        counts[drawn.objgen] = 1 + forms_drawn_by(drawn, [drawn], resources)
                    else:
                        self._check_picture(drawn, facts, pixel_limit)
                total += times * counts[drawn.objgen]
            return total

        if forms_drawn_by(page, streams, None) > MOST_DRAWN_FORMS:
            raise InputError(f"it draws more forms than the limit of {MOST_DRAWN_FORMS:,}")
        return facts

    def _check_picture(self, picture: Any, facts: PageFacts, pixel_limit: float) -> None:
        layers = [
            picture,
            *(mask for key in ("/Mask", "/SMask") if isinstance(mask := picture.get(key), Stream)),
        ]
        sizes: list[tuple[Any, Any]] = [(layer.get("/Width"), layer.get("/Height")) for layer in layers]
        if not all(isinstance(side, int) for size in sizes for side in size):
            return
        for layer, (width, height) in zip(layers, sizes, strict=True):
            check_image_size(width, height, pixel_limit)
            if _filters(layer)[:1] == [Name.FlateDecode] and width * height > LARGE_PICTURE:
                if layer.objgen not in self._inflating:
                    check = self._inflater.submit(_inflates_to_its_end, layer.read_raw_bytes())
                    self._inflating[layer.objgen] = check
                facts.pending.append(self._inflating[layer.objgen])
            else:
                self._check_stream(layer, PICTURE)
        widths, heights = zip(*sizes, facts.masked_sizes.get(sizes[0], (0, 0)), strict=True)
        facts.masked_sizes[sizes[0]] = max(widths), max(heights)

    def _check_stream(self, stream: Any, subject: str) -> None:
        if isinstance(stream, Stream) and stream.objgen not in self._whole:
            if not _is_whole(stream):
                raise InputError(f"{subject} {DAMAGED}")
            self._whole.add(stream.objgen)


def open_structure(file: Any, password: str | None, page_count: int) -> Structure | None:
    """None for a file that only PDFium can open, or whose pages the two would number differently."""
    try:
        structure = Structure(pikepdf.open(file, password=password or ""))
    except pikepdf.PdfError, pikepdf.PasswordError, RuntimeError, ValueError:
        return None
    return structure if structure.page_count >= page_count else None


def _drawn_by(streams: list[Any], resources: Any) -> list[tuple[Any, int]]:
    """The pictures and forms that the streams of a page or a form draw, and how often."""
    named = resources.get("/XObject") if isinstance(resources, Dictionary) else None
    if not isinstance(named, Dictionary):
        return []
    try:
        content = b" ".join(stream.read_bytes() for stream in streams if isinstance(stream, Stream))
    except pikepdf.PdfError:
        return []
    drawn = ((_called(name, named), times) for name, times in Counter(_DRAWS.findall(content)).items())
    return [(item, times) for item, times in drawn if isinstance(item, Stream)]


def _called(name: bytes, named: Any) -> Any:
    try:
        return named.get(pikepdf.Object.parse(name))
    except pikepdf.PdfError:
        return None


def _has_tiles(resources: Any) -> bool:
    patterns = resources.get("/Pattern") if isinstance(resources, Dictionary) else None
    return isinstance(patterns, Dictionary) and any(isinstance(one, Stream) for _, one in patterns.items())


def _filters(stream: Any) -> list[Any]:
    filters = stream.get("/Filter")
    return list(filters) if isinstance(filters, Array) else [filters]


def _is_whole(stream: Any) -> bool:
    filters = _filters(stream)
    if filters[:1] == [Name.FlateDecode]:
        return _inflates_to_its_end(stream.read_raw_bytes())
    if filters == [Name.DCTDecode]:
        jpeg.check_scans(data := stream.read_raw_bytes())
        return jpeg.is_whole(data)
    if filters == [Name.JPXDecode]:
        data = stream.read_raw_bytes()
        return bool(data.rfind(b"\xff\xd9") > data.rfind(b"\xff\x90\x00\x0a"))
    return True


def _inflates_to_its_end(data: bytes) -> bool:
    """Some writers leave out the checksum or the last, empty block, and lose nothing by it."""
    inflater, step = zlib_ng.decompressobj(-zlib_ng.MAX_WBITS), 1 << 15
    try:
        for start in range(2, len(data), step):
            inflater.decompress(data[start : start + step])
    except zlib_ng.error:  # type: ignore[misc]
        return False
    return inflater.eof or len(data) <= 2 or data.rstrip(b"\r\n").endswith(SYNC_FLUSH)
