"""A service's traffic, and what it does to the process. Linux only."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

import fleetocr
from drawing import draw, encode, prose


class Usage(NamedTuple):
    resident_mb: float
    threads: int
    files: int


def usage(pid="self"):
    resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return Usage(
        int(resident[1]) * 1024 / 1e6,
        len(os.listdir(f"/proc/{pid}/task")),
        len(os.listdir(f"/proc/{pid}/fd")),
    )


def serve(reader, folder, requests, longest_side):
    """Read pictures of ever-changing sizes by every route. One in ten is a bad file."""
    path = folder / "request"
    for seed in requests:
        dice = random.Random(seed)
        text = "\n".join(prose(dice.randint(1, 3), seed + line) for line in range(dice.randint(1, 3)))
        size = [dice.randint(40, longest_side) for _ in range(2)]
        image = draw(text, dice.randint(12, 28), margin=longest_side)
        image = image.crop((longest_side - 8, longest_side - 8, *(longest_side + side for side in size)))
        data = encode(image, dice.choice(["PNG", "JPEG", "TIFF", "BMP", "PDF"]))
        bad = seed % 10 == 9
        if bad:
            data = dice.choice([b"", dice.randbytes(500), data[: len(data) // 2]])
        path.write_bytes(data)
        source = dice.choice([path, data] if bad else [path, data, image, np.asarray(image)])
        with suppress(*[fleetocr.InputError] * bad):
            pages = list(reader.read_many([source])) if seed % 3 == 0 else [reader.read(source)]
            assert all(line.words for line in pages[0].lines)


def read_huge_page(reader, width, height):
    pixels = np.full((height, width, 3), 255, np.uint8)
    patch = np.asarray(draw("A huge page", 90))
    for top, left in ((500, 500), (height - 500, width - 900)):
        pixels[top : top + patch.shape[0], left : left + patch.shape[1]] = patch
    assert [line.text for line in reader.read(pixels).lines] == ["A huge page"] * 2
