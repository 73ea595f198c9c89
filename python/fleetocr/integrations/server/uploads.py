"""A request's file and options, taken into memory."""

import io
import sys
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import dataclass, field

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from fleetocr.integrations.server.limits import MEGABYTE, Limits, Refusal
from fleetocr.integrations.server.memory import Share

MOST_FIELDS, MOST_FIELD_BYTES = 32, 16 * 1024


@dataclass(frozen=True, slots=True)
class Upload:
    """The file's name is never kept."""

    data: bytes = field(repr=False)
    fields: dict[str, str] = field(repr=False)


class _InMemoryParser(MultiPartParser):
    # Starlette's own moves a file of over a megabyte to the disk.
    spool_max_size = sys.maxsize


def check_head(request: Request, limits: Limits) -> None:
    """What can be refused before any of the body is read."""
    _check_size(int(request.headers.get("content-length", 0)), limits)
    if "password" in request.query_params:
        raise Refusal(400, "send `password` as a form field, as proxies log a URL")


async def receive_upload(request: Request, share: Share, limits: Limits) -> Upload:
    """A form with a `file`, or a body that is the file. Options are in the form or the query."""
    with share.in_transit():
        async with aclosing(_counted(request, share, limits)) as chunks:
            is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
            data, fields = await _form(request, chunks) if is_form else (await _whole(chunks), [])
    return Upload(data, _each_once([*request.query_params.multi_items(), *fields]))


async def _counted(request: Request, share: Share, limits: Limits) -> AsyncGenerator[bytes]:
    size = 0
    async for chunk in request.stream():
        _check_size(size := size + len(chunk), limits)
        if not share.hold(size):
            raise Refusal(503, "the server holds as many uploads as it has room for; try again")
        yield chunk


def _check_size(size: int, limits: Limits) -> None:
    if size > limits.body_bytes:
        raise Refusal(413, f"the body is over the limit of {limits.body_bytes / MEGABYTE:g} MB")


async def _whole(chunks: AsyncGenerator[bytes]) -> bytes:
    with io.BytesIO() as body:
        async for chunk in chunks:
            body.write(chunk)
        return body.getvalue()


async def _form(request: Request, chunks: AsyncGenerator[bytes]) -> tuple[bytes, list[tuple[str, str]]]:
    parser = _InMemoryParser(
        request.headers, chunks, max_files=1, max_fields=MOST_FIELDS, max_part_size=MOST_FIELD_BYTES
    )
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise Refusal(400, f"the form cannot be read: {error.message}") from None
    try:
        if not isinstance(file := form.get("file"), UploadFile):
            raise Refusal(400, "the form needs an uploaded `file`; a path or a URL is never opened")
        return await file.read(), [(name, text) for name, text in form.multi_items() if isinstance(text, str)]
    finally:
        await form.close()


def _each_once(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, text in pairs:
        if fields.setdefault(name, text) != text:
            raise Refusal(400, f"`{name}` is given twice")
    return fields
