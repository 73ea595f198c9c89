"""JSON carries the quads of unread text."""

import json

import pytest

from drawing import corners
from fleetocr import InputError, Page

PAGE = Page((), 200, 100, unread=(corners((1.5, 2, 90, 20)), corners((5, 30, 60, 48.25))))


def test_unread_quads_come_back():
    assert Page.from_json(PAGE.to_json()).unread == PAGE.unread


def test_a_file_without_them_loads_with_none():
    record = json.loads(PAGE.to_json())
    del record["unread"]
    assert (record["version"], Page.from_json(json.dumps(record))) == (1, Page((), 200, 100))


@pytest.mark.parametrize("unread", [7, [7], [None], [[[0, 0]] * 3], [[[0, "0"]] * 4]])
def test_damaged_ones_are_refused(unread):
    with pytest.raises(InputError, match=r"unread|quad|'y'"):
        Page.from_json(json.dumps(json.loads(PAGE.to_json()) | {"unread": unread}))
