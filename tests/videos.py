"""Videos with known subtitles, for tests and benchmarks."""

import random
import re
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import av
import numpy as np
from PIL import Image, ImageDraw

from drawing import font, prose
from scenes import photograph, wood


class Said(NamedTuple):
    """From its first frame to the one after its last."""

    first: int
    stop: int
    text: str


class Look(NamedTuple):
    """Lengths are in heights of the picture."""

    face: str = "DejaVuSans"
    size: float = 0.048
    ink: str = "white"
    outline: float = 0.003
    # The opacity of a dark box behind the text.
    box: int = 0
    # In frames.
    fade: int = 0


OUTLINED = Look()
BOXED = Look("DejaVuSansMono", 0.04, "yellow", 0, 170)
BARE = Look("DejaVuSans-Bold", 0.036, outline=0)


@cache
def _overlay(text, size, look, place=(0.5, 0.93), anchor="md"):
    layer, height = Image.new("RGBA", size), size[1]
    pen, at = ImageDraw.Draw(layer), (place[0] * size[0], place[1] * height)
    style = {"font": font(round(look.size * height), look.face), "anchor": anchor, "align": "center"}
    style |= {"stroke_width": round(look.outline * height), "spacing": height // 100}
    if look.box:
        left, top, right, bottom = pen.textbbox(at, text, **style)
        pen.rectangle((left - 12, top - 8, right + 12, bottom + 8), (0, 0, 0, look.box))
    pen.text(at, text, look.ink, stroke_fill="black", **style)
    return layer.crop(layer.getbbox()), layer.getbbox()[:2]


def moving(size, count, seed=0, *, cut=70, dim=1.0):
    """Pictures that pan, each way and speed in turn, with a cut every so many frames."""
    dice, (width, height) = random.Random(seed), size
    grounds = [ground((width + 600, height + 600), seed) for ground in (photograph, wood)]
    grounds = [ground.point(lambda level: level * dim) for ground in grounds]
    for number in range(count):
        if number % cut == 0:
            ground = grounds[number // cut % 3 == 2]
            dx, dy = (dice.uniform(-280, 280) / cut for _ in "xy")
        x, y = 300 + round(dx * (number % cut)), 300 + round(dy * (number % cut))
        yield ground.crop((x, y, x + width, y + height))


def subtitled(pictures, script, look=OUTLINED, *, logo=None, place=(0.5, 0.93)):
    for number, picture in enumerate(pictures):
        for first, stop, text in script:
            if first <= number < stop:
                layer, corner = _overlay(text, picture.size, look, place)
                shown = min(1, (min(number - first, stop - 1 - number) + 1) / (look.fade + 1))
                picture.paste(layer, corner, layer.getchannel("A").point(lambda a, shown=shown: a * shown))
        if logo:
            layer, corner = _overlay(logo, picture.size, Look("DejaVuSans-Bold", 0.04), (0.98, 0.74), "rd")
            picture.paste(layer, corner, layer)
        yield np.asarray(picture)


def dialogue(count, seed):
    """Cues of one row or two, some with no gap between them, and some that repeat the last."""
    dice, script, at = random.Random(seed), [], 9
    while (stop := at + dice.randint(20, 90)) < count:
        rows = [prose(dice.randint(1, 6), dice.random()) for _ in range(dice.choice([1, 1, 2]))]
        text = dice.choice(["", "I ", "- "]) + "\n".join(rows).capitalize() + dice.choice(".?!,")
        if script and at > script[-1].stop and dice.random() < 0.15:
            text = script[-1].text
        script.append(Said(at, stop, text))
        at = stop + dice.choice([0, 2, 3, 8, 20, 45])
    return script


def write_video(path, frames, *, rate=30, times=None, rotation=0, codec="libx264", muxing=None, **options):
    """`times` are in milliseconds, for a rate that varies or a late start."""
    if codec == "libx264":
        options = {"preset": "ultrafast", "crf": "23"} | options
    with av.open(str(path), "w", options=muxing) as container:
        stream = container.add_stream(codec, rate, options=options)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(np.rot90(pixels, -rotation // 90)), "rgb24"
            )
            if number == 0:
                stream.cctx.width, stream.cctx.height = frame.width, frame.height
            if times:
                frame.pts, frame.time_base = times[number], Fraction(1, 1000)
                if number == 0:
                    stream.cctx.time_base = frame.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def parsed(text, rate=30):
    """The cues of an SRT or WebVTT file, timed in frames."""
    clock = r"(\d\d):(\d\d):(\d\d)[,.](\d{3})"
    cues = []
    for *numbers, rows in re.findall(rf"^{clock} --> {clock}\n(.+?)\n\n", text, re.DOTALL | re.MULTILINE):
        first, stop = np.reshape(numbers, (2, 4)).astype(int) @ [3600, 60, 1, 0.001] * rate
        cues.append(Said(round(first), round(stop), rows))
    return cues
