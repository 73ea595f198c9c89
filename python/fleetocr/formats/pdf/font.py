"""A font that has a blank glyph for any character, and so serves every script."""

import io
from functools import cache
from itertools import batched

from fontTools.fontBuilder import FontBuilder
from fontTools.misc.timeTools import timestampSinceEpoch
from fontTools.pens.ttGlyphPen import TTGlyphPointPen
from pikepdf import Dictionary, Name, Object, Pdf

from fleetocr.formats.placing import DESCENT, FONT_SIZE

NAME = "FleetocrBlank"
# In thousandths of an em. A space is thin, so that it stays clear of the next word.
EM, WIDTH, SPACE_WIDTH = 1000, 500, 100
TOP, BOTTOM = round(EM * (1 - DESCENT) / FONT_SIZE), -round(EM * DESCENT / FONT_SIZE)
MOST_CODES = 0xFFFF


class Font:
    """Characters get their two-byte codes as they come, so those beyond U+FFFF are like any other."""

    def __init__(self) -> None:
        self._codes = {" ": "0001"}

    def encoded(self, text: str) -> str:
        return f"<{''.join(self._codes.get(character) or self._add(character) for character in text)}>"

    def _add(self, character: str) -> str:
        return self._codes.setdefault(character, f"{min(len(self._codes) + 1, MOST_CODES):04x}")

    def embedded(self, pdf: Pdf) -> Object:
        """Call it once all the text is encoded."""
        name, program = Name(f"/{NAME}"), _program()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=4,
            FontBBox=[0, BOTTOM, WIDTH, TOP],
            ItalicAngle=0,
            Ascent=TOP,
            Descent=BOTTOM,
            CapHeight=TOP,
            StemV=80,
            FontFile2=pdf.make_stream(program, Length1=len(program)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=WIDTH,
            W=[1, [SPACE_WIDTH]],
            CIDToGIDMap=pdf.make_stream(b"\0\0\0\1" + b"\0\2" * (len(self._codes) - 1)),
        )
        font = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=name,
            Encoding=Name("/Identity-H"),
            DescendantFonts=[pdf.make_indirect(glyphs)],
            ToUnicode=pdf.make_stream(self._meanings().encode()),
        )
        return pdf.make_indirect(font)

    def _meanings(self) -> str:
        pairs = (
            f"<{code}> <{character.encode('utf-16-be', 'replace').hex()}>\n"
            for character, code in self._codes.items()
        )
        # The format allows a hundred in a block.
        blocks = batched(pairs, 100, strict=False)
        return (
            "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n"
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
            "/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def\n"
            "1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange\n"
            + "".join(f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n" for block in blocks)
            + "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n"
        )


def _blank(width: int) -> object:
    """Two lone points give it the box that PDFium selects, and no ink for a viewer to highlight."""
    pen = TTGlyphPointPen(None)
    for corner in (0, BOTTOM), (width, TOP):
        pen.beginPath()
        pen.addPoint(corner, "line")
        pen.endPath()
    return pen.glyph()


@cache
def _program() -> bytes:
    """It has no table of names, which a PDF does not ask for and fontTools is slow to import."""
    widths = {".notdef": WIDTH, "space": SPACE_WIDTH, "any": WIDTH}
    builder = FontBuilder(EM)
    # The same pages give the same bytes on any day.
    builder.updateHead(created=timestampSinceEpoch(0), modified=timestampSinceEpoch(0))
    builder.setupGlyphOrder(list(widths))
    builder.setupCharacterMap({32: "space"})
    builder.setupGlyf({name: _blank(width) for name, width in widths.items()})
    builder.setupHorizontalMetrics({name: (width, 0) for name, width in widths.items()})
    builder.setupHorizontalHeader(ascent=TOP, descent=BOTTOM)
    builder.setupPost(keepGlyphNames=False)
    builder.save(buffer := io.BytesIO())
    return buffer.getvalue()
