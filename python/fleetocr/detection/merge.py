"""One merge of the boxes from all looks, so that nothing is read twice."""

from collections.abc import Callable

import numpy as np

from fleetocr.core.arrays import Mask, Quads
from fleetocr.detection.overlap import shares_covered, sides

# Of a box's length. Neighbours in a row touch by less.
SAME_TEXT = 0.3
# A box this many times thicker than another is other text, such as a stamp over a paragraph.
OTHER_SIZE = 3
# An old box is replaced only by new ones that have this share of it, and yields to one this much longer.
WHOLE, LONGER = 0.75, 1.25


def merge(old: Quads, farther: Mask, new: Quads, reads: Callable[[Quads], Mask]) -> tuple[Mask, Mask]:
    """Which old and which new boxes stay. The new ones are known for text.

    Where they clash, an old box stays if it reads as text and the new ones are no better view of it:
    a whole one from closer than its `farther` look, or a longer one.
    """
    (in_new, over), old_shares = shares_covered(old, new)
    (in_old, under), new_shares = shares_covered(new, old)
    olds = np.concatenate([in_new[old_shares > SAME_TEXT], under[new_shares > SAME_TEXT]])
    news = np.concatenate([over[old_shares > SAME_TEXT], in_old[new_shares > SAME_TEXT]])
    (old_short, old_long), (new_short, new_long) = sides(old), sides(new)
    alike = new_short[news] < OTHER_SIZE * old_short[olds]
    covered = np.bincount(in_new, old_shares * (new_short[over] < OTHER_SIZE * old_short[in_new]), len(old))

    keep_old = np.ones(len(old), bool)
    keep_old[farther & (covered >= WHOLE)] = False
    keep_old[olds[alike & (new_long[news] > LONGER * old_long[olds])]] = False
    contested = np.unique(olds[keep_old[olds]])
    keep_old[contested] = reads(old[contested])
    keep_new = np.ones(len(new), bool)
    keep_new[news[alike & keep_old[olds]]] = False
    return keep_old, keep_new
