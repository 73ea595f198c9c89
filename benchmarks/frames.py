"""Times `read_frames` and `fleetocr subtitles` on screens and videos that it draws and encodes itself.

"Tuned" material was in view while the thresholds were set. "Unseen" has other type, colours and seeds.
A screen's result is its gain over fresh reads, then word F1 against them; in brackets, on uncut lines.
"""

import functools
import gc
import itertools
import os
import random
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np

import harness
from fleetocr import Reader
from kernels import prepare_gains
from scoring import count_words, word_f1

# isort: split
# The harness has put tests/ on the path.
import av

import screens
import videos
from drawing import prose

RATE = 30
# A theme, whether its document is code, and a seed.
SCREENS = {
    "tuned: light": (screens.LIGHT, False, 0),
    "tuned: dark code": (screens.DARK, True, 0),
    "tuned: sepia": (screens.SEPIA, False, 11),
    "tuned: slate code": (screens.SLATE, True, 12),
    "tuned: thin type on teal": (screens.NIGHT, False, 13),
    "unseen: small type on grey": (screens.MIST, False, 14),
}
FILMS = {
    "tuned: outlined": (videos.OUTLINED, 1),
    "tuned: boxed": (videos.BOXED, 2),
    "tuned: italic": (videos.Look("DejaVuSans-Oblique", 0.04, outline=0.002), 21),
    "tuned: yellow serif": (videos.Look("STIXGeneralBol", 0.055, "yellow", fade=1), 22),
    "tuned: bold": (videos.Look("DejaVuSans-Bold", 0.042, outline=0.004), 31),
    "tuned: serif on a box": (videos.Look("DejaVuSerif", 0.045, outline=0, box=140, fade=1), 32),
    "unseen: thin outline": (videos.Look("DejaVuSans", 0.052, outline=0.002), 33),
}


@functools.cache
def reader():
    return Reader()


def counts_of(lines, fresh):
    label = {"text": "\n".join(line.text for line in fresh), "case_sensitive": True}
    return count_words(label, [(line.text, line.quad) for line in lines])


def uncut(edges, *pages):
    """The lines of each, without those that are level with one that reaches an edge, in any of them."""
    boxes = [line.box for page in pages for line in page.lines]
    cut = [box for box in boxes if any(box.top - 1 < edge < box.bottom + 1 for edge in edges)]
    return [
        [line for line in page.lines if not any(box.top < line.box.middle < box.bottom for box in cut)]
        for page in pages
    ]


def against_fresh(frames, every, edges=()):
    """Gives how many times cheaper than a fresh read, word F1 against fresh reads, and the time of a frame.

    The first frame, which is read whole, counts. Drawing does not. One frame in `every` is also read afresh.
    `edges` are the rows at which a scrolling window cuts lines.
    """
    buffer, ours, fresh, pairs = None, [], [], []
    pages = reader().read_frames(buffer for _ in itertools.count())
    for number, frame in enumerate(frames):
        if buffer is None:
            buffer = frame.copy()
            reader().read(frame)
        buffer[...] = frame
        start = time.perf_counter()
        page = next(pages)
        ours.append(time.perf_counter() - start)
        if number % every == every - 1:
            start = time.perf_counter()
            pairs.append((page, reader().read(frame)))
            fresh.append(time.perf_counter() - start)
    mean, f1 = statistics.fmean(ours), word_f1([counts_of(a.lines, b.lines) for a, b in pairs])
    whole = f" ({word_f1([counts_of(*uncut(edges, *pair)) for pair in pairs]):.2f})" if edges else ""
    return f"{statistics.fmean(fresh) / mean:.1f}x, {f1:.2f}{whole}; {1000 * mean:.1f} ms a frame"


