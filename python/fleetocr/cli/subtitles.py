"""`fleetocr subtitles`: a video's burnt-in subtitles to SRT or WebVTT."""

import math
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from fleetocr.cli.inputs import STDIN
from fleetocr.cli.options import reader_options
from fleetocr.cli.outputs import OutputTree
from fleetocr.cli.progress import INTERRUPTED, Progress, require_stdout
from fleetocr.concurrency.cores import thread_count
from fleetocr.core.geometry import Box
from fleetocr.errors import Error, InputError
from fleetocr.formats.writers import Writer
from fleetocr.reader import Reader
from fleetocr.sources import refuse_url
from fleetocr.subtitles.cues import Cue, cues_of
from fleetocr.subtitles.files import FORMATS
from fleetocr.subtitles.shots import LOWER_PART, Shot
from fleetocr.subtitles.tracks import Follower

if TYPE_CHECKING:
    from fleetocr.subtitles.video import Video


def _region(context: click.Context, option: click.Parameter, given: str | None) -> Box[float]:
    try:
        region = LOWER_PART if given is None else Box(*map(float, given.split(",")))
    except (TypeError, ValueError) as error:
        raise click.BadParameter("give four numbers, such as 0,0.7,1,1 or 0,800,1920,1080") from error
    if not (0 <= region.left < region.right < math.inf and 0 <= region.top < region.bottom < math.inf):
        raise click.BadParameter("it must have 0 <= LEFT < RIGHT and 0 <= TOP < BOTTOM")
    return region


@click.command("subtitles")
@click.argument("video", type=click.Path(allow_dash=True, readable=False))
@click.option(
    "-f", "--format", "kind", type=click.Choice(list(FORMATS)), help="Default: as -o's name says, or srt."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A .srt or .vtt file, or else a folder to write in.",
)
@click.option(
    "--region",
    metavar="LEFT,TOP,RIGHT,BOTTOM",
    callback=_region,
    help="Where to look, in pixels or in shares of the picture. Default: 0,0.6,1,1.",
)
@click.option("--allowlist", help="Read only these characters.")
@click.option("--blocklist", help="Never read these characters.")
@reader_options
def command(video: str, kind: str | None, output: Path | None, region: Box[float], **options: Any) -> None:
    """Read the subtitles that are burnt into a video.

    VIDEO is a file, or - for standard input. If it is damaged, the cues that can be read are kept, and the
    exit status is 1.

    \b
    Examples:
      fleetocr subtitles film.mp4 -o film.srt
      fleetocr subtitles talk.webm --format vtt --region 0,0,1,0.2
    """
    named = output.suffix.lower()[1:] if output and not os.path.isdir(output) else None
    if named in FORMATS and kind not in (None, named):
        raise click.UsageError(f"--format {kind} does not fit the name {output}")
    kind = kind or (named if named in FORMATS else "srt")
    if not output:
        require_stdout()
    destination = output and _Destination(output, kind, video, is_file=named in FORMATS)
    reading = {name: options.pop(name) for name in ("allowlist", "blocklist")}
    progress, search = Progress(), _Search()
    status, fault = 0, None
    try:
        search.run(video, region, progress, options, reading)
    except InputError as error:
        status, fault = 1, f"Cannot read {'standard input' if video == STDIN else video}: {error}"
    except KeyboardInterrupt:
        status, fault = INTERRUPTED, "Interrupted"
    finally:
        progress.stop()
    if fault:
        progress.report(fault)
    cues = search.cues()
    pieces = map(str.encode, FORMATS[kind](cues)) if cues or not fault else None
    if destination:
        destination.finish(pieces, status)
    else:
        progress.print(pieces or ())
    if not (cues or fault):
        click.echo("Warning: no subtitles were found. --region says where to look", err=True)
    sys.exit(status)


class _Search:
    """What it has found stays, if it is broken off."""

    def __init__(self) -> None:
        self._video: Video | None = None
        self._follower: Follower | None = None

    def run(
        self,
        name: str,
        region: Box[float],
        progress: Progress,
        options: dict[str, Any],
        reading: dict[str, Any],
    ) -> None:
        try:
            from fleetocr.subtitles.video import Video
        except ImportError as error:
            raise Error(f"this needs fleetocr's `video` extra: {error}") from error
        with ExitStack() as stack:
            video = Video(stack.enter_context(_opened(name)), region, thread_count(options["threads"]))
            stack.enter_context(closing(video))
            reader = stack.enter_context(Reader(**options))
            self._video = video
            self._follower = Follower(partial(reader.read, **reading), partial(reader.read_many, **reading))
            progress.start_video(video.duration)
            self._follower.follow(_counted(video.shots(), progress))
        if video.damage:
            raise InputError(video.damage)

    def cues(self) -> list[Cue]:
        if not (self._video and self._follower):
            return []
        return cues_of(self._follower.tracks, self._follower.reached, self._video.centre)


def _counted(shots: Iterable[Shot], progress: Progress) -> Iterator[Shot]:
    for shot in shots:
        progress.reach(shot.end)
        yield shot


def _opened(name: str) -> IO[bytes]:
    """FFmpeg is never told the name, in which it would see protocols and patterns."""
    refuse_url(name, "give its path")
    if name == STDIN and sys.stdin is None:
        raise InputError("it is closed")
    try:
        if name == STDIN:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        with open(name, "rb") as file:
            return open(os.dup(file.fileno()), "rb")
    except OSError as error:
        raise InputError(error.strerror) from error


class _Destination(OutputTree):
    """The tree of `fleetocr read`, or one named file, which fails and is replaced in the same ways."""

    def __init__(self, output: Path, kind: str, video: str, is_file: bool) -> None:
        self._file, self._video = output if is_file else None, video
        suffix = output.suffix if is_file else f".{kind}"
        super().__init__(output, Writer(suffix, lambda pages, style: iter(())), [video], "", False)
        # Now, and not after an hour's work.
        try:
            folder = self._checked(self._result(video)).parent
        except OSError as error:
            raise click.UsageError(str(error)) from error
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK)):
            raise Error(f"Cannot write the result of {video}: {nearest} is not a writable folder")

    def finish(self, pieces: Iterable[bytes] | None, status: int) -> None:
        video = self._video
        try:
            if status == 1:
                self.withdraw(video)
            if pieces:
                self.save(video, pieces, [video] if status else [])
        except OSError as error:
            raise Error(f"Cannot write the result of {video}: {error}") from error
        if pieces and status:
            click.echo(f"The cues that were read are in {self._incomplete(video)}", err=True)

    def _path(self, name: str, ending: str) -> Path:
        return self._file.with_name(self._file.stem + ending) if self._file else super()._path(name, ending)

    def _old_drawings(self, name: str) -> list[Path]:
        return []

    def _record(self, name: str, sha256: str) -> None:
        """Nothing resumes, so the video need not be hashed."""
