"""What each route does with an upload. All of it runs on the request's own thread."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from anyio.from_thread import check_cancelled
from starlette.responses import JSONResponse, Response

from fleetocr.errors import OptionError
from fleetocr.formats.boxes import enclose
from fleetocr.formats.writers import WRITERS, Style
from fleetocr.integrations.server.limits import Refusal
from fleetocr.integrations.server.uploads import Upload
from fleetocr.integrations.server.writing import pdf_writer
from fleetocr.models.languages import iso_codes
from fleetocr.models.registry import choose
from fleetocr.reader import Reader
from fleetocr.recognition.unread import is_largely_unread
from fleetocr.results import Line, Page
from fleetocr.sources import count_pages
from fleetocr.sources.ranges import page_numbers

MEDIA_TYPES = {
    "text": "text/plain",
    "layout": "text/plain",
    "markdown": "text/markdown",
    "csv": "text/csv",
    "json": "application/x-ndjson",
    "hocr": "application/xhtml+xml",
    "pdf": "application/pdf",
}


def _flag(text: str) -> bool:
    return {"true": True, "1": True, "false": False, "0": False}[text.lower()]


# Each field of `/read`, how it is parsed, and what it must be.
_FIELDS: dict[str, tuple[Callable[[str], Any], str]] = {
    "format": (lambda name: (WRITERS[name], MEDIA_TYPES[name]), f"one of {', '.join(WRITERS)}"),
    **dict.fromkeys(["words", "text_layer"], (_flag, "true or false")),
    **dict.fromkeys(["dpi", "min_confidence"], (float, "a number")),
    **dict.fromkeys(["pages", "languages", "password", "allowlist", "blocklist"], (str, "text")),
}


@dataclass(frozen=True, slots=True)
class Jobs:
    reader: Reader
    # What the Reader was made with.
    model: str
    languages: tuple[str, ...]
    most_pages: int

    def read(self, upload: Upload) -> Response:
        options = {name: _parse(name, text) for name, text in ({"format": "text"} | upload.fields).items()}
        (writer, media_type), words = options.pop("format"), options.pop("words", False)
        self._require_languages(options.pop("languages", None))
        count = count_pages(upload.data, password=options.get("password"))
        numbers = page_numbers(options.pop("pages"), count) if "pages" in options else range(1, count + 1)
        if not numbers:
            raise Refusal(400, f"the file has none of the pages asked for; its last is page {count}")
        if len(numbers) > self.most_pages:
            raise Refusal(
                413, f"{len(numbers)} pages are over the limit of {self.most_pages}; choose some with `pages`"
            )
        style = Style(words, source=upload.data, password=options.get("password"))
        if writer is WRITERS["pdf"]:
            writer = pdf_writer(len(upload.data))
        writer.check(upload.data, style.password)
        unread: list[int] = []
        with closing(self.reader.read_many(upload.data, pages=numbers, **options)) as pages:
            body = b"".join(writer.write(_watched(pages, unread), style))
        return Response(body, headers=_warning(unread), media_type=media_type)

    def ocr(self, upload: Upload) -> Response:
        """LiteParse's OCR_API_SPEC.md, by which a server ignores the fields that it does not know."""
        self._require_languages(upload.fields.get("language"))
        if (count := count_pages(upload.data)) > 1:
            raise Refusal(
                400, f"/ocr takes one picture, and this file has {count} pages; /read takes them all"
            )
        # Unlike `read`, this waits for one of the Reader's threads, so they bound the pages in memory.
        [page] = self.reader.read_many(upload.data)
        words = upload.fields.get("return_word_boxes", "").lower() == "true"
        results = [_result(line, page, words) for line in page.lines]
        return JSONResponse({"results": results}, headers=_warning([1] * is_largely_unread(page)))

    def _require_languages(self, given: str | None) -> None:
        """A request may name languages, but never loads a model. LiteParse names English unless told."""
        wanted = iso_codes(given or None)
        recognizer = choose(self.model, wanted).recognizer
        if self.languages:
            is_served = _without_scripts(wanted) <= _without_scripts([*self.languages, "en"])
        else:
            is_served = recognizer == choose(self.model).recognizer
        if not is_served:
            raise Refusal(
                400, f"this server was not started for {given!r}; start one with --languages {given}"
            )


def _without_scripts(codes: Iterable[str]) -> set[str]:
    return {code.partition("-")[0] for code in codes}


def _parse(name: str, text: str) -> Any:
    if name not in _FIELDS:
        raise OptionError(f"there is no option {name!r}; there are {', '.join(_FIELDS)}")
    parse, expected = _FIELDS[name]
    try:
        return parse(text)
    except KeyError, ValueError:
        raise OptionError(f"{name} must be {expected}; got {text!r}") from None


def _watched(pages: Iterable[Page], unread: list[int]) -> Iterator[Page]:
    """For as long as the client waits. The numbers of those that are largely unread go to `unread`."""
    for page in pages:
        check_cancelled()
        if is_largely_unread(page):
            unread.append(page.number)
        yield page


def _warning(unread: list[int]) -> dict[str, str]:
    """Or the client would take such a page for blank."""
    return {"Fleetocr-Unread-Pages": ",".join(map(str, unread))} if unread else {}


def _result(line: Line, page: Page, words: bool) -> dict[str, object]:
    size = page.width, page.height
    result: dict[str, object] = {
        "text": line.text,
        "bbox": enclose(line.quad, *size),
        "confidence": round(line.confidence, 4),
        "polygon": line.quad,
    }
    if words:
        result["words"] = [{"text": word.text, "bbox": enclose(word.quad, *size)} for word in line.words]
    return result
