"""Finding the lines in the dirty cells of a frame, each of them whole."""

from functools import partial

import numpy as np

from fleetocr.concurrency.workers import together
from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box, bounds
from fleetocr.core.protocols import Detector
from fleetocr.frames.carrying import Carried
from fleetocr.frames.cells import islands, under
from fleetocr.frames.placed import core, overlaps

# In pixels: the paper that a detector is shown around dirty cells, and the gap that is worth a second call.
ACROSS, DOWN, APART = 24, 10, 48
# In usual line heights. In a lower strip a detector breaks lines up, and takes a sliver for small print.
# A view is also twice as wide, as the text around a lone letter tells its size.
LEAST_VIEW = 4
# A line that scrolls in first shows its tall letters, with gaps this many times as wide between them.
SCATTERED = 8
# In its heights, the room that is added at each end of a line that was cut.
WIDENING = 6
MOST_ROUNDS = 5


def find_new_lines(detector: Detector, frame: Pixels, carried: Carried) -> Found | None:
    """Kept lines that prove to be parts of new ones are dropped. None if the new ones keep on growing."""
    whole, seen = bounds(frame), dict[Box[int], Found]()
    wanted = np.zeros_like(carried.dirty)
    least_height = round(LEAST_VIEW * np.median([each.box.height for each in carried.kept] or [0]))

    def look(areas: list[Box[int]]) -> None:
        for area in areas:
            found = detector.for_part(area.area / whole.area).detect(area.of(frame))
            seen[area] = Found(found.quads + np.array(area[:2], np.float32), found.bends)

    for _ in range(MOST_ROUNDS):
        wanted |= carried.dirty
        unclaimed, parts, is_settled = carried.dirty & ~carried.standing_cells(), [], True
        dirty = islands(wanted, APART, SCATTERED if carried.has_moved else 1)
        views = {island: _view_of(island, least_height, whole) for island in dirty}
        unseen = list(dict.fromkeys(area for area in views.values() if area not in seen))
        if len(unseen) > 1:
            together(partial(look, unseen[::2]), partial(look, unseen[1::2]))
        else:
            look(unseen)
        taken = list[Box[float]]()
        for island, area in views.items():
            boxes = [Box.around(quad) for quad in seen[area].quads.tolist()]
            own = [at for at, box in enumerate(boxes) if _holds_any(unclaimed, core(box), island)]
            parts.append(seen[area][own])
            for box in (boxes[at] for at in own):
                if absorbed := [each for each in carried.kept if overlaps(core(each.box), core(box))]:
                    carried.drop(absorbed)
                    is_settled = False
                if (room := _room_for(box, area, whole)) != box:
                    wanted[under(room)], is_settled = True, False
                # Two views have found one line, so their islands are one.
                if any(core(box) == core(box).within(other) for other in taken):
                    wanted[under(box)], is_settled = True, False
            taken += [boxes[at] for at in own]
        if is_settled:
            return Found.joined(parts)
    return None


def _holds_any(cells: Mask, box: Box[float], island: Box[int]) -> bool:
    return bool(cells[under(box.outwards().within(island))].any())


def _view_of(island: Box[int], least_height: int, whole: Box[int]) -> Box[int]:
    spare = max(2 * DOWN, least_height - island.height)
    top = max(min(island.top - spare // 2, whole.bottom - island.height - spare), 0)
    ends = max(ACROSS, least_height - island.width // 2)
    view = Box(island.left - ends, top, island.right + ends, top + island.height + spare)
    return view.within(whole)


def _room_for(box: Box[float], area: Box[int], whole: Box[int]) -> Box[float]:
    """The box, grown past each edge of the area that may have cut it."""
    thickness = min(box.width, box.height)
    near = min(thickness / 2, ACROSS / 2), 1
    more = WIDENING * thickness, thickness * (WIDENING if box.height > 2 * box.width else 1)
    return Box(
        *(
            side + (1 if at > 1 else -1) * more[at % 2]
            if abs(side - edge) < near[at % 2] and edge != end
            else side
            for at, (side, edge, end) in enumerate(zip(box, area, whole, strict=True))
        )
    )
