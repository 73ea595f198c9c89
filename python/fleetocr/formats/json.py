"""A page as one line of JSON, and back. docs/formats.md gives the schema."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fleetocr.core.geometry import Quad
from fleetocr.errors import InputError
from fleetocr.formats.json_blocks import block_records, saved_blocks
from fleetocr.formats.json_fields import field, quad_of
from fleetocr.results import Char, Line, Page, Word

# Raised only when a field changes its meaning or goes. Every earlier version must still load.
VERSION = 1
_NOT_SPACE = re.compile(r"\S")


def _record(page: Page, words: bool) -> dict[str, Any]:
    return {
        "version": VERSION,
        "source": page.source,
        "digest": page.digest,
        "number": page.number,
        "width": page.width,
        "height": page.height,
        "rotation": page.rotation,
        "dpi": page.dpi,
        "text": page.text,
        "lines": [
            _piece(line)
            | {"row": line.row, "paragraph": line.paragraph, "origin": line.origin}
            | ({"words": [_word(word) for word in line.words]} if words else {})
            for line in page.lines
        ],
        "unread": page.unread,
        "blocks": block_records(page),
    }


def _word(word: Word) -> dict[str, Any]:
    return _piece(word) | {"chars": [_piece(char) for char in word.chars]}


def _piece(piece: Line | Word | Char) -> dict[str, Any]:
    return {"text": piece.text, "confidence": piece.confidence, "quad": piece.quad}


def _plain(value: object) -> object:
    """A result that the caller built or moved may hold NumPy's numbers."""
    if not isinstance(value, np.generic | np.ndarray):
        raise TypeError(f"JSON cannot hold {value!r:.80}")
    return float(value) if isinstance(value, np.floating) else value.tolist()


def dumps(page: Page, *, words: bool = False) -> str:
    text = json.dumps(_record(page, words), ensure_ascii=False, separators=(",", ":"), default=_plain)
    # A file name may hold lone surrogates, which UTF-8 cannot, and characters that some take for line ends.
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def loads(data: str | bytes) -> Page:
    pages = list(_pages(data, "the JSON"))
    if len(pages) != 1:
        raise InputError(f"Cannot load the JSON: it holds {len(pages)} pages; load_json gives each of them")
    return pages[0]


def load_json(path: str | os.PathLike[str]) -> Iterator[Page]:
    """Each page in a file that `fleetocr read --format json` or `Page.to_json` wrote."""
    try:
        return _pages(Path(path).read_bytes(), os.fspath(path))
    except OSError as error:
        raise InputError(f"Cannot load {os.fspath(path)}: {error.strerror}") from error


def _pages(data: str | bytes, name: str) -> Iterator[Page]:
    """The pages may follow each other or stand in an array, indented or not, as jq and editors save them."""
    decoder, position, count = json.JSONDecoder(), 0, 0
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data))
        while start := _NOT_SPACE.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            for record in value if isinstance(value, list) else [value]:
                yield _page(record)
                count += 1
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        causes: dict[type, str] = {
            KeyError: f"it has no {error} field",
            json.JSONDecodeError: f"it is not JSON: {error}",
        }
        raise InputError(
            f"Cannot load record {count + 1} of {name}: {causes.get(type(error), error)}"
        ) from error
    if not count:
        raise InputError(f"Cannot load {name}: it holds no page")


def _page(record: Any) -> Page:
    if (version := field(record, "version", int)) > VERSION:
        raise ValueError(f"it is in format version {version}, which needs a newer fleetocr")
    page = Page(
        tuple(map(_line, field(record, "lines", list))),
        **{name: field(record, name, int) for name in ("width", "height", "rotation", "number")},
        source=field(record, "source", str, optional=True),
        digest=field(record, "digest", str, optional=True),
        dpi=field(record, "dpi", float, optional=True),
        unread=tuple(map(quad_of, field(record, "unread", list, optional=True) or ())),
    )
    blocks = saved_blocks(record, page)
    return page if blocks is None else replace(page, known_blocks=(page.lines, blocks))


def _line(record: Any) -> Line:
    place = field(record, "row", int), field(record, "paragraph", int)
    if (origin := field(record, "origin", str, optional=True) or "ocr") not in ("ocr", "pdf"):
        raise ValueError(f"'origin' must be 'ocr' or 'pdf'; got {origin!r:.80}")
    return Line(*_piece_fields(record), *place, _words(record), origin="pdf" if origin == "pdf" else "ocr")


def _words(line: Any) -> tuple[Word, ...]:
    return tuple(
        Word(*_piece_fields(word), tuple(Char(*_piece_fields(char)) for char in field(word, "chars", list)))
        for word in field(line, "words", list, optional=True) or ()
    )


def _piece_fields(record: Any) -> tuple[str, float, Quad]:
    quad = quad_of(field(record, "quad", list))
    return field(record, "text", str), field(record, "confidence", float), quad
