"""A page that is open in a renderer, as the caller's process sees it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box
from fleetocr.sources.pdf.contents import Contents, read_contents


class View(NamedTuple):
    """One way to render a page. By default, as a viewer shows it."""

    # The whole page's width and height in pixels, and the part of it that is wanted.
    size: tuple[int, int] | None = None
    area: Box[int] | None = None
    # Objects to leave out, by their places in `Contents`.
    without: Sequence[int] = ()
    grey: bool = False


class PdfPage:
    def __init__(self, ask: Callable[..., dict[str, Any]], opening: dict[str, Any]) -> None:
        self._ask = ask
        answer = ask(open=opening, list=True)
        self.dpi: float = answer["dpi"]
        self.width: int = answer["page_size"][0]
        self.height: int = answer["page_size"][1]
        # None if it has no text of its own.
        self.contents: Contents | None = read_contents(answer) if answer["columns"] else None

    def render(self, *views: View) -> list[Pixels]:
        pictures: list[Pixels] = self._ask(render=[view._asdict() for view in views])["pictures"]
        return pictures
