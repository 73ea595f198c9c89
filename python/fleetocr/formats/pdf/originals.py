"""The sources that pages were read from, opened again and checked."""

import io
import math
import os
from dataclasses import replace
from functools import lru_cache
from typing import cast

import pikepdf
from pikepdf import Array, Dictionary, Name, Pdf

from fleetocr.errors import InputError, OptionError
from fleetocr.results import Page
from fleetocr.sources import PendingPage, Source, SourceOptions, first_page
from fleetocr.sources.pdf.file import PdfFile

# Enough for pages that are taken from a few files in turn.
MOST_OPEN_FILES = 8


class Originals:
    def __init__(self, options: SourceOptions) -> None:
        self._options = options
        self._open_path = lru_cache(MOST_OPEN_FILES)(lambda path: _open_path(path, options))
        # A source in memory is held, so that no other takes its id.
        self._latest: tuple[Source, PendingPage] | None = None
        self._pdfs: dict[object, tuple[Source | None, Pdf]] = {}
        self.paths: set[str] = set()

    def page(self, page: Page, source: Source | None, alone: bool) -> PendingPage:
        """A `source` is taken on trust, as the text of a cleaned copy may be laid on the original.

        One picture that is given for this page `alone`, such as a frame, serves whatever its number.
        """
        if (chosen := page.source if source is None else source) is None:
            raise OptionError("This page was not read from a path, and keeps no pixels: pass its source")
        first = self.first_page(chosen)
        if source is None and page.digest not in (None, first.digest):
            raise refusal(first, "it has changed since it was read; read it again")
        if alone and source is not None and not first.is_pdf and first.document.page_count == 1:
            return first
        if not 1 <= page.number <= first.document.page_count:
            raise refusal(first, f"it has no page {page.number}")
        return replace(first, number=page.number)

    def first_page(self, source: Source) -> PendingPage:
        if isinstance(source, str | os.PathLike):
            self.paths.add(path := os.fsdecode(source))
            return self._open_path(path)
        if not self._latest or self._latest[0] is not source:
            self._latest = source, first_page(source, self._options)
        return self._latest[1]

    def pdf(self, pending: PendingPage, source: Source | None) -> Pdf:
        """The same object for each page of one file."""
        key = (os.path.realpath(pending.path), pending.digest) if pending.path else id(source)
        if key not in self._pdfs:
            self._pdfs[key] = source, _editable(pending, self._options.password)
        return self._pdfs[key][1]

    def close_files(self) -> None:
        self._open_path.cache_clear()


def refusal(pending: PendingPage, reason: str) -> InputError:
    error = InputError(f"Cannot make {pending.name} searchable: {reason}")
    error.source = pending.path
    return error


def check_shape(page: Page, pending: PendingPage, width: float, height: float) -> None:
    """The source may be of another resolution, to which each side was rounded."""
    scale = math.hypot(page.width, page.height) / math.hypot(width, height)
    slack = 2 * max(1, scale * (not pending.is_pdf))
    if (
        min(page.width, page.height) < 1
        or math.dist((page.width, page.height), (width * scale, height * scale)) > slack
    ):
        raise refusal(pending, f"its page {page.number} has another shape than the one that was read")


def _open_path(path: str, options: SourceOptions) -> PendingPage:
    if os.path.exists(path) and not os.path.isfile(path):
        # Opening a pipe again would wait for ever.
        raise InputError(f"Cannot make {path} searchable: it is not a file that can be read twice")
    return first_page(path, options)


def _editable(pending: PendingPage, password: str | None) -> Pdf:
    file = cast(PdfFile, pending.document)
    if file.damage:
        raise refusal(pending, file.damage)
    with replace(pending, number=0).naming_faults():
        file.try_unpacking()
        # In memory, it cannot change before it is saved, and a thousand files take no handles.
        contents = io.BytesIO(file.contents())
        try:
            pdf = pikepdf.open(contents)
        except pikepdf.PasswordError:
            pdf = pikepdf.open(contents, password=password or "")
        pages, signed = len(pdf.pages), _is_signed(pdf)
    if pages != file.page_count:
        raise refusal(pending, "it is damaged: readers disagree on its pages")
    if signed:
        raise refusal(pending, "it is digitally signed, and any change would void the signature")
    return pdf


def _is_signed(pdf: Pdf) -> bool:
    """A field that only waits for a signature is none. `Perms` holds those that certify or grant rights."""
    form, permissions = pdf.Root.get("/AcroForm"), pdf.Root.get("/Perms")
    if isinstance(permissions, Dictionary) and any(map(_is_signature, permissions.as_dict().values())):
        return True
    waiting = [form.get("/Fields") if isinstance(form, Dictionary) else None]
    waiting += [page.obj.get("/Annots") for page in pdf.pages]
    seen = set()
    while waiting:
        fields = waiting.pop()
        for field in fields if isinstance(fields, Array) else ():
            if isinstance(field, Dictionary) and field.objgen not in seen:
                if _is_signature(field.get("/V")):
                    return True
                seen |= {field.objgen} - {(0, 0)}
                waiting.append(field.get("/Kids"))
    return False


def _is_signature(value: object) -> bool:
    return isinstance(value, Dictionary) and Name.ByteRange in value
