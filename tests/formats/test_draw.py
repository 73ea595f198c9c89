"""`Page.draw`."""

import numpy as np
import pytest

from drawing import draw
from fleetocr import OptionError


def test_draw_marks_each_line_and_leaves_the_rest(page, sheet):
    changed = (np.asarray(page.draw(sheet.image)) != np.asarray(sheet.image)[:, :, None]).any(axis=2)
    assert all(changed[top:bottom, left:right].mean() > 0.8 for left, top, right, bottom in sheet.boxes)
    assert not changed[-20:].any()


def test_draw_finds_its_own_page_or_says_what_to_pass(tiny_reader, page, tmp_path):
    draw("river").save(tmp_path / "a.pdf", save_all=True, append_images=[draw("winter garden")])
    [second] = tiny_reader.read_many(tmp_path / "a.pdf", pages=2, dpi=110)
    assert second.draw().size == (second.width, second.height)
    with pytest.raises(OptionError, match="pass the image"):
        page.draw()
    with pytest.raises(OptionError, match="760x300"):
        page.draw(draw("river"))