def typed(desktop, code, seed, frames_a_key, count=300):
    """With a cursor that blinks, and a clock that ticks."""
    rows = screens.listing(12, seed + 1) if code else [prose(12, seed + row) for row in range(6)]
    text, show = "\n".join(rows), functools.lru_cache(1)(desktop.showing)
    for at in range(count):
        yield show(text[: at // frames_a_key], cursor=at // 16 % 2 == 0, clock=f"12:{at // RATE:02}")


def typing(folder, arguments):
    for name, (theme, code, seed) in SCREENS.items():
        desktop = screens.Desktop(theme, seed, code=code)
        yield "Typing 10 keys a second", name, against_fresh(typed(desktop, code, seed, 3), 37)


def typing_in_every_frame(folder, arguments):
    for name, (theme, code, seed) in SCREENS.items():
        desktop = screens.Desktop(theme, seed, code=code)
        yield "A key in every frame", name, against_fresh(typed(desktop, code, seed, 1), 73)


def recorded_typing(folder, arguments):
    for name in "tuned: light", "tuned: slate code":
        theme, code, seed = SCREENS[name]
        frames = typed(screens.Desktop(theme, seed, code=code), code, seed, 3)
        with av.open(videos.write_video(folder / "a.mp4", frames, preset="veryfast")) as container:
            decoded = (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0))
            yield "Typing, through H.264 at CRF 23", name, against_fresh(decoded, 37)


def unchanged(folder, arguments):
    rgb = screens.Desktop().showing()
    bgra = np.dstack([rgb[..., ::-1], np.full_like(rgb[..., 0], 255)])
    kinds = {"RGB": (rgb, np.s_[:]), "BGRA": (bgra, np.s_[:]), "a view of BGRA": (bgra, np.s_[..., 2::-1])}
    for name, (whole, part) in kinds.items():
        frame, other = whole[part], whole.copy()[part]
        next(pages := reader().read_frames(itertools.cycle([frame, other])))
        calls = functools.partial(next, pages), functools.partial(np.array_equal, frame, other)
        ours, comparing = harness.race(*calls, rounds=100)
        yield "An unchanged frame", name, f"{ours / comparing:.2f} times np.array_equal, {1000 * ours:.2f} ms"


def scrolling(folder, arguments):
    for name, (theme, _, seed) in SCREENS.items():
        page = screens.document(1840, 3000, theme, seed, pictures=True)
        tops = itertools.accumulate(random.Random(seed).choices(range(4, 36), k=60))
        frames = (screens.scrolled(page, top, 1080, theme) for top in tops)
        yield "Scrolling 4 to 35 px a frame", name.removesuffix(" code"), against_fresh(frames, 7, (40, 1080))


def figures(seed, count):
    """Each differs from the last in one digit, or in its point."""
    dice, figure = random.Random(seed), list("1284.50")
    for _ in range(count):
        at = dice.randrange(1, len(figure))
        figure[at] = dice.choice(
            [other for other in (".," if at == 4 else "0123456789") if other != figure[at]]
        )
        yield "".join(figure)


def count_seen(frames, truths):
    """A wrong figure is missed if a fresh read has the right one. An encoder may drop a small change."""
    right = missed = 0
    frames, copies = itertools.tee(frames)
    for page, frame, truth in zip(reader().read_frames(frames), copies, truths, strict=True):
        if truth in page.text.replace(" ", ""):
            right += 1
        else:
            missed += truth in reader().read(frame).text.replace(" ", "")
    return f"{right} right and {missed} missed"


def changed_characters(folder, arguments):
    for name, (theme, code, seed) in SCREENS.items():
        desktop, truths = screens.Desktop(theme, seed, code=code), list(figures(seed, 60))
        texts = [f"The total came to {figure} in all" for figure in truths]
        clean = count_seen(map(desktop.showing, texts), truths)
        video = videos.write_video(folder / "a.mp4", map(desktop.showing, texts), preset="veryfast")
        with av.open(video) as container:
            recorded = count_seen(
                (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)), truths
            )
        yield "60 figures, one character apart", name, f"{clean}; through H.264, {recorded}"


def resident_megabytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def memory(folder, arguments):
    """At 720p. One frame in 50 has a new figure, one in 500 scrolls, and one in 20,000 is a new scene."""
    documents = [screens.document(1200, 3000, theme) for theme in (screens.LIGHT, screens.DARK)]

    def frames():
        for at in range(100_000):
            theme = (screens.LIGHT, screens.DARK)[scene := at // 20_000 % 2]
            if at % 500 == 0:
                window = screens.scrolled(documents[scene], at // 500 % 40 * 53, 720, theme)
                bar = window[:40].copy()
            if at % 50 == 0:
                window[:40] = screens.written(bar, 900, 8, f"Frame number {at}", theme)
            yield window

    pages = reader().read_frames(frames())
    sizes = [resident_megabytes() for number, _ in enumerate(pages, 1) if number % 25_000 == 0]
    yield "100,000 frames", "each 25,000", ", ".join(f"{size:.0f}" for size in sizes) + " MB resident"


def subtitles(folder, arguments):
    """The time is the whole command's, with its start."""
    count = 30 * RATE
    for name, (look, seed) in FILMS.items():
        script = videos.dialogue(count, seed)
        frames = videos.subtitled(videos.moving((1920, 1080), count, seed), script, look, logo="NEWS 24")
        video = videos.write_video(folder / "a.mp4", frames, preset="veryfast")
        reader()
        start = time.perf_counter()
        done = subprocess.run([*harness.FLEETOCR, "subtitles", video], capture_output=True, check=True)
        seconds, cues = time.perf_counter() - start, videos.parsed(done.stdout.decode())
        timed = [
            (said, cue)
            for said, cue in itertools.product(script, cues)
            if abs(said.first - cue.first) <= 2 and abs(said.stop - cue.stop) <= 2
        ]
        exact = sum(said.text == cue.text for said, cue in timed)
        verdict = f"{len(timed)} of {len(script)} cues within two frames, {len(cues) - len(timed)} others"
        yield (
            "30 s of subtitles",
            name,
            f"{count / RATE / seconds:.1f}x real time; {verdict}; {exact} exact",
        )


def prepare_image(folder, arguments):
    for threads, gains in prepare_gains().items():
        summary = f"{statistics.geometric_mean(gains):.1f}x blobFromImage, and at least {min(gains):.1f}x"
        yield "prepare_image", f"{len(gains)} shapes, threads: {threads}", summary


if __name__ == "__main__":
    sections = [typing, typing_in_every_frame, recorded_typing, unchanged, scrolling, changed_characters]
    harness.run_sections(
        __doc__, [*sections, memory, subtitles, prepare_image], ["Work", "Material", "Result"]
    )
