"""A page that is open in a renderer, as the caller's process sees it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box
from fleetocr.sources.pdf.contents import Characters, Contents, read_contents

# Waits for what a renderer makes of a request.
type Answer = Callable[[], dict[str, Any]]

# A listing is nearly always followed by a rough, grey view at this resolution, so a renderer starts on that.
COARSE_DPI = 96


class View(NamedTuple):
    """One way to render a page. By default, as a viewer shows it."""

    # The whole page's width and height in pixels, and the part of it that is wanted.
    size: tuple[int, int] | None = None
    area: Box[int] | None = None
    # Objects to leave out, by their places in `Contents`.
    without: Sequence[int] = ()
    grey: bool = False
    # Pictures are sampled, not smoothed, which takes half the time.
    rough: bool = False


class PdfPage:
    def __init__(self, ask: Callable[..., Answer], opening: dict[str, Any]) -> None:
        self._ask = ask
        self._latest: Answer = cache(ask(open=opening, list=[], foresee=COARSE_DPI))
        answer = self._latest()
        self.dpi: float = answer["dpi"]
        self.width: int = answer["page_size"][0]
        self.height: int = answer["page_size"][1]
        # None if it has no text of its own.
        self.contents: Contents | None = read_contents(answer) if answer["columns"] else None

    def characters(self, without: Sequence[int]) -> Characters | None:
        answer = self._send(list=without)()
        return read_contents(answer).characters if answer["columns"] else None

    def render(self, *views: View) -> list[Pixels]:
        return self.start_rendering(*views)()

    def start_rendering(self, *views: View) -> Callable[[], list[Pixels]]:
        """The renderer works while the caller does. Renderings may be collected in any order."""
        answer = self._send(render=[view._asdict() for view in views])
        return lambda: answer()["pictures"]

    def _send(self, **request: Any) -> Answer:
        # A renderer takes one request at a time.
        self._latest()
        self._latest = cache(self._ask(**request))
        return self._latest

    def close(self) -> None:
        self._send(close=True)()
