import os
import signal
import socket
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from itertools import islice

import av
import numpy as np
import pytest
from PIL import Image

from command import FLEETOCR, invoke, on_terminal
from fleetocr.cli import subtitles
from fleetocr.subtitles.cues import cues_of
from fleetocr.subtitles.glimpses import glimpse_in
from fleetocr.subtitles.shots import INTERVAL, Shot, stretches
from fleetocr.subtitles.tracks import Follower
from fleetocr.subtitles.video import Video
from skips import posix_only
from videos import BARE, OUTLINED, Said, moving, parsed, subtitled, write_video

SIZE = 640, 360
LARGE = OUTLINED._replace(size=0.07, outline=0.006)
SHORT = [Said(5, 25, "Good morning"), Said(35, 55, "The river was quiet")]


@cache
def backdrop():
    return list(moving(SIZE, 150, cut=50, dim=0.6))


def frames(script, count=60, look=LARGE, **options):
    return subtitled((picture.copy() for picture in backdrop()[:count]), script, look, **options)


def assert_said(text, script, rate=30):
    cues = parsed(text, rate)
    assert [cue.text for cue in cues] == [said.text for said in script]
    assert np.abs(np.subtract([cue[:2] for cue in cues], [said[:2] for said in script])).max() <= 2


def tracks_in(pictures, read, read_many):
    follower = Follower(read, read_many)
    follower.follow(Shot(at / 30, (at + 1) / 30, rgb[216:, :, 1].copy()) for at, rgb in enumerate(pictures))
    return follower.tracks


@pytest.fixture
def command(tmp_path, reader, monkeypatch):
    """Every run but those in a process of their own shares one Reader."""
    monkeypatch.setattr(subtitles, "Reader", lambda **options: nullcontext(reader))
    return lambda *arguments: invoke(tmp_path, "subtitles", *arguments)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "clip.mp4", frames(SHORT))


def test_each_cue_comes_once_and_on_time_without_the_logo(command, tmp_path):
    script = [
        Said(0, 20, "I opened the window\nand watched the harbour"),
        Said(20, 41, "I opened the window\nand counted the money"),
        Said(41, 60, "Come to room 101"),
        Said(60, 82, "Come to room 107"),
        Said(85, 104, "Where are you?"),
        Said(106, 125, "Where are you?"),
        Said(126, 132, "Here!"),
        Said(133, 150, "Good evening"),
    ]
    done = command(write_video(tmp_path / "a.mp4", frames(script, 150, logo="NEWS 24")))
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout.startswith("1\n00:00:00,000 --> 00:00:00,667\nI opened the window\nand watched")
    assert_said(done.stdout, script)


def test_a_cue_between_two_frames_that_are_read_is_found(command, tmp_path):
    script = [Said(8, 14, "Wait!"), Said(41, 47, "No way"), Said(60, 69, "Come here")]
    assert_said(command(write_video(tmp_path / "a.mp4", frames(script, 90))).stdout, script)


def test_a_picture_that_moves_or_stands_still_gives_no_glimpse():
    grey = [np.array(picture)[216:, :, 1] for picture in backdrop()]
    for pictures in grey, grey[:1] * 40:
        shots = (Shot(at / 30, (at + 1) / 30, pixels) for at, pixels in enumerate(pictures))
        assert {glimpse_in(stretch, []) for stretch in stretches(shots)} == {None}


@pytest.mark.parametrize("missed", [1, 2])
def test_a_cue_that_is_missed_as_it_comes_or_goes_is_found(reader, missed):
    def read_many(pictures):
        pages = enumerate(reader.read_many(pictures))
        return (replace(page, lines=()) if number == missed else page for number, page in pages)

    step = round(30 * INTERVAL)
    first, stop = (step, 2 * step - 3) if missed == 1 else (step + 3, 2 * step + 1)
    pictures = frames([Said(first, stop, "Good morning")])
    assert cues_of(tracks_in(pictures, reader.read, read_many), 2, 320) == [
        (first / 30, stop / 30, ("Good morning",))
    ]


