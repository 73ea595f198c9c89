"""The part of a video's frames in which subtitles are looked for, and the frames that are read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box
from fleetocr.errors import OptionError

LOWER_PART = Box(0.0, 0.6, 1.0, 1.0)
# Frames are read at most this many seconds apart, and at most so many frames.
INTERVAL, MOST_FRAMES = 0.6, 40
# Type stands still for this many frames before or after any other, if they take no longer than so.
STILL_FRAMES, STILL_SECONDS = 2, 0.11


class Shot(NamedTuple):
    """One frame's region, and when it is shown, in seconds from the start of the video."""

    start: float
    end: float
    pixels: Pixels


class Stretch(NamedTuple):
    """From one frame that is read to the next, with both, and a few that come after."""

    shots: list[Shot]
    ahead: list[Shot]

    def cut_at(self, at: int) -> tuple[Stretch, Stretch]:
        ahead = [*self.shots[at + 1 :], *self.ahead][:STILL_FRAMES]
        return Stretch(self.shots[: at + 1], ahead), Stretch(self.shots[at:], self.ahead)

    def beside_its_end(self) -> list[list[Pixels]]:
        """The last frame with those just before it, and with those just after."""
        *before, last = self.shots[-1 - STILL_FRAMES :]
        return [
            [last.pixels, *(shot.pixels for shot in side if abs(shot.start - last.start) <= STILL_SECONDS)]
            for side in (before, self.ahead)
            if side or not (before or self.ahead)
        ]


def stretches(shots: Iterable[Shot]) -> Iterator[Stretch]:
    """The first is the first frame alone."""
    run, is_first = list[Shot](), True
    for shot in shots:
        run.append(shot)
        if (own := run[:-STILL_FRAMES]) and (
            is_first or len(own) == MOST_FRAMES or own[-1].end - own[0].end > INTERVAL - 1e-6
        ):
            yield Stretch(own, run[-STILL_FRAMES:])
            run, is_first = run[-1 - STILL_FRAMES :], False
    if is_first and run:
        yield Stretch(run[:1], run[1:])
    if len(run) > 1:
        yield Stretch(run, [])


def region_in(picture: Box[int], region: Box[float]) -> Box[int]:
    """A region with no side over 1 is in shares of the picture."""
    width, height = (picture.width, picture.height) if max(region) <= 1 else (1, 1)
    left, top, right, bottom = region
    area = Box(left * width, top * height, right * width, bottom * height).outwards().within(picture)
    if area.width < 1 or area.height < 1:
        raise OptionError(f"the region lies outside the picture, which is {picture.width}x{picture.height}")
    return area
