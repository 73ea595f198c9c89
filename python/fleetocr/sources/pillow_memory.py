"""Pillow images and arrays that are the same bytes. This is the only use of Pillow's private API.

`Image.frombuffer` shares no RGB memory, and the copies of `np.asarray(image)` nearly double decoding time.
"""

from typing import Any

from PIL import Image

from fleetocr.concurrency import heap
from fleetocr.core.arrays import Pixels

# The modes that need no conversion: bytes per pixel in Pillow's memory, and how many of them count.
LAYOUTS = {"1": (1, 1), "L": (1, 1), "RGB": (4, 3), "RGBX": (4, 3), "RGBA": (4, 4)}


def shared_memory(image: Image.Image, *, will_fill: bool) -> tuple[Pixels, Any]:
    """An array of the image's size, and the memory to set as `image.im` so that it is decoded there.

    It is black, unless the caller promises to write every pixel.
    """
    pixel_bytes, channels = LAYOUTS[image.mode]
    block = (heap.recycled if will_fill else heap.zeros)(image.height * image.width * pixel_bytes)
    array = block.reshape(image.height, image.width, pixel_bytes)
    layout = "L" if image.mode == "1" else image.mode, array.strides[0], 1
    memory = Image.core.map_buffer(array, image.size, "raw", 0, layout)  # type: ignore[attr-defined]
    return array[:, :, :channels], memory


def copied(image: Image.Image) -> Pixels:
    # Decoders set a 1-bit pixel to 255, but drawing may set it to 1.
    image = image.convert("L") if image.mode == "1" else image
    array, memory = shared_memory(image, will_fill=True)
    memory.paste(image.im, (0, 0, *image.size))
    return array