@pytest.mark.parametrize("period", [1, 4, 9])
def test_a_flickering_letter_does_not_split_a_cue(command, tmp_path, period):
    odd = "Then l went home", "Then | went home", "Then   went home"
    script = [
        Said(at, at + 1, odd[at // period // 4 % 3] if at // period % 4 == 3 else "Then I went home")
        for at in range(5, 88)
    ]
    video = write_video(tmp_path / "a.mp4", frames(script, 90, LARGE._replace(face="DejaVuSansMono")))
    assert_said(command(video).stdout, [Said(5, 88, "Then I went home")])


def test_a_row_that_is_missed_at_first_is_timed_from_its_start(reader):
    def read_many(pictures):
        pages = enumerate(reader.read_many(pictures))
        return (page if number > 2 else replace(page, lines=()) for number, page in pages)

    pictures = frames([Said(5, 55, "Good morning")])
    assert cues_of(tracks_in(pictures, reader.read, read_many), 2, 320) == [
        (5 / 30, 55 / 30, ("Good morning",))
    ]


def test_a_dash_that_no_reading_has_is_kept(reader):
    def read(pixels):
        page = reader.read(
            np.where(np.arange(pixels.shape[1]) < first_letter(pixels), 0, pixels).astype(np.uint8)
        )
        assert "-" not in page.text
        return page

    def first_letter(pixels):
        return np.flatnonzero((pixels > 128).sum(axis=0) > 8)[0] - 6

    slides = (Image.new("RGB", SIZE) for _ in range(30))
    pictures = subtitled(slides, [Said(0, 30, "- Be quiet")], LARGE)
    assert [track.text for track in tracks_in(pictures, read, lambda pictures: map(read, pictures))] == [
        "- Be quiet"
    ]


def test_type_with_no_outline_and_dark_type_on_a_still_picture(command, tmp_path):
    bare = write_video(tmp_path / "bare.mp4", frames(SHORT, look=BARE._replace(size=0.07)))
    assert_said(command(bare).stdout, SHORT)
    slides = (Image.new("RGB", SIZE, "white") for _ in range(60))
    dark = subtitled(slides, SHORT, LARGE._replace(ink="black", outline=0))
    assert_said(command(write_video(tmp_path / "dark.mp4", dark)).stdout, SHORT)


def test_one_cue_that_fills_a_clip_is_no_logo_and_a_logo_alone_is_no_cue(command, tmp_path):
    script = [Said(0, 30, "Good morning")]
    assert_said(command(write_video(tmp_path / "a.mp4", frames(script, 30, logo="NEWS 24"))).stdout, script)
    done = command(write_video(tmp_path / "b.mp4", frames([], 30, logo="NEWS 24")), "-f", "vtt")
    assert (done.exit_code, done.stdout) == (0, "WEBVTT\n\n")
    assert "no subtitles were found" in done.stderr


def test_it_looks_at_the_lower_part_unless_given_a_region(command, tmp_path):
    upper = [Said(10, 50, "Chapter seven")]
    both = subtitled(map(Image.fromarray, frames(SHORT)), upper, LARGE, place=(0.5, 0.2))
    video = write_video(tmp_path / "a.mp4", both)
    assert_said(command(video).stdout, SHORT)
    for region in "0,0,1,0.3", "100,10,540,100":
        assert_said(command(video, "--region", region).stdout, upper)
    for region in "1,2,3", "a,b,c,d", "0,0.5,1,0.2", "-1,0,1,1", "0,0,nan,1", "0,400,640,500":
        done = command(video, "--region", region)
        assert (done.exit_code, "region" in done.stderr) == (2, True)


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_phone_video_is_read_as_a_player_shows_it(command, tmp_path, rotation):
    video = write_video(tmp_path / "a.mp4", frames(SHORT[:1], 30), rotation=rotation)
    assert_said(command(video).stdout, SHORT[:1])


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_times_follow_a_varying_rate_and_count_from_the_first_frame(command, tmp_path, suffix):
    times = (7000 + np.cumsum([0, *[20] * 20, *[100] * 14, 900, *[40] * 24])).tolist()
    done = command(write_video(tmp_path / f"a.{suffix}", frames(SHORT), times=times))
    assert (done.exit_code, done.stderr) == (0, "")
    assert_said(done.stdout, [Said(times[a] - 7000, times[b] - 7000, text) for a, b, text in SHORT], 1000)


@pytest.mark.parametrize(("name", "codec"), [("a.h264", "libx264"), ("a.avi", "mpeg4"), ("a.mkv", "ffv1")])
def test_other_formats(command, tmp_path, name, codec):
    options = {"b": "3000000"} if codec == "mpeg4" else {}
    done = command(write_video(tmp_path / name, frames(SHORT[:1], 30), codec=codec, **options))
    assert done.exit_code == 0
    assert_said(done.stdout, SHORT[:1])


def test_metadata_need_not_be_utf_8(command, tmp_path):
    video = write_video(tmp_path / "a.mkv", frames(SHORT[:1], 30))
    video.write_bytes(video.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    with av.open(str(video)) as container:
        assert "Caf\udce9" in "".join(container.metadata.values())
    assert_said(command(video).stdout, SHORT[:1])


def test_times_go_on_where_joined_recordings_start_again(command, tmp_path):
    part = write_video(tmp_path / "a.ts", frames(SHORT[:1], 30))
    part.write_bytes(part.read_bytes() * 2)
    assert_said(command(part).stdout, [SHORT[0], Said(35, 55, SHORT[0].text)])


def test_outputs_go_to_a_named_file_or_a_folder(command, clip, tmp_path):
    (tmp_path / "clip.mp4").write_bytes(clip.read_bytes())
    (tmp_path / "old.vtt").write_text("old")
    for arguments, name in (["-o", "old.vtt"], "old.vtt"), (["-o", "out", "-f", "vtt"], "out/clip.mp4.vtt"):
        assert command("clip.mp4", *arguments).output == ""
        text = (tmp_path / name).read_text()
        assert text.startswith("WEBVTT\n\n00:00:00.167 --> ")
        assert_said(text, SHORT)
    assert os.listdir(tmp_path / "out") == ["clip.mp4.vtt"]
    assert command("clip.mp4", "-o", "a.srt", "-f", "vtt").exit_code == 2
    assert "not a writable folder" in command("clip.mp4", "-o", "old.vtt/a.srt").stderr


def test_the_video_is_never_overwritten(command, clip, tmp_path):
    (video := tmp_path / "clip.srt").write_bytes(clip.read_bytes())
    done = command(video, "-o", "clip.srt")
    assert (done.exit_code, video.read_bytes()) == (2, clip.read_bytes())
    assert "is an input" in done.stderr


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_video_that_is_cut_short_keeps_its_cues(command, tmp_path, suffix):
    muxing = {"movflags": "faststart"} if suffix == "mp4" else None
    video = write_video(
        tmp_path / f"a.{suffix}", frames([*SHORT, Said(120, 140, "Lost")], 150), muxing=muxing
    )
    with av.open(str(video)) as container:
        packet = next(islice(container.demux(), 70, None))
    video.write_bytes(video.read_bytes()[: packet.pos + packet.size // 2])
    done = command(video.name)
    assert done.exit_code == 1
    assert done.stderr.startswith(f"Error: Cannot read {video.name}: it is damaged or cut short at 2.")
    assert_said(done.stdout, SHORT)

    (tmp_path / "a.srt").write_text("old")
    assert "a.incomplete.srt" in command(video, "-o", "a.srt").stderr
    assert_said((tmp_path / "a.incomplete.srt").read_text(), SHORT)
    assert (tmp_path / "a.srt.stale").read_text() == "old"
    assert command(write_video(video, frames(SHORT)), "-o", "a.srt").exit_code == 0
    assert sorted(os.listdir(tmp_path)) == sorted([video.name, "a.srt"])


def test_reading_goes_on_after_a_damaged_stretch(command, tmp_path):
    video = write_video(tmp_path / "a.mp4", frames(SHORT), g="10")
    with av.open(str(video)) as container:
        packet = next(islice(container.demux(), 27, None))
    with video.open("r+b") as file:
        file.seek(packet.pos)
        file.write(b"\xff" * packet.size)
    done = command(video)
    assert (done.exit_code, "damaged" in done.stderr) == (1, True)
    assert_said(done.stdout, SHORT)


def test_what_is_no_video_gets_one_clear_line(command, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("Good morning\n" * 500)
    with av.open(str(tmp_path / "sound.wav"), "w") as container:
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
        sound.sample_rate = 8000
        container.mux(container.add_stream("pcm_s16le", 8000, layout="mono").encode(sound))
    reasons = {
        "missing.mp4": "No such file",
        ".": "directory",
        "empty.mp4": "known format",
        "notes.txt": "known format",
        "sound.wav": "no video",
    }
    for name, reason in reasons.items():
        done = command(name, "-o", "a.srt")
        assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
        assert done.stderr.startswith(f"Error: Cannot read {name}: ")
        assert reason in done.stderr
    assert not list(tmp_path.glob("*.srt"))


def test_no_url_is_fetched_and_no_other_file_is_opened(command, tmp_path):
    part = write_video(tmp_path / "part1.ts", frames(SHORT[:1], 30))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/part1.ts"
        assert "URLs are not fetched" in command(url).stderr
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        files = {
            "web.m3u8": playlist.format(url),
            "local.m3u8": playlist.format(part),
            "list.mp4": "ffconcat version 1.0\nfile part1.ts\n",
        }
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        for name in *files, "concat:part1.ts|part1.ts", "file:part1.ts", "part%d.ts":
            done = command(name)
            assert (done.exit_code, done.stdout) == (1, "")
        with pytest.raises(BlockingIOError):
            server.accept()
    assert_said(command(part.rename(tmp_path / "pipe:0 %d.ts").name).stdout, SHORT[:1])


def test_ctrl_c_keeps_the_cues_so_far_and_the_old_result(command, tmp_path, monkeypatch):
    shots = Video.shots

    def interrupted(video):
        yield from islice(shots(video), 140)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Video, "shots", interrupted)
    (tmp_path / "a.srt").write_text("old")
    done = command(write_video(tmp_path / "a.mp4", frames(SHORT, 150)), "-o", "a.srt")
    assert (done.exit_code, "Interrupted" in done.stderr, (tmp_path / "a.srt").read_text()) == (
        130,
        True,
        "old",
    )
    assert_said((tmp_path / "a.incomplete.srt").read_text(), SHORT)


def test_without_the_extra_it_says_what_is_missing(command, clip, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delitem(sys.modules, "fleetocr.subtitles.video")
    assert command("--help").exit_code == 0
    done = command(clip)
    assert (done.exit_code, "`video` extra" in done.stderr) == (1, True)


def test_standard_input_and_the_options_of_a_reader(tmp_path, model_dir):
    video = write_video(tmp_path / "a.mkv", frames([Said(5, 25, "Room 101")], 30))
    options = ["--model-dir", model_dir, "--threads", "1", "-l", "en", "--blocklist", "1"]
    done = subprocess.run(
        [*FLEETOCR, "subtitles", "-", *options], input=video.read_bytes(), capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    [cue] = parsed(done.stdout.decode())
    assert cue.text.startswith("Room") and "1" not in cue.text


@posix_only
def test_a_terminal_shows_a_progress_bar(clip, model_dir):
    printed, shown = on_terminal(*FLEETOCR, "subtitles", clip, "--model-dir", model_dir)
    assert "0/2 s" in shown
    assert_said(printed, SHORT)
