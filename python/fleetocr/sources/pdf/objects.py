"""A page's objects, with those inside its forms, as columns of numbers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any

import pypdfium2.raw as raw

from fleetocr.sources.pdf.bulk import address, plain, returned, written


class Objects:
    """The caller knows each by its place in `handles`. A form comes before what it holds."""

    def __init__(self, page: Any) -> None:
        self.handles: list[int] = []
        self.kinds: list[int] = []
        # The place of the form that holds each, or -1.
        self.forms: list[int] = []
        self._add(-1, address(page.raw), raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
        # In the space of that form.
        self.bounds = written(raw.FPDFPageObj_GetBounds, "f", [1] * 4, self.handles)
        self.matrices = written(raw.FPDFPageObj_GetMatrix, "f", [6], self.handles)
        self.texts = self.of_kind(raw.FPDF_PAGEOBJ_TEXT)
        self.text_modes = returned(raw.FPDFTextObj_GetTextRenderMode, self.texts)
        self.text_sizes = written(raw.FPDFTextObj_GetFontSize, "f", [1], self.texts)

    def _add(self, form: int, holder: int, count: Any, get: Any) -> None:
        first, handles = len(self.handles), returned(get, holder, range(plain(count)(holder)))
        kinds = returned(raw.FPDFPageObj_GetType, handles)
        self.handles += handles
        self.kinds += kinds
        self.forms += [form] * len(handles)
        for at, kind in enumerate(kinds):
            if kind == raw.FPDF_PAGEOBJ_FORM:
                self._add(first + at, handles[at], raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)

    def of_kind(self, kind: int) -> list[int]:
        return list(compress(self.handles, map(kind.__eq__, self.kinds)))

    @contextmanager
    def leaving_out(self, places: Sequence[int]) -> Iterator[None]:
        handles = [self.handles[at] for at in places]
        returned(raw.FPDFPageObj_SetIsActive, handles, False)
        try:
            yield
        finally:
            returned(raw.FPDFPageObj_SetIsActive, handles, True)


def clip_paths(handle: int) -> list[tuple[int, int, int]]:
    """For each path that clips an object: the clip, the path's number in it, and its count of segments."""
    clip = plain(raw.FPDFPageObj_GetClipPath)(handle)
    paths = range(plain(raw.FPDFClipPath_CountPaths)(clip))
    return [(clip, path, plain(raw.FPDFClipPath_CountPathSegments)(clip, path)) for path in paths]


def is_plain(handle: int) -> bool:
    """If not, letters may be cut out of it, by a clipping path or a soft mask."""
    is_boxed = all(count <= 5 for _, _, count in clip_paths(handle))
    return is_boxed and not plain(raw.FPDFPageObj_HasTransparency)(handle)
