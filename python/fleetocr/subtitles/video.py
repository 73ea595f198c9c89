"""A video file as grey pictures with their times, upright as a player shows them."""

import math
from collections.abc import Iterator
from typing import IO

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box, bounds
from fleetocr.errors import CUT_SHORT, InputError
from fleetocr.sources.document import check_size
from fleetocr.subtitles.shots import Shot, region_in

# No protocol has this name. A playlist, or a file that refers to others, so reaches neither disk nor network.
NOTHING_ELSE = {"protocol_whitelist": "none"}
# In seconds. A file that ends this much sooner than its header says is cut short.
SLACK = 0.5
# For a stream that tells no rate, as FFmpeg assumes.
USUAL_RATE = 25


class Video:
    """Faults in the file end `shots` quietly, or are passed over, and the first is left in `damage`."""

    def __init__(self, file: IO[bytes], region: Box[float], threads: int) -> None:
        try:
            self._container = av.open(file, "r", container_options=NOTHING_ELSE)
        except (av.FFmpegError, OSError) as error:
            raise InputError(f"it is not one whole video in a known format, or {CUT_SHORT}") from error
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or av.stream.Disposition.attached_pic in stream.disposition:
            raise InputError("it holds no video")
        if stream.codec_context is None:
            raise InputError("its codec is not known")
        stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", min(threads, 16)
        self._stream, self._region = stream, region
        self._first = (self._container.start_time or 0) / av.time_base
        self.duration = (self._container.duration or 0) / av.time_base
        self.damage: str | None = None
        # How far the shots have come.
        self.reached = 0.0
        # Where the middle of the picture lies across the region, in pixels.
        self.centre = 0.0

    def close(self) -> None:
        self._container.close()

    def shots(self) -> Iterator[Shot]:
        """Each lasts until the next begins, as rates vary."""
        last = None
        for shot in self._cropped():
            if last:
                yield last._replace(end=shot.start)
            last, self.reached = shot, shot.end
        if last:
            yield last
        else:
            self.damage = self.damage or "it has no frames"

    def _cropped(self) -> Iterator[Shot]:
        planar, size, origin, start = VideoReformatter(), None, self._first, -math.inf
        step = 1 / float(self._stream.guessed_rate or USUAL_RATE)
        for frame in self._frames():
            check_size(frame.width, frame.height)
            # A broadcast may change its size midway.
            size = size or (frame.width, frame.height)
            upright = np.rot90(
                _luma(planar.reformat(frame, *size, _form_for(frame), threads=1)), round(frame.rotation / 90)
            )
            # A bare stream has no times, and those of joined recordings start again.
            if frame.time is None or frame.time - origin < start - SLACK:
                origin = (frame.time or 0) - self.reached
            start = max((frame.time or 0) - origin, start, 0)
            area = region_in(bounds(upright), self._region)
            self.centre = upright.shape[1] / 2 - area.left
            lasts = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else step
            yield Shot(start, start + lasts, area.of(upright).copy())

    def _frames(self) -> Iterator[av.VideoFrame]:
        furthest = 0.0
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    furthest = max(furthest, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream is self._stream:
                    yield from self._decoded(packet)
        except av.FFmpegError, OSError:
            self._note_damage()
            yield from self._decoded(None)
        # Formats differ on whether a duration counts from 0 or from the first frame.
        if furthest and furthest < self.duration + min(self._first, 0) - SLACK:
            self._note_damage()

    def _decoded(self, packet: av.Packet[av.stream.Stream] | None) -> Iterator[av.VideoFrame]:
        try:
            frames = self._stream.codec_context.decode(packet)
        except av.FFmpegError:
            frames = []
            self._note_damage()
        for frame in frames:
            if frame.is_corrupt:
                self._note_damage()
            yield frame
        if packet is not None and packet.is_corrupt:
            self._note_damage()

    def _note_damage(self) -> None:
        self.damage = self.damage or f"{CUT_SHORT} at {self.reached:.1f} s"


def _form_for(frame: av.VideoFrame) -> str:
    """Most video has its brightness in a plane of bytes already, and then nothing is converted."""
    return frame.format.name if frame.format.name in ("yuv420p", "yuvj420p") else "gray"


def _luma(frame: av.VideoFrame) -> Pixels:
    plane = frame.planes[0]
    rows = np.asarray(plane, np.uint8).reshape(plane.height, -1)
    return rows[:, : plane.width]
