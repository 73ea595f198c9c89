"""From tracks to cues: mend broken tracks, leave out junk and logos, and stack the rows that go together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fleetocr.core.geometry import Box
from fleetocr.subtitles.rows import are_level, likeness, same_words, share_a_row
from fleetocr.subtitles.tracks import BRIEFEST, Track

# In seconds. The same words after a longer gap are said again: the usual gap between cues is two frames.
LEAST_GAP = 0.05
# A like reading that lasts less than this is a flicker or a fade of its neighbour.
FLICKER, ALIKE = 0.45, 0.7
# A reading with this share of the winner's votes might as well have won.
CLOSE_VOTE = 0.8
# Subtitles are made to be read. What reads less surely than this, on average, is part of the picture.
SURE, SURE_IF_SHORT, SHORT = 0.6, 0.85, 3
# A slow picture stands still for less than this many seconds, so a briefer row must stand where others do.
GLIMPSE = 0.5
# A logo is seen across this much of the video and for this much of it, or else for so many seconds on end.
LOGO_SPAN, LOGO_SHARE, LOGO_SECONDS = 0.8, 1 / 3, 60
MOST_LOGOS = 20
# In a brief video a cue may fill as much. It is centred to within so many heights, and lasts so long at most.
CENTRED, LONGEST_CUE = 1.5, 12
# In heights, the widest gap between the rows of one cue.
LEADING = 0.8


class Cue(NamedTuple):
    start: float
    end: float
    rows: tuple[str, ...]


def cues_of(tracks: Iterable[Track], duration: float, centre: float) -> list[Cue]:
    """`centre` is where the middle of the picture lies across the tracks' region."""
    mended = _mended(sorted(tracks, key=lambda track: track.start))
    logos = _logos(mended, duration, centre)
    kept = [track for track in mended if _is_legible(track) and track not in logos]
    usual = [track.box for track in kept if not _is_slight(track)]
    kept = [track for track in kept if not _is_slight(track) or _stands_like(track.box, usual)]
    return sorted(cue for stack in _stacks(kept) for cue in _cues_in(stack))


def _mended(tracks: Sequence[Track]) -> list[Track]:
    mended: list[Track] = []
    recent: list[Track] = []
    for track in tracks:
        recent = [other for other in recent if track.start - other.end < LEAST_GAP]
        if before := next((other for other in reversed(recent) if _goes_on(other, track)), None):
            before.absorb(track)
        else:
            mended.append(track)
            recent.append(track)
    return mended


def _goes_on(first: Track, second: Track) -> bool:
    if not share_a_row(first.box, second.box):
        return False
    # Captions that grow word by word are brief and alike too.
    if re.fullmatch(rf"{re.escape(first.text)} \w\w.*", second.text) and second.confidence > SURE_IF_SHORT:
        return False
    # Some of the picture was read as the start of the row. Subtitles do not grow leftwards.
    shorter, longer = sorted([first.text, second.text], key=len)
    ends_alike = len(shorter) > SHORT and shorter[0].isalpha() and longer.endswith(shorter)
    if ends_alike and abs(first.box.right - second.box.right) < first.box.height / 3:
        return True
    if _nearly_reads(first, second.text) or _nearly_reads(second, first.text):
        return True
    is_brief = min(first.seconds, second.seconds) < FLICKER
    return same_words(first.text, second.text) or (is_brief and likeness(first.text, second.text) > ALIKE)


def _nearly_reads(track: Track, text: str) -> bool:
    return track.votes.get(text, 0) > CLOSE_VOTE * max(track.votes.values())


def _is_legible(track: Track) -> bool:
    least = SURE if len(track.text) > SHORT else SURE_IF_SHORT
    return track.seconds >= BRIEFEST and track.confidence >= least and 2 * track.looks >= track.misses


def _is_slight(track: Track) -> bool:
    return track.seconds < GLIMPSE or len(track.text) < 2


