"""Following rows of text through a video. A few frames are read, and strokes time the rows in the rest."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.geometry import Box
from fleetocr.results import Page
from fleetocr.subtitles.dashes import dash_before
from fleetocr.subtitles.exposure import Exposure
from fleetocr.subtitles.glimpses import glimpse_in
from fleetocr.subtitles.rows import Row, rows_of, same_words, share_a_row, support
from fleetocr.subtitles.shots import STILL_FRAMES, Shot, Stretch, stretches
from fleetocr.subtitles.strokes import Strokes, lasts

# In seconds. Nothing briefer can be read by a viewer, so it is no subtitle.
BRIEFEST = 0.15
MOST_READINGS = 8
# A row is surely a subtitle if it is surer than this, and has more characters than that.
SURE, SIGNS = 0.85, 2
# A detector may miss a row on a busy picture, so a new one is looked for this many frames further back.
HINDSIGHT = 36


@dataclass(slots=True, eq=False)
class Track:
    """A row for as long as its pixels stay. `votes` holds the sum of each reading's confidences."""

    start: float
    end: float
    box: Box[float]
    votes: dict[str, float]
    # How often it was read, and how often it was not found in a frame that showed it.
    looks: int = 1
    misses: int = 0

    @property
    def text(self) -> str:
        """The reading that agrees best with all."""
        votes = self.votes
        return max(votes, key=lambda text: sum(support(text, other) * votes[other] for other in votes))

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def confidence(self) -> float:
        return sum(self.votes.values()) / self.looks

    def absorb(self, other: Track) -> None:
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        self.box = max(self.box, other.box, key=lambda box: box.width)
        self.misses += other.misses
        self.vote(other.votes, other.looks)

    def vote(self, votes: Mapping[str, float], looks: int) -> None:
        tally = Counter(self.votes) + Counter(votes)
        self.votes = dict(tally.most_common(MOST_READINGS))
        self.looks += looks


@dataclass(slots=True, eq=False)
class Showing:
    """A track that has not ended."""

    track: Track
    strokes: Strokes
    exposure: Exposure


@dataclass(slots=True)
class Passage:
    """How a row fares over some frames: which of its edges each has, and from which to which it shows."""

    strokes: Strokes
    found: Mask
    first: int
    stop: int


