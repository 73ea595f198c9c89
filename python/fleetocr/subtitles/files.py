"""Cues as SubRip or WebVTT, in which no text can pass for a tag, a style or a time."""

import html
import re
from collections.abc import Callable, Iterable, Iterator

from fleetocr.subtitles.cues import Cue

# SubRip has no escapes, so an invisible word joiner breaks up whatever players would act on.
_ACTIVE = re.compile(r"<(?=[^<]*>|[/A-Za-z])|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)|&(?=#?\w+;)")
WORD_JOINER = "\u2060"


def srt(cues: Iterable[Cue]) -> Iterator[str]:
    for number, cue in enumerate(cues, 1):
        text = _ACTIVE.sub(rf"\g<0>{WORD_JOINER}", "\n".join(cue.rows))
        yield f"{number}\n{_times(cue).replace('.', ',')}\n{text}\n\n"


def vtt(cues: Iterable[Cue]) -> Iterator[str]:
    yield "WEBVTT\n\n"
    for cue in cues:
        text = html.escape("\n".join(cue.rows), quote=False)
        yield f"{_times(cue)}\n{text}\n\n"


FORMATS: dict[str, Callable[[Iterable[Cue]], Iterator[str]]] = {"srt": srt, "vtt": vtt}


def _times(cue: Cue) -> str:
    return f"{_clock(cue.start)} --> {_clock(cue.end)}"


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
