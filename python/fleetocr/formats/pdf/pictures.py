"""An image as a page of a PDF."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pikepdf import Array, Dictionary, Name, Object, Page, Pdf, String
from PIL import Image

from fleetocr.formats.pdf import encodings, jpeg
from fleetocr.formats.pdf.encodings import Encoded
from fleetocr.formats.pdf.text import matrix
from fleetocr.sources import PendingPage, Source
from fleetocr.sources.images import ImageFile
from fleetocr.sources.pillow import LEAST_DPI, MOST_ASPECT, TRANSPOSED, muted, orientation_of, pixel_aspect

# For a picture that states no resolution.
USUAL_DPI = 96
# In points: the page sizes that viewers accept.
SHORTEST_SIDE, LONGEST_SIDE = 3, 14_400
# By a count of channels: the plain colour space, and the mark of a profile that can replace it.
SPACES = {1: (Name.DeviceGray, b"GRAY"), 3: (Name.DeviceRGB, b"RGB "), 4: (Name.DeviceCMYK, b"CMYK")}
# The chunk, and the keywords of the texts, that may hold a PNG's orientation.
PNG_EXIF = b"eXIf", b"Raw profile type exif", b"XML:com.adobe.xmp"
# By EXIF orientation: where the stored picture's right, top and origin go on a page one unit square.
PLACINGS: dict[object, tuple[complex, complex, complex]] = {
    1: (1, 1j, 0),
    2: (-1, 1j, 1),
    3: (-1, -1j, 1 + 1j),
    4: (1, -1j, 1j),
    5: (-1j, -1, 1 + 1j),
    6: (-1j, 1, 1j),
    7: (1j, 1, 0),
    8: (1j, -1, 1),
}


class Traits(NamedTuple):
    """`dpi` is across and down, and `aspect` how the read stretched a pixel, both of the upright picture."""

    dpi: tuple[float, float] = USUAL_DPI, USUAL_DPI
    aspect: float = 1
    profile: bytes = b""


class Picture(NamedTuple):
    encoded: Encoded
    orientation: object
    traits: Traits

    @property
    def upright_size(self) -> tuple[int, int]:
        width, height = self.encoded.width, self.encoded.height
        return (height, width) if self.orientation in TRANSPOSED else (width, height)

    @property
    def points(self) -> tuple[float, float]:
        width, height = (
            72 * side / dpi for side, dpi in zip(self.upright_size, self.traits.dpi, strict=True)
        )
        scale = min(max(1, SHORTEST_SIDE / min(width, height)), LONGEST_SIDE / max(width, height))
        return round(width * scale, 4), round(height * scale, 4)


def picture_of(
    pending: PendingPage, source: Source | None, contents: Callable[[ImageFile], bytes]
) -> Picture:
    """A file's own encoding is kept where a PDF can hold it."""
    traits, document = Traits(), pending.document
    with pending.naming_faults():
        if isinstance(document, ImageFile):
            data = contents(document)
            with document.frame(pending.number - 1) as image:
                traits = _traits(image)
                if encoded := _as_stored(image, data):
                    return Picture(encoded, _orientation(image, data), traits)
        elif isinstance(source, Image.Image):
            with muted():
                traits = _traits(source)
    return Picture(encodings.from_pixels(pending.decode().pixels), 1, traits)


def _as_stored(image: Any, data: bytes) -> Encoded | None:
    match image.format:
        case "JPEG" | "MPO":
            # Adobe's programs store inks inverted, and mark the file.
            return encodings.from_jpeg(data, inverted=image.mode == "CMYK" and "adobe" in image.info)
        case "PNG":
            return encodings.from_png(data)
        case "JPEG2000":
            return encodings.from_jpeg_2000(data, image)
        case "TIFF" if image.info.get("compression") == "jpeg" and image.mode in ("L", "RGB"):
            joined = jpeg.joined_strips(data, image.tag_v2)
            return encodings.from_jpeg(joined) if joined else None
        case "TIFF" if image.info.get("compression") == "group4" and image.mode == "1":
            return encodings.from_group_4(data, image.tag_v2)
    return None


def _orientation(image: Image.Image, data: bytes) -> object:
    """Pillow decodes a whole PNG in search of it."""
    return orientation_of(image) if image.format != "PNG" or any(map(data.__contains__, PNG_EXIF)) else 1


def _traits(image: Image.Image) -> Traits:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    if not (across >= LEAST_DPI and down >= LEAST_DPI and 1 / MOST_ASPECT < across / down < MOST_ASPECT):
        across = down = USUAL_DPI
    elif not image.format:
        # It was edited, and its pixels are read as square.
        across = down = max(across, down)
    elif across != down and orientation_of(image) in TRANSPOSED:
        across, down = down, across
    return Traits((across, down), pixel_aspect(image), image.info.get("icc_profile") or b"")


class Album:
    """Adds pictures to a PDF as its pages. They share their colour profiles."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._profiles: dict[bytes, Object] = {}

    def add(self, picture: Picture) -> None:
        pdf, encoded, (width, height) = self._pdf, picture.encoded, picture.points
        space = self._space(encoded.channels, picture.traits.profile)
        if encoded.palette:
            space = Array([Name.Indexed, space, len(encoded.palette) // 3 - 1, String(encoded.palette)])
        size = {"Width": encoded.width, "Height": encoded.height}
        stream = pdf.make_stream(
            encoded.data, Type=Name.XObject, Subtype=Name.Image, ColorSpace=space, **size, **encoded.entries
        )
        sides = PLACINGS.get(picture.orientation, PLACINGS[1])
        placed = matrix(*(complex(side.real * width, side.imag * height) for side in sides))
        page = Dictionary(
            Type=Name.Page,
            MediaBox=[0, 0, width, height],
            Resources=Dictionary(XObject=Dictionary(Picture=stream)),
            Contents=pdf.make_stream(f"q {placed} cm /Picture Do Q".encode()),
        )
        pdf.pages.append(Page(page))

    def _space(self, channels: int, profile: bytes) -> Object:
        plain, mark = SPACES[channels]
        if profile[16:20] != mark:
            return plain
        if profile not in self._profiles:
            self._profiles[profile] = self._pdf.make_stream(profile, N=channels, Alternate=plain)
        return Array([Name.ICCBased, self._profiles[profile]])
