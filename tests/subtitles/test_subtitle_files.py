"""SRT and WebVTT."""

import html
import io

import av
import pytest

from fleetocr.subtitles.cues import Cue
from fleetocr.subtitles.files import WORD_JOINER, srt, vtt


def test_times():
    cue = Cue(59.9996, 36000 + 61.5, ("a", "b"))
    assert "".join(srt([cue])) == "1\n00:01:00,000 --> 10:01:01,500\na\nb\n\n"
    assert "".join(vtt([cue])) == "WEBVTT\n\n00:01:00.000 --> 10:01:01.500\na\nb\n\n"


TRICKY = ["<i>so</i> & <b", "{\\an8}up\\Nnext", "00:00:05,000 --> 00:00:09,000", "&amp; a < b > c", "NOTE 7"]


@pytest.mark.parametrize("write", [srt, vtt])
def test_text_stays_text_for_ffmpeg(write):
    written = "".join(write(Cue(at, at + 1, (text,)) for at, text in enumerate(TRICKY)))
    assert written.count("-->") == len(TRICKY)
    with av.open(io.BytesIO(written.encode())) as container:
        shown = [
            each.ass.decode().split(",", 8)[8] for packet in container.demux() for each in packet.decode()
        ]
    # In what FFmpeg hands to a player, these start a style and a new line.
    assert not any("{\\a" in text or "{\\i" in text or "\\N" in text for text in shown)
    plain = [text.replace(WORD_JOINER, "").replace("\\{{}", "{") for text in shown]
    assert plain == TRICKY


def test_plain_text_is_written_as_it_is():
    text = "- Tom & Jerry -- 3 < 4 {really}"
    assert text in "".join(srt([Cue(0, 1, (text,))]))
    assert text in html.unescape("".join(vtt([Cue(0, 1, (text,))])))