class Follower:
    """`tracks` is whole up to the time `reached`, even if the following is broken off."""

    def __init__(
        self, read: Callable[[Pixels], Page], read_many: Callable[[Iterable[Pixels]], Iterable[Page]]
    ) -> None:
        self._read, self._read_many = read, read_many
        self.tracks: list[Track] = []
        self.reached = 0.0
        self._showing: list[Showing] = []
        self._past = deque[Shot](maxlen=HINDSIGHT)

    def follow(self, shots: Iterable[Shot]) -> None:
        waiting = deque[Stretch]()

        def samples() -> Iterator[Pixels]:
            for stretch in stretches(shots):
                waiting.append(stretch)
                yield stretch.shots[-1].pixels

        for page in self._read_many(samples()):
            self._advance(waiting.popleft(), rows_of(page))
        for showing in self._showing:
            self._finish(showing)

    def _advance(self, stretch: Stretch, read: list[Row]) -> None:
        """From its first frame, which has been read, to its last, which has these rows."""
        shots = stretch.shots
        frames, count = [shot.pixels for shot in shots], len(shots)
        old = [_onwards(each.strokes, frames) for each in self._showing]
        standing = [each.track.box for each, way in zip(self._showing, old, strict=True) if way.stop == count]
        strokes = {row: Strokes(frames[-1], row.box) for row in _rejoined(read, standing)}
        rows = [row for row in strokes if strokes[row].keep_still(*stretch.beside_its_end())]
        new = [_backwards(strokes[row], frames) for row in rows]
        # For each row, the tracks that it carries on.
        earlier: list[list[Showing]] = [[] for _ in rows]
        for showing, before in zip(self._showing, old, strict=True):
            for row, after, tracks in zip(rows, new, earlier, strict=True):
                if share_a_row(showing.track.box, row.box) and after.first <= before.stop:
                    if change := _change(before, after, same_words(showing.track.text, row.text)):
                        before.stop = after.first = change
                    else:
                        tracks.append(showing)
                    break
        gone = [way for each, way in zip(self._showing, old, strict=True) if _is_speech(each.track)]
        come = [way for row, way in zip(rows, new, strict=True) if _is_speech(row)]
        if hidden := _hidden_frame(shots, gone, come) or glimpse_in(
            stretch, list(self._past)[-STILL_FRAMES:]
        ):
            first, second = stretch.cut_at(hidden)
            self._advance(first, rows_of(self._read(frames[hidden])))
            return self._advance(second, read)

        for showing, way in list(zip(self._showing, old, strict=True)):
            showing.track.end = shots[way.stop - 1].end
            showing.exposure.add(frames[1 : way.stop])
            if way.stop < count:
                self._showing.remove(showing)
                self._finish(showing)
            elif not any(showing in tracks for tracks in earlier):
                showing.track.misses += 1
        for row, way, tracks in zip(rows, new, earlier, strict=True):
            track = Track(shots[way.first].start, shots[-1].end, row.box, {row.text: row.confidence})
            if going_on := [each for each in tracks if each in self._showing]:
                self._carry_on(going_on, track, way.strokes)
            else:
                if way.first == 0:
                    track.start = self._true_start(track, way.strokes, shots[0])
                self.tracks.append(track)
                self._showing.append(Showing(track, way.strokes, Exposure(frames[-1], row.box)))
                self._showing[-1].exposure.add(frames[way.first :])
        self._past += shots[:-1]
        self.reached = shots[-1].end

    def _true_start(self, track: Track, strokes: Strokes, first: Shot) -> float:
        """No sooner than the end of the last row in its place, which may have had most of its strokes."""
        shots = [first, *reversed(self._past)]
        start = shots[lasts(strokes.found_in([shot.pixels for shot in shots])) - 1].start
        recent = self.tracks[-HINDSIGHT:]
        return min(
            track.start, max([start, *(each.end for each in recent if share_a_row(each.box, track.box))])
        )

    def _carry_on(self, earlier: list[Showing], track: Track, strokes: Strokes) -> None:
        first, *pieces = earlier
        # A reading of only part of the row would miss a change in the rest.
        if track.box.width > first.track.box.width - first.track.box.height:
            first.strokes = strokes
        first.track.absorb(track)
        for piece in pieces:
            self._showing.remove(piece)
            self.tracks.remove(piece.track)
            first.track.absorb(piece.track)

    def _finish(self, showing: Showing) -> None:
        """The reading of the exposure counts for more than half as much as all the others together."""
        track = showing.track
        if track.seconds < BRIEFEST:
            return
        picture, place = showing.exposure.around(track.box)
        page = self._read(picture)
        if not (rows := [row for row in rows_of(page) if share_a_row(row.box, place)]):
            return
        row, weight = Row.joined(rows), track.looks // 2 + 1
        track.vote({row.text: weight * row.confidence}, weight)
        first = next(line for line in page.lines if line.box.left == row.box.left)
        if dash := dash_before(showing.strokes.ink_in(picture), first):
            votes, track.votes = track.votes, {}
            for text, tally in votes.items():
                track.vote({dash.put_into(text): tally}, 0)


def _onwards(strokes: Strokes, frames: Sequence[Pixels]) -> Passage:
    found = strokes.found_in(frames)
    return Passage(strokes, found, 0, lasts(found))


def _backwards(strokes: Strokes, frames: Sequence[Pixels]) -> Passage:
    found = strokes.found_in(frames)
    return Passage(strokes, found, len(frames) - lasts(found[::-1]), len(frames))


def _change(before: Passage, after: Passage, reads_alike: bool) -> int | None:
    """The frame in which one row gives way to another in its place. Readings may differ by chance."""
    count = len(before.found)
    if before.stop < count:
        return after.first or before.stop
    if reads_alike:
        return None
    if change := before.strokes.rewritten_at(before.found):
        return change
    return (change := after.strokes.rewritten_at(after.found[::-1])) and count - change


def _rejoined(rows: list[Row], standing: list[Box[float]]) -> list[Row]:
    """The pieces that a known row was read in this time."""
    for box in standing:
        if len(pieces := [row for row in rows if share_a_row(row.box, box)]) > 1:
            rows = [row for row in rows if row not in pieces] + [Row.joined(pieces)]
    return rows


def _is_speech(row: Row | Track) -> bool:
    """Shapes in the picture come and go all the time, and read as a sign or two."""
    return row.confidence > SURE and len(row.text) > SIGNS


def _hidden_frame(shots: Sequence[Shot], old: list[Passage], new: list[Passage]) -> int | None:
    """A frame amid those after one row has gone and before the next has come, if they could hold a cue."""
    gone = [way.stop for way in old if 1 < way.stop < len(shots)]
    come = [way.first for way in new if 0 < way.first < len(shots) - 1]
    if not (gone or come):
        return None
    first, stop = min(gone, default=1), max(come, default=len(shots) - 1)
    if first < stop and shots[stop].start - shots[first].start >= BRIEFEST:
        return (first + stop - 1) // 2
    return None
