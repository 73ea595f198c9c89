"""Whether a page is in a script that the model lacks, as far as its unread lines show."""

from collections.abc import Iterable

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.geometry import Quad
from fleetocr.recognition.foreign import SHORTEST_LINE
from fleetocr.results import Page

# In line heights of length. Most pages have a few unread specks, logos or signatures.
LEAST_UNREAD, UNREAD_SHARE = 8, 0.3


def is_largely_unread(page: Page) -> bool:
    def length(quads: Iterable[Quad]) -> float:
        return sum(aspect for quad in quads if (aspect := geometry.aspect(np.array(quad))) > SHORTEST_LINE)

    unread = length(page.unread)
    return unread > LEAST_UNREAD and unread > UNREAD_SHARE * (
        unread + length(line.quad for line in page.lines)
    )
