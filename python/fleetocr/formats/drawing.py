"""A page's picture with its lines outlined and numbered in reading order, and its blocks named."""

import math
from statistics import median

from PIL import Image, ImageDraw, ImageFont

from fleetocr.errors import InputError, OptionError
from fleetocr.results import Page
from fleetocr.sources import Source, SourceOptions, each_page

# Paragraphs take these in turn. They stay apart for colour-blind eyes.
COLOURS = [(0, 114, 178), (213, 94, 0), (0, 138, 100), (170, 68, 153)]
BLOCK_COLOUR = (70, 70, 70)


def draw(page: Page, image: Source | None, *, bgr: bool, password: str | None) -> Image.Image:
    picture = _picture(page, page.source if image is None else image, SourceOptions(bgr, page.dpi, password))
    if not page.lines:
        return picture
    size = min(max(10, 0.55 * median(math.dist(line.quad[0], line.quad[3]) for line in page.lines)), 200)
    font, pen = ImageFont.load_default(size), ImageDraw.Draw(picture, "RGBA")
    for block in page.blocks:
        if block.kind == "paragraph":
            continue
        for quad in (block.quad, *(cell.quad for cell in (block.table.cells if block.table else ()))):
            pen.line([*quad, quad[0]], BLOCK_COLOUR, round(size / 10))
        name = f"{block.kind} {block.level or ''}".rstrip()
        x, y = block.quad[1]
        x = min(x + size / 4, page.width - font.getlength(name))
        pen.text((x, y), name, BLOCK_COLOUR, font, anchor="lt", stroke_width=1, stroke_fill="white")
    for line in page.lines:
        colour = COLOURS[line.paragraph % len(COLOURS)]
        pen.polygon(line.quad, fill=(*colour, 30))
        pen.line([*line.quad, line.quad[0]], colour, round(size / 10))
    for order, line in enumerate(page.lines, 1):
        (x0, y0), _, _, (x3, y3) = line.quad
        width = font.getlength(str(order)) + size / 2
        x, y = max((x0 + x3) / 2, width), (y0 + y3) / 2
        pen.rectangle((x - width, y - 0.6 * size, x, y + 0.6 * size), COLOURS[line.paragraph % len(COLOURS)])
        pen.text((x - width / 2, y), str(order), "white", font, anchor="mm")
    return picture


def _picture(page: Page, source: Source | None, options: SourceOptions) -> Image.Image:
    if source is None:
        raise OptionError("This page was not read from a path, and keeps no pixels: pass the image to draw")
    found = list(each_page(source, options, {1, page.number}))[-1]
    if isinstance(found, InputError):
        raise found
    pixels = found.decode().pixels
    height, width, channels = pixels.shape
    # A PDF rendered again at the page's rounded dpi may differ by a pixel.
    if max(abs(width - page.width), abs(height - page.height)) > 1:
        raise OptionError(f"The image is {width}x{height}, but the page read was {page.width}x{page.height}")
    return Image.fromarray(pixels if channels == 3 else pixels[:, :, 0]).convert("RGB")
