"""What a page draws, as columns of numbers in the page's own units. Whether it shows is judged elsewhere."""

import ctypes
from array import array
from contextlib import closing
from itertools import chain, repeat
from typing import Any

import pypdfium2.raw as raw

from fleetocr.sources.pdf.bulk import address, plain, returned, written
from fleetocr.sources.pdf.objects import Objects, clip_paths, is_plain

type Columns = dict[str, Any]

# A page with more is read from its pixels, which is then faster.
MOST_OBJECTS, MOST_CHARACTERS = 100_000, 500_000
# Longer paths are drawings, and their points are not listed.
LONGEST_PATH, MOST_SEGMENTS = 4_000, 100_000
# /ActualText may spell out a ligature or a syllable. A longer one need not be what the page shows.
LONGEST_CLUSTER = 4


def listing(page: Any, objects: Objects, tiled: bool) -> tuple[list[dict[str, Any]], Columns] | None:
    """The fonts and the columns. None if the page has no text worth listing."""
    if len(objects.handles) > MOST_OBJECTS or set(objects.text_modes) <= {raw.FPDF_TEXTRENDERMODE_INVISIBLE}:
        return None
    _drop_replacements(objects.texts)
    if not (characters := _characters(page)):
        return None
    fonts = returned(raw.FPDFTextObj_GetFont, objects.texts)
    numbers = {font: number for number, font in enumerate(dict.fromkeys(fonts))}
    told = (
        kind == raw.FPDF_PAGEOBJ_TEXT or (not tiled and is_plain(handle))
        for handle, kind in zip(objects.handles, objects.kinds, strict=True)
    )
    return list(map(_describe, numbers)), {
        "handles": array("Q", objects.handles),
        "kinds": array("i", objects.kinds),
        "forms": array("i", objects.forms),
        "plain": array("B", told),
        "bounds": objects.bounds,
        "matrices": objects.matrices,
        "text_modes": array("i", objects.text_modes),
        "text_fonts": array("i", map(numbers.__getitem__, fonts)),
        "text_sizes": objects.text_sizes,
        "picture_clips": array("f", chain(*map(_clip, objects.of_kind(raw.FPDF_PAGEOBJ_IMAGE)))),
        "annotations": array("f", chain(*_annotations(page))),
        **characters,
        **_segments(objects.of_kind(raw.FPDF_PAGEOBJ_PATH)),
    }


def _characters(page: Any) -> Columns:
    with closing(page.get_textpage()) as text:
        if not 0 < (count := text.count_chars()) <= MOST_CHARACTERS:
            return {}
        each = address(text.raw), range(count)
        return {
            "codes": array("i", returned(raw.FPDFText_GetUnicode, *each)),
            "owners": array("Q", returned(raw.FPDFText_GetTextObject, *each)),
            "origins": written(raw.FPDFText_GetCharOrigin, "d", [1] * 2, *each),
            "inks": written(raw.FPDFText_GetCharBox, "d", [1] * 4, *each),
            "cells": written(raw.FPDFText_GetLooseCharBox, "f", [4], *each),
        }


def _drop_replacements(texts: list[int]) -> None:
    key, size = ctypes.create_string_buffer(b"ActualText"), ctypes.c_ulong()
    holders, places = _numbered(texts, returned(raw.FPDFPageObj_CountMarks, texts))
    marks = dict(zip(returned(raw.FPDFPageObj_GetMark, holders, places), holders, strict=True))
    for mark, text in marks.items():
        found = plain(raw.FPDFPageObjMark_GetParamBlobValue)(
            mark, ctypes.addressof(key), 0, 0, ctypes.addressof(size)
        )
        # In UTF-16, after a byte order mark.
        if found and size.value > 2 + 2 * LONGEST_CLUSTER:
            plain(raw.FPDFPageObjMark_RemoveParam)(text, mark, ctypes.addressof(key))


def _numbered(holders: list[int], counts: list[int]) -> tuple[list[int], list[int]]:
    """For each part of each holder, that holder and the part's number."""
    return list(chain(*map(repeat, holders, counts, strict=True))), list(chain(*map(range, counts)))


def _describe(font: int) -> dict[str, Any]:
    name, slant = ctypes.create_string_buffer(128), ctypes.c_int()
    plain(raw.FPDFFont_GetBaseFontName)(font, ctypes.addressof(name), len(name))
    plain(raw.FPDFFont_GetItalicAngle)(font, ctypes.addressof(slant))
    return {
        "name": name.value.decode("latin-1"),
        "flags": max(0, plain(raw.FPDFFont_GetFlags)(font)),
        "slant": slant.value,
    }


def _segments(paths: list[int]) -> Columns:
    counts, left = returned(raw.FPDFPath_CountSegments, paths), MOST_SEGMENTS
    for at, count in enumerate(counts):
        counts[at] = count if 0 < count <= min(left, LONGEST_PATH) else 0
        left -= counts[at]
    segments = returned(raw.FPDFPath_GetPathSegment, *_numbered(paths, counts))
    return {
        "segment_counts": array("i", counts),
        "segment_kinds": array("i", returned(raw.FPDFPathSegment_GetType, segments)),
        "segment_points": written(raw.FPDFPathSegment_GetPoint, "f", [1] * 2, segments),
    }


def _clip(picture: int) -> list[float]:
    """A box outside which nothing of a picture shows."""
    box = [-1e9, -1e9, 1e9, 1e9]
    for clip, path, count in clip_paths(picture):
        if 0 < count <= LONGEST_PATH:
            segments = returned(raw.FPDFClipPath_GetPathSegment, clip, path, range(count))
            points = written(raw.FPDFPathSegment_GetPoint, "f", [1] * 2, segments)
            xs, ys = points[::2], points[1::2]
            box = [max(box[0], min(xs)), max(box[1], min(ys)), min(box[2], max(xs)), min(box[3], max(ys))]
    return [*box[:2], *map(max, box[:2], box[2:], strict=True)]


def _annotations(page: Any) -> list[tuple[float, ...]]:
    """The boxes of those that may show text. Form fields are among them."""
    boxes: list[tuple[float, ...]] = []
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, at), raw.FS_RECTF()
        is_link = raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_LINK
        if (not is_link or raw.FPDFAnnot_HasKey(annotation, b"AP")) and raw.FPDFAnnot_GetRect(
            annotation, box
        ):
            boxes.append((box.left, box.bottom, box.right, box.top))
        raw.FPDFPage_CloseAnnot(annotation)
    return boxes
