import numpy as np
import pytest
from arrays import byte_noise, pixel_layouts
from hypothesis import given
from hypothesis import strategies as st

from fleetocr import _native
from oracles import SEEDED

WIDTH, HEIGHT = _native.CHANGE_CELL
shapes = st.tuples(st.integers(1, 30), st.integers(1, 90), st.sampled_from([1, 3]))
shifts = st.just(0) | st.integers(-20, 20)


def cells_with_numpy(frame, reference, x, y):
    height, width = frame.shape[:2]
    rows, columns = (
        np.flatnonzero((at >= 0) & (at < len(at))) for at in (np.arange(height) - y, np.arange(width) - x)
    )
    moved = 0 if reference is None else np.roll(reference, (y, x), (0, 1))
    differences = frame.astype(int) - moved
    cells = np.full((-(-height // HEIGHT), -(-width // WIDTH)), 255)
    for row, column in np.ndindex(cells.shape):
        down, across = row * HEIGHT + np.arange(HEIGHT + 1), column * WIDTH + np.arange(WIDTH + 1)
        if {*down[:-1].clip(max=height - 1)} <= {*rows} and {*across[:-1].clip(max=width - 1)} <= {*columns}:
            part = differences[down.clip(max=rows[-1])][:, across.clip(max=columns[-1])]
            means = (part[1:, 1:] + part[1:, :-1] + part[:-1, 1:] + part[:-1, :-1]) / 4
            level = 0 if reference is None else np.abs(means).max() - 8
            cells[row, column] = min(255, np.ceil(max(np.ptp(means, axis=(0, 1)).max(), level)))
    return cells


@SEEDED
@given(shapes, shifts, shifts, st.sampled_from([0, 0.01, 1]), st.integers(0, 20))
def test_cells_match_numpy(isa, shape, x, y, share, lighter):
    reference = byte_noise(*shape) // 2
    frame = np.roll(reference, (y, x), (0, 1)) + np.uint8(lighter)
    frame[np.random.default_rng(1).random(shape) < share] = 255
    assert np.array_equal(
        _native.measure_cells(frame, reference, x, y), cells_with_numpy(frame, reference, x, y)
    )
    assert np.array_equal(_native.measure_cells(frame), cells_with_numpy(frame, None, 0, 0))


def test_one_level_of_any_pixel_shows(isa):
    reference = byte_noise(5, 19, 3) // 2
    for place in np.ndindex(reference.shape):
        frame = reference.copy()
        frame[place] += 1
        assert _native.measure_cells(frame, reference).any()


@SEEDED
@given(shapes, shifts, shifts)
def test_copying_cells_matches_numpy(shape, x, y):
    source, frame = byte_noise(*shape), np.zeros(shape, np.uint8)
    chosen = np.random.default_rng(2).random(_native.measure_cells(frame).shape) < 0.6
    _native.copy_cells(source, frame, chosen, x, y)
    moved = np.pad(source, [(20, 20), (20, 20), (0, 0)])[20 - y :, 20 - x :][: shape[0], : shape[1]]
    assert np.array_equal(
        frame, moved * chosen.repeat(HEIGHT, 0).repeat(WIDTH, 1)[: shape[0], : shape[1], None]
    )


@SEEDED
@given(shapes, pixel_layouts)
def test_refreshing_copies_any_layout_and_tells_of_a_change(isa, shape, layout):
    pixels = byte_noise(*shape)
    frame = pixels.copy()
    assert not _native.refresh_frame(layout(pixels), frame)
    frame[-1, -1, -1] ^= 1
    assert _native.refresh_frame(layout(pixels), frame)
    assert np.array_equal(frame, pixels)


def test_shapes_that_differ_are_refused():
    frame, other = byte_noise(4, 16, 3), byte_noise(4, 17, 3)
    for call in (
        lambda: _native.refresh_frame(other, frame),
        lambda: _native.measure_cells(frame, other),
        lambda: _native.copy_cells(other, frame, np.ones((2, 2), bool)),
        lambda: _native.copy_cells(frame, frame, np.ones((2, 3), bool)),
    ):
        with pytest.raises(ValueError, match="must"):
            call()
