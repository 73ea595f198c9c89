import io
import pickle
import tracemalloc
from itertools import islice, pairwise

import numpy as np
import pytest
from PIL import Image

from drawing import encode, font
from fleetocr import Error, InputError, OptionError, Reader
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box
from fleetocr.frames.cells import STILL
from fleetocr.frames.comparison import Comparison
from fleetocr.models.ppocr.detector import LineDetector
from fleetocr.pipeline import Pipeline
from scenes import photograph
from screens import DARK, LIGHT, NIGHT, SLATE, document, listing, scrolled, written

BIG = LIGHT._replace(size=20)
ROWS = ["Harbour station report", "People crossed the river", "Water measured early", "Winter market opened"]


def screen(*more, theme=BIG, ink=None):
    pixels = np.full((300, 520, 3), theme.paper, np.uint8)
    for at, text in enumerate([*ROWS, *more]):
        pixels = written(pixels, 30, 20 + 40 * at, text, theme, ink=ink if at >= len(ROWS) else None)
    return pixels


def texts(page):
    return [line.text for line in page.lines]


def as_jpeg(pixels, quality):
    return np.array(Image.open(io.BytesIO(encode(Image.fromarray(pixels), "JPEG", quality=quality))))


def grainy(pixels, seed):
    return (pixels + np.random.default_rng(seed).normal(0, 3, pixels.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture
def work(monkeypatch):
    """The text of each line that is read in part of a frame, and "all" for each full read."""
    done, read_lines, read_found = [], Pipeline.read_lines, Pipeline.read_found

    def whole(*arguments):
        done.append("all")
        return read_lines(*arguments)

    def part(*arguments):
        lines = read_found(*arguments)
        done.extend(line.text for line in lines)
        return lines

    monkeypatch.setattr(Pipeline, "read_lines", whole)
    monkeypatch.setattr(Pipeline, "read_found", part)
    return done


def test_the_first_page_is_that_of_a_fresh_read_and_a_repeat_costs_nothing(reader, work):
    first, second = reader.read_frames([screen(), screen()])
    assert work == ["all"]
    assert first == second == reader.read(screen())
    assert first.timings.recognize > 0 == sum(second.timings)


def test_no_frame_is_taken_ahead_so_one_buffer_may_be_refilled(reader):
    buffer, taken = screen(), []

    def capture():
        for number in range(15, 19):
            buffer[...] = screen(f"Total {number}")
            taken.append(number)
            yield buffer

    pages = reader.read_frames(capture())
    assert taken == []
    for number, page in enumerate(pages, 15):
        assert (taken[-1], texts(page)[-1]) == (number, f"Total {number}")
        buffer[...] = 0


def test_a_page_stays_as_it_was_given(reader):
    frames = [screen("Total 15"), np.roll(screen("Total 16"), 30, 0), screen()]
    given = [(page, page.to_json(words=True), hash(page)) for page in reader.read_frames(frames)]
    assert len(given) == len(frames)
    for page, json, key in given:
        assert (page.to_json(words=True), hash(page)) == (json, key)
        assert pickle.loads(pickle.dumps(page)) == page


@pytest.mark.parametrize(
    ("theme", "ink"),
    [(BIG, None), (DARK._replace(size=20), None), (BIG, (232, 232, 232)), (BIG, (255, 255, 0))],
    ids=["light", "dark", "faint", "only one channel"],
)
def test_one_digit_or_point_shows_at_once_and_only_its_line_is_read(reader, work, theme, ink):
    figures = ["Total 1285", "Total 1286", "Total 12.86", "Total 12,86", "Total 1286"]
    pages = reader.read_frames(screen(text, theme=theme, ink=ink) for text in figures)
    assert [texts(page) for page in pages] == [[*ROWS, text] for text in figures]
    assert work == ["all", *figures[1:]]


def test_a_point_that_moves_nothing_else_shows_through_noise(reader):
    plain = written(screen("Total 12"), 115, 180, "50", BIG)
    dotted = written(plain, 108, 180, ".", BIG)
    for noisy in grainy, lambda pixels, at: as_jpeg(pixels, 90 - 5 * at):
        pages = reader.read_frames(noisy(pixels, at) for at, pixels in enumerate([plain, dotted, plain]))
        assert ["12.50" in page.text for page in pages] == [False, True, False]


def test_a_faint_figure_right_beside_black_text_is_not_taken_for_its_ringing(reader, work):
    frames = [written(screen("Total"), 80, 180, text, BIG, ink=(225, 225, 225)) for text in ("35", "85")]
    list(reader.read_frames(frames))
    assert len(work) > 1


def test_typing_and_deleting_keep_the_line_whole(reader, work):
    line = "The teacher counted money."
    typed = [line[:count] for count in (11, 13, 19, 25, 26, 25, 11, 0)]
    pages = reader.read_frames(screen(text) for text in typed)
    assert [texts(page)[len(ROWS) :] for page in pages] == [[text] * bool(text) for text in typed]
    assert work.count("all") == 1


def test_only_the_end_of_a_long_line_is_read_and_its_words_keep_their_places(reader, work):
    start = "The teacher counted the money at"
    *_, page = reader.read_frames(screen(start + end) for end in (" 10", " 10.5", " 10.55 today"))
    assert work[0] == "all"
    assert ["teacher" in text for text in work[1:]] == [False, False]
    ours, fresh = page.lines[-1], reader.read(screen(f"{start} 10.55 today")).lines[-1]
    assert (ours.text, ours.row, ours.paragraph) == (fresh.text, fresh.row, fresh.paragraph)
    assert np.allclose([word.box for word in ours.words], [word.box for word in fresh.words], atol=5)


def test_a_change_to_the_line_above_is_not_taken_for_part_of_an_edit(reader, work):
    rows = [("The bridge was narrow", "Total 15"), ("The bridge was narrow", "Total 16")]
    frames = [written(written(screen(), 30, 190, above, BIG), 30, 213, below, BIG) for above, below in rows]
    frames[1] = written(frames[1], 133, 190, "_", BIG)
    list(reader.read_frames(frames))
    assert any(text.startswith("The bridge") for text in work)


def test_a_word_that_fills_a_gap_joins_the_lines_beside_it(reader):
    apart = written(screen("The narrow"), 262, 180, "was quiet", BIG)
    before, after = reader.read_frames([apart, written(apart, 148, 180, "mountains", BIG)])
    assert (texts(before)[-2:], texts(after)[-1]) == (
        ["The narrow", "was quiet"],
        "The narrow mountains was quiet",
    )


@pytest.mark.parametrize("noisy", [lambda pixels, _: pixels, grainy], ids=["clean", "grainy"])
@pytest.mark.parametrize("speed", [0, 1], ids=["still", "scrolling"])
def test_slow_fades_add_up(reader, noisy, speed):
    stages = [screen("Total 35"), screen("Total 85"), screen(), screen("Later words")]
    frames = (
        (before + (after - before.astype(float)) * step / 20).round().astype(np.uint8)
        for before, after in pairwise(stages)
        for step in range(1, 21)
    )
    pages = reader.read_frames(noisy(np.roll(frame, speed * at, 0), at) for at, frame in enumerate(frames))
    assert [texts(page)[len(ROWS) :] for page in islice(pages, 19, None, 20)] == [
        ["Total 85"],
        [],
        ["Later words"],
    ]


def test_a_drift_of_one_level_a_frame_adds_up(reader):
    words = screen("Later words").astype(int)
    *_, last = reader.read_frames(
        np.maximum(words, screen() - np.int16(step)).astype(np.uint8) for step in range(40)
    )
    assert texts(last) == [*ROWS, "Later words"]


def test_noise_causes_no_read(reader, work):
    pixels = screen("Total 12.50")
    frames = [
        pixels,
        *(as_jpeg(pixels, quality) for quality in (90, 75, 85)),
        *(grainy(pixels, at) for at in range(3)),
    ]
    assert len({page.text for page in reader.read_frames(frames)}) == 1
    assert work == ["all"]


def faintly_noisy(pixels):
    noisy = pixels.astype(int)
    noisy[:170] += np.random.default_rng(0).integers(-2, 3, noisy[:170].shape)
    return noisy.clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(("step", "is_ink"), [(10, False), (30, True)])
def test_a_seam_in_the_reference_is_no_new_ink(step, is_ink):
    reference = screen()
    reference[250:, 404:] -= step
    assert Comparison(faintly_noisy(screen()), reference).redrawn(STILL).any() == is_ink


def test_a_slight_change_to_one_spot_counts_where_noise_stands_still(reader, work):
    first = as_jpeg(screen("Total 12,50"), 75)
    faded = first.copy()
    faded[192:204, 108:114] = np.maximum(faded[192:204, 108:114], 60)
    list(reader.read_frames([screen("Total 12,50"), first, faded]))
    assert len(work) == 2


@pytest.mark.parametrize("rows", [screen(), np.full((300, 520, 3), 255, np.uint8)], ids=["text", "blank"])
def test_a_blinking_cursor_causes_no_full_read(reader, work, rows):
    lit = rows.copy()
    lit[140:164, 262:264] = 0
    pages = list(reader.read_frames([rows, lit, rows, lit, rows]))
    assert work.count("all") == 1
    assert len(work) <= 5
    assert texts(pages[-1]) == texts(pages[0])


def with_bar(pixels, text, top=180, bottom=204, width=2):
    """Right after this start of the last row."""
    left = 31 + round(font(BIG.size, BIG.face).getlength(text))
    pixels[top:bottom, left : left + width] = 0
    return pixels


def blinking(text, **bar):
    return [screen(text), with_bar(screen(text), text, **bar), screen(text)]


@pytest.mark.parametrize("width", [1, 2])
def test_a_cursor_that_has_blinked_is_not_read(reader, work, width):
    typed = ["Total 15", "Total 15", "Total 156", "Total 1564", "Total 156", "Total 156 |", "Total 156 | al"]
    frames = [
        *blinking(typed[0], width=width),
        *(with_bar(screen(text), text, width=width) for text in typed),
    ]
    given = [frame.copy() for frame in frames]
    assert [texts(page)[-1] for page in reader.read_frames(frames)][3:] == typed
    assert len(work) == 3 + len(typed) - 2
    assert np.array_equal(frames, given)


def test_a_cursor_that_moves_through_a_line_causes_no_read(reader, work):
    text = "Total still 15"
    pages = reader.read_frames([*blinking(text), *(with_bar(screen(text), text[:at]) for at in (8, 5, 2))])
    assert [texts(page)[-1] for page in pages][3:] == [text] * 3
    assert len(work) == 3


def test_a_letter_that_blinks_is_no_cursor(reader, work):
    frames = blinking("Charles ", top=184, bottom=199) * 2
    list(reader.read_frames(frames))
    assert len(work) == 5
    pages = reader.read_frames(screen(text) for text in ["Total 15", "Total 15 |"] * 3)
    assert [texts(page)[-1] for page in pages][-2:] == ["Total 15", "Total 15 |"]


def test_lines_that_are_edited_at_once_need_no_detector(reader, monkeypatch):
    def clocked(text, clock):
        return written(screen(text), 420, 260, clock, BIG)

    pages = reader.read_frames([clocked("Total 15", "12:00"), clocked("Total 156", "12:01")])
    next(pages)
    monkeypatch.delattr(LineDetector, "detect")
    assert texts(next(pages))[-2:] == ["Total 156", "12:01"]


def test_a_new_line_with_a_wide_gap_is_found_once(reader, monkeypatch):
    def around_the_ink(_, pixels):
        ys, xs = np.nonzero(pixels[..., 0] < 128)
        return Found.of(np.float32([Box(xs.min(), ys.min(), xs.max(), ys.max()).grown(3).corners]))

    pages = reader.read_frames([screen(), written(written(screen(), 200, 250, "4", BIG), 275, 250, "7", BIG)])
    next(pages)
    monkeypatch.setattr(LineDetector, "detect", around_the_ink)
    page = next(pages)
    assert len(page.lines) + len(page.unread) == len(ROWS) + 1


def test_a_line_shrinks_and_parts_as_its_words_are_erased(reader):
    whole = screen("The narrow mountain was quiet")
    shorter, parted = screen("The narrow"), whole.copy()
    parted[180:210, 146:246] = 255
    for frame in shorter, parted:
        _, page = reader.read_frames([whole, frame])
        fresh = reader.read(frame)
        assert texts(page) == texts(fresh)
        assert np.allclose([line.box for line in page.lines], [line.box for line in fresh.lines], atol=6)


@pytest.mark.parametrize("shift", [(0, 33), (0, -7), (45, 0), (21, 50)])
def test_lines_that_moved_are_not_read_again(reader, work, shift):
    before, after = reader.read_frames([screen(), np.roll(screen(), shift, (1, 0))])
    assert (work, texts(after)) == (["all"], ROWS)
    for old, new in zip(before.lines, after.lines, strict=True):
        for a, b in (old, new), (old.words[-1], new.words[-1]):
            assert np.allclose(np.array(b.quad) - a.quad, shift, atol=0.03)


def test_a_line_that_moved_and_changed_is_read(reader, work):
    _, after = reader.read_frames([screen("Total 1285"), np.roll(screen("Total 1286"), 40, 0)])
    assert (work, texts(after)) == (["all", "Total 1286"], [*ROWS, "Total 1286"])


def test_two_panes_move_apart(reader, work):
    left = screen()
    right = written(np.full_like(left, 255), 30, 60, "Another narrow window", BIG)
    frames = [np.hstack([left, right]), np.hstack([np.roll(left, 25, 0), np.roll(right, -31, 0)])]
    before, after = reader.read_frames(frames)
    assert (work, sorted(texts(after))) == (["all"], sorted(texts(before)))


def test_scrolling_reads_what_comes_in(reader, work):
    page = document(500, 900, BIG)
    # The last cuts no line, as half of one has no right reading.
    frames = [scrolled(page, top, 400, BIG) for top in (0, 8, 19, 30, 60, 43, 90, 106)]
    *_, last = reader.read_frames(frames)
    assert work.count("all") == 1
    assert len(work) < 4 * len(frames)
    assert texts(last) == texts(reader.read(frames[-1]))


def test_a_move_is_measured_to_the_pixel_in_type_of_thin_stems(reader, work):
    page = document(1000, 400, NIGHT, 13)
    list(reader.read_frames(scrolled(page, top, 300, NIGHT) for top in (0, 25, 56, 65)))
    assert work.count("all") == 1


def test_a_line_that_was_not_found_at_the_edge_is_found_as_it_moves_on(reader, monkeypatch):
    page, detect = document(700, 500, SLATE), LineDetector.detect
    pages = reader.read_frames(scrolled(page, top, 300, SLATE) for top in (0, 34, 38, 42))
    next(pages)
    monkeypatch.setattr(LineDetector, "detect", lambda *_: Found.of())
    next(pages)
    monkeypatch.setattr(LineDetector, "detect", detect)
    *_, last = pages
    fresh = reader.read(scrolled(page, 42, 300, SLATE))
    ours, wanted = (
        [round(line.box.middle / 21) for line in each.lines if line.box.bottom > 240 > line.box.top - 40]
        for each in (last, fresh)
    )
    assert ours == wanted != []


def test_a_heading_that_scrolls_in_slowly_is_read_whole(reader):
    page = np.vstack([document(600, 260, BIG), np.full((300, 600, 3), 255, np.uint8)])
    page = written(page, 20, 270, "Harbour", BIG, size=120)
    *_, last = reader.read_frames(scrolled(page, top, 300, BIG) for top in range(0, 170, 9))
    assert texts(last)[-1] == "Harbour"


def test_a_photograph_that_scrolls_is_not_searched_again(reader, monkeypatch):
    page, areas, detect = document(900, 900, BIG), [], LineDetector.detect
    page[250:480] = 255
    page[280:450, 20:420] = photograph((400, 170), 3)
    pages = reader.read_frames(scrolled(page, top, 700, BIG) for top in range(0, 40, 4))
    next(pages)
    monkeypatch.setattr(
        LineDetector, "detect", lambda self, pixels: areas.append(len(pixels)) or detect(self, pixels)
    )
    list(pages)
    assert 0 < max(areas) < 170


def test_half_a_line_at_the_edge_is_not_read_until_it_shows(reader, work):
    page = document(500, 900, BIG)
    whole, cut, back = reader.read_frames(scrolled(page, top, 400, BIG) for top in (16, 33, 16))
    assert texts(cut)[1] == texts(whole)[2]
    assert texts(back) == texts(whole)
    assert set(work[1:]) <= {*texts(whole), *texts(cut)}


@pytest.mark.parametrize("noisy", [lambda pixels, _: pixels, grainy], ids=["clean", "grainy"])
def test_a_line_that_is_leaving_keeps_its_text_until_it_is_illegible(reader, work, noisy):
    page = np.full((700, 800, 3), 255, np.uint8)
    for at in range(4):
        page = written(page, 20, 20 + 40 * at, f"{ROWS[at]} behind the old black hill", BIG)
    frames = [noisy(scrolled(page, top, 400, BIG), top) for top in (0, 22, 25, 27, 35, 50)]
    first, *cut, sliver, gone = reader.read_frames(frames)
    assert work == ["all"]
    assert [texts(each) for each in cut] == [texts(first)] * 3
    assert cut[-1].lines[1].box.top == 40
    assert texts(sliver) == texts(gone) == [texts(first)[0], *texts(first)[2:]]
    assert (len(sliver.unread), gone.unread) == (1, ())


def test_an_edit_to_the_foremost_line_of_a_move_is_not_taken_for_an_edge(reader):
    _, after = reader.read_frames([screen("Total cost_price"), np.roll(screen("Total cost price"), 40, 0)])
    assert texts(after)[-1] == "Total cost price"


def test_a_photograph_that_scrolls_hides_no_faint_change(reader, work):
    page = np.vstack([screen(), photograph((520, 300), 3)])
    beside = [written(screen("Total"), 80, 180, text, BIG, ink=(235, 235, 235)) for text in ("35", "85")]
    panes = [
        np.hstack([page[top : top + 500], np.pad(still, ((0, 200), (0, 0), (0, 0)), "edge")])
        for top, still in zip((0, 4), beside, strict=True)
    ]
    list(reader.read_frames(panes))
    assert any(text.startswith("Total") for text in work)


def test_rows_that_repeat_are_neither_lost_nor_doubled_in_a_scroll(reader):
    def log(rows):
        pixels = np.full((260, 400, 3), 255, np.uint8)
        for at, text in enumerate(rows):
            pixels = written(pixels, 20, 10 + 30 * at, text, BIG)
        return pixels

    rows = [
        "Job started",
        "Job started",
        "Job started again",
        "Job started",
        "Waiting",
        "Waiting for work",
    ] * 2
    windows = [rows[at : at + 8] for at in range(4)]
    assert [texts(page) for page in reader.read_frames(map(log, windows))] == windows


def test_a_row_of_code_is_read_as_code(reader):
    def editor(last):
        pixels = np.full((260, 640, 3), 30, np.uint8)
        for at, text in enumerate([*listing(5, 0), last]):
            pixels = written(pixels, 20, 10 + 30 * at, text, DARK, size=18)
        return pixels

    _, page = reader.read_frames([editor(""), editor("total = [] if x == {} else -1")])
    assert texts(page)[-1] == "total = [] if x == {} else -1"


def test_a_new_size_or_scene_starts_afresh(reader, work):
    frames = [screen(), screen()[:200], screen()[:200, :, 0], document(520, 200, DARK)[..., 0]]
    pages = list(reader.read_frames(frames))
    assert work == ["all"] * 4
    assert pages == [reader.read(frame) for frame in frames]


def test_a_turned_screen_is_followed_upright(reader, work):
    _, page = reader.read_frames(np.rot90(screen(text), -1) for text in ("Total 15", "Total 16"))
    assert (work, page.rotation, texts(page)[-1]) == (["all", "Total 16"], 90, "Total 16")
    assert np.allclose(
        page.lines[-1].quad, reader.read(np.rot90(screen("Total 16"), -1)).lines[-1].quad, atol=4
    )


def test_any_kind_of_picture_is_a_frame(reader, work, tmp_path):
    pixels = screen("Total 15")
    (path := tmp_path / "frame.png").write_bytes(encode(Image.fromarray(pixels)))
    rgba = np.dstack([pixels, np.zeros_like(pixels[..., 0])])
    frames = [
        pixels,
        Image.fromarray(pixels),
        path,
        path.read_bytes(),
        rgba,
        rgba[..., :3],
        pixels * np.uint16(257),
    ]
    pages = list(reader.read_frames(frames))
    assert work == ["all"]
    assert [page.source for page in pages] == [None, None, str(path), None, None, None, None]
    assert [page.lines for page in pages] == [pages[0].lines] * len(frames)
    assert len(list(reader.read_frames(np.stack([pixels, pixels])))) == 2


def test_a_repeat_is_of_the_last_frame_of_any_kind(reader):
    first, second = screen("Total 15"), Image.fromarray(screen("Total 16"))
    assert [texts(page)[-1][-2:] for page in reader.read_frames([first, second, first])] == ["15", "16", "15"]


def test_it_takes_the_options_of_read(reader):
    frames = [screen("Total 15"), screen("Total 16")]
    *_, page = reader.read_frames(frames, blocklist="6")
    assert "Total" in page.text and "6" not in page.text
    *_, page = reader.read_frames(frames, allowlist="156 ", min_confidence=0)
    assert page.text.endswith("16") and set(page.text) <= set("156 \n")
    *_, page = reader.read_frames(frames, min_confidence=1)
    assert len(page.lines) + len(page.unread) == 5 > len(page.lines)
    red = screen("Total 15", ink=(255, 0, 0))
    assert list(reader.read_frames([red[..., ::-1].copy()], bgr=True)) == [reader.read(red)]
    pdf = encode(Image.fromarray(red), "PDF")
    assert [page.dpi for page in reader.read_frames([pdf], dpi=72, text_layer=False, password="")] == [72]


def test_iterations_share_nothing(reader):
    one, other = (
        reader.read_frames(screen(f"Total {n}") for n in numbers) for numbers in ([15, 16], [16, 15])
    )
    assert [(texts(a)[-1], texts(b)[-1]) for a, b in zip(one, other, strict=True)] == [
        ("Total 15", "Total 16"),
        ("Total 16", "Total 15"),
    ]


def test_its_memory_is_bounded(reader):
    frames = [np.roll(screen(), shift, 0)[:230, :320].copy() for shift in (0, 9, 20)]
    pages = reader.read_frames(frames[at % 3] for at in range(200))
    tracemalloc.start()
    sizes = [tracemalloc.get_traced_memory()[0] for _ in pages]
    tracemalloc.stop()
    assert sizes[-1] - sizes[49] < frames[0].nbytes


def test_mistakes_get_clear_errors(reader, model_dir):
    for one in screen(), screen()[..., 0], "film.mp4", b"bytes", Image.new("L", (9, 9)), None:
        with pytest.raises(InputError, match="an iterable of pictures"):
            reader.read_frames(one)
    with pytest.raises(OptionError, match="min_confidence"):
        reader.read_frames([], min_confidence=2)
    for bad in np.zeros((9, 9)), np.zeros((9, 9, 2), np.uint8), np.zeros((0, 9), np.uint8):
        pages = reader.read_frames([screen(), bad])
        assert texts(next(pages)) == ROWS
        with pytest.raises(InputError):
            next(pages)
    with Reader(model_dir=model_dir) as own:
        next(pages := own.read_frames([screen()] * 2))
    with pytest.raises(Error, match="closed"):
        next(pages)
