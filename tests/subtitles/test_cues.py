import pytest

from fleetocr.core.geometry import Box
from fleetocr.subtitles.cues import cues_of
from fleetocr.subtitles.tracks import Track

LOWER, UPPER, CORNER = Box(300, 150, 700, 180), Box(350, 118, 650, 148), Box(850, 20, 980, 45)


def track(start, end, text, box=LOWER, confidence=0.99):
    looks = max(1, round((end - start) / 0.4))
    return Track(start, end, box, {text: looks * confidence}, looks)


def said(*tracks, duration=100):
    return [(cue.start, cue.end, *cue.rows) for cue in cues_of(tracks, duration, 500)]


@pytest.mark.parametrize(
    ("votes", "text"),
    [
        ({"l went home": 1, "I went home": 3, "1 went home": 1}, "I went home"),
        ({"l went home": 1, "I went home": 1, "I went horne": 1}, "I went home"),
        ({"Go home": 3, "- Go home": 2, "-Go home": 1}, "- Go home"),
        ({"Go home": 9, "- Go home": 1}, "Go home"),
    ],
)
def test_readings_vote(votes, text):
    assert Track(0, 1, LOWER, votes).text == text


def test_only_a_gap_or_a_real_change_parts_like_cues():
    assert said(track(1, 3, "I will"), track(3, 4, "l will")) == [(1, 4, "I will")]
    assert said(track(1, 3, "So I will"), track(3, 3.2, "So will"), track(3.2, 4, "So I will")) == [
        (1, 4, "So I will")
    ]
    for first, second, start in (
        ("Go.", "Go.", 2.07),
        ("Go.", "Go?", 2),
        ("-5", "5", 2),
        ("Room 1", "Room 7", 2),
    ):
        assert len(said(track(1, 2, first), track(start, 3, second))) == 2


def test_a_close_vote_does_not_part_a_cue():
    first, second = track(1, 3, "Room 1 is free"), track(3, 4, "Room 7 is free")
    second.vote({first.text: 0.99}, 1)
    assert len(said(first, second)) == 2
    second.vote({first.text: 0.9}, 1)
    assert said(first, second) == [(1, 4, "Room 1 is free")]


def test_captions_that_grow_word_by_word_lose_no_word():
    steps = ["We walked on", "We walked on to", "We walked on to the"]
    assert [
        cue[2] for cue in said(*(track(at / 4, (at + 1) / 4, text) for at, text in enumerate(steps)))
    ] == steps


def test_rows_under_each_other_are_one_cue_and_others_keep_their_own_times():
    rows = track(1.03, 5, "second"), track(1, 3, "first", UPPER), track(2, 4, "A sign", CORNER)
    assert said(*rows) == [(1, 3, "first", "second"), (2, 4, "A sign"), (3, 5, "second")]


def test_glimpses_and_unsure_marks_are_left_out():
    assert (
        said(
            track(1, 1.1, "Passing"), track(2, 4, "xq", confidence=0.7), track(5, 6, "mlule", confidence=0.5)
        )
        == []
    )


def test_a_glimpse_counts_only_where_subtitles_stand():
    cues = track(1, 3, "Hello there"), track(4, 4.3, "Who?", Box(460, 151, 540, 180))
    assert said(*cues, track(2, 2.3, "KCAL", Box(380, 120, 440, 148))) == said(*cues) != said(cues[0])


def test_nothing_slight_or_read_twice_intrudes_on_a_cue():
    cue, earlier = track(1, 3, "Hello there"), track(5, 7, "Two rows", UPPER)
    twice, letter = track(1, 3, "lo th", Box(420, 160, 560, 175)), track(8, 9, "K", Box(20, 150, 40, 180))
    for junk in track(2, 2.3, "KCAL", UPPER), twice, letter:
        assert said(cue, earlier, junk) == [(1, 3, "Hello there"), (5, 7, "Two rows")]


def test_backdrop_that_is_read_before_a_row_does_not_part_it():
    rows = track(1, 3, "was narrow"), track(3, 3.8, "AAA was narrow", LOWER._replace(left=200))
    assert said(*rows) == [(1, 3.8, "was narrow")]
    assert len(said(rows[0], track(3, 3.8, "It was narrow", Box(260, 150, 740, 180)))) == 2


def test_a_row_that_is_seldom_found_is_left_out():
    assert said(Track(1, 5, LOWER, {"Hello": 0.99}, 1, 9)) == []


def test_logos_are_left_out():
    cue = track(3, 5, "Hello")
    patchy = [track(at, at + 6, "NEWS 24" if at % 30 else "NEWS Z4", CORNER) for at in range(0, 100, 10)]
    for logo in [track(0, 100, "NEWS 24", CORNER)], patchy, [track(0, 100, "example.org", UPPER)]:
        assert said(cue, *logo) == [(3, 5, "Hello")]
    assert said(cue, track(0, 600, "NEWS 24", CORNER), duration=7200) == [(3, 5, "Hello")]


def test_cues_that_repeat_or_stand_aside_are_no_logos():
    assert len(said(track(0, 1.4, "Hello"), track(1.6, 3, "Hello"), duration=3)) == 2
    aside = Box(20, 150, 300, 180)
    assert len(said(*(track(at, at + 2, f"Number {at}", aside) for at in range(0, 10, 2)), duration=10)) == 5


def test_a_centred_logo_does_not_hide_the_cues_that_pass_over_its_place():
    assert said(track(0, 70, "A long title for the film"), track(80, 82, "Hello")) == [(80, 82, "Hello")]
