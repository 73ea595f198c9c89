"""An image's pixels, as EasyOCR would see them."""

import numpy as np

from fleetocr.core.arrays import Pixels
from fleetocr.errors import InputError
from fleetocr.sources import Source, SourceOptions, each_page, only_page
from fleetocr.sources.images import ImageFile


class MissingImageError(InputError, FileNotFoundError):
    """EasyOCR raises FileNotFoundError for this."""


def pixels_of(image: Source) -> Pixels:
    """Of a file's first frame, on its stored grid. An array of three channels is OpenCV's: blue first."""
    if isinstance(image, np.ndarray):
        return only_page(image, SourceOptions(bgr=image.shape[2:] == (3,))).decode().pixels
    page = next(each_page([image], SourceOptions(square_pixels=False), {1}))
    if isinstance(page, InputError):
        if isinstance(cause := page.__cause__, FileNotFoundError):
            missing = MissingImageError(cause.errno, cause.strerror, cause.filename)
            missing.source = page.source
            raise missing from None
        raise page
    # EasyOCR reads no PDF, so no program of its expects the other pages of one to be dropped.
    if (count := page.document.page_count) > 1 and not isinstance(page.document, ImageFile):
        error = InputError(f"Cannot read {page.name}: it has {count} pages; use fleetocr.Reader.read_many")
        error.source = page.path
        raise error
    return page.decode().pixels