def _stands_like(box: Box[float], others: Sequence[Box[float]]) -> bool:
    """Level with one of them, and centred or aligned as it is. With none to go by, anything does."""
    return not others or any(
        are_level(box, other) and min(abs(box.centre - other.centre), abs(box.left - other.left)) < box.height
        for other in others
    )


def _logos(tracks: Sequence[Track], duration: float, centre: float) -> set[Track]:
    """A see-through logo comes and goes with its backdrop, so all that reads alike in its place counts."""
    by_text: dict[str, list[Track]] = {}
    for track in tracks:
        by_text.setdefault(track.text, []).append(track)
    logos = {track for track in tracks if track.seconds > LOGO_SECONDS}
    for group in sorted(by_text.values(), key=_seconds, reverse=True)[:MOST_LOGOS]:
        longest = max(group, key=lambda track: track.seconds)
        there = [track for track in tracks if _lies_in(track.box, longest.box)]
        same = [track for track in there if same_words(track.text, longest.text)]
        alike = [track for track in there if likeness(track.text, longest.text) > ALIKE]
        span = max(track.end for track in alike) - alike[0].start
        is_aside = abs(longest.box.centre - centre) > CENTRED * longest.box.height
        if longest in logos or (
            span > LOGO_SPAN * duration
            and _seconds(same) > LOGO_SHARE * duration
            and (is_aside or _outlasts_a_cue(longest, tracks))
        ):
            logos.update(there if is_aside else alike)
    return logos


def _outlasts_a_cue(track: Track, tracks: Iterable[Track]) -> bool:
    start, end = track.start + BRIEFEST, track.end - BRIEFEST
    return track.seconds > LONGEST_CUE or any(
        start < other.start and other.end < end and _is_legible(other) for other in tracks
    )


def _seconds(tracks: Iterable[Track]) -> float:
    return sum(track.seconds for track in tracks)


def _lies_in(box: Box[float], place: Box[float]) -> bool:
    return box == box.within(place.grown(place.height / 2))


def _stacks(tracks: Sequence[Track]) -> Iterator[list[Track]]:
    """Rows that show together, one right under another."""
    stacks: list[list[Track]] = []
    for track in tracks:
        yield from (stack for stack in stacks if all(other.end <= track.start for other in stack))
        stacks = [stack for stack in stacks if any(other.end > track.start for other in stack)]
        joined = [stack for stack in stacks if any(_is_stacked(other, track) for other in stack)]
        stacks = [stack for stack in stacks if stack not in joined]
        stacks.append([*(other for stack in joined for other in stack), track])
    yield from stacks


def _is_stacked(a: Track, b: Track) -> bool:
    height = max(a.box.height, b.box.height)
    return (
        min(a.end, b.end) - max(a.start, b.start) >= BRIEFEST
        and a.box.left < b.box.right + height
        and b.box.left < a.box.right + height
        and max(a.box.top - b.box.bottom, b.box.top - a.box.bottom) < LEADING * height
    )


def _intrudes(track: Track, cue: Track) -> bool:
    """A glimpse in the midst of a cue, or part of a row that was also read alone."""
    if cue.start + BRIEFEST < track.start and track.end < cue.end - BRIEFEST and _is_slight(track):
        return True
    middle = Box(track.box.left, track.box.middle, track.box.right, track.box.middle)
    is_within = track.box.width < cue.box.width and middle == middle.within(cue.box)
    return is_within and cue.start < track.start + BRIEFEST and track.end < cue.end + BRIEFEST


def _cues_in(stack: list[Track]) -> Iterator[Cue]:
    """A new cue begins whenever a row comes or goes. Rows that do so almost together do so together."""
    stack = [track for track in stack if not any(_intrudes(track, other) for other in stack)]
    times: list[float] = []
    for time in sorted(time for track in stack for time in (track.start, track.end)):
        if not times or time - times[-1] >= BRIEFEST:
            times.append(time)
    stack = sorted(stack, key=lambda track: track.box.middle)
    for start, end in pairwise(times):
        if rows := tuple(track.text for track in stack if track.start <= (start + end) / 2 < track.end):
            yield Cue(start, end, rows)
