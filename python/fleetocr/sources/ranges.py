"""Page numbers as people write them, such as 1,3-5."""

import re
import sys

from fleetocr.errors import OptionError


def page_numbers(text: str, last: int = sys.maxsize) -> set[int]:
    """Those up to `last`."""
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,6})\s*(?:-\s*(\d{1,6})\s*)?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise OptionError(f"{part!r} is not a page or a range such as 3-5; pages count from 1")
        ranges.append((int(match[1]), min(int(match[2] or match[1]), last)))
    numbers: set[int] = set()
    reached = 0
    # Each number is visited once, however often the ranges repeat it.
    for start, end in sorted(ranges):
        numbers.update(range(max(start, reached + 1), end + 1))
        reached = max(reached, end)
    return numbers
