"""A Model Context Protocol server with one tool, which reads files under given folders."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from fleetocr import Error, OptionError, Page, __version__, to_markdown
from fleetocr.integrations._readers import shared_reader
from fleetocr.recognition.unread import is_largely_unread
from fleetocr.sources import count_pages

# More would outlast most clients' patience, and overflow a model's context.
MOST_PAGES = 50


def make_server(folders: Sequence[Path], **reader_options: Any) -> MCPServer[Any]:
    """The models load at the first call, so that a download cannot stall the handshake."""
    if not folders:
        raise OptionError("name at least one folder whose files may be read")
    roots = [folder.resolve() for folder in folders]
    server: MCPServer[Any] = MCPServer(
        "fleetocr",
        version=__version__,
        instructions=f"Reads the text in images and scanned PDFs under: {', '.join(map(str, roots))}",
        log_level="WARNING",
    )

    @server.tool(
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False), structured_output=False
    )
    def read_text(
        path: Annotated[str, Field(description=f"An image or PDF. A relative path starts at {roots[0]}.")],
        pages: Annotated[list[int] | None, Field(description="Page numbers, from 1. Default: all.")] = None,
        boxes: Annotated[
            bool, Field(description="Give JSON with the blocks, and each line's corners and confidence.")
        ] = False,
        markdown: Annotated[
            bool, Field(description="Give the pages as one Markdown document, with headings and tables.")
        ] = False,
        text_layer: Annotated[
            bool, Field(description="Use a PDF's own text where it shows. False reads all of it by OCR.")
        ] = True,
    ) -> list[str]:
        """Read an image or PDF, in reading order. Gives one item for each page, or one of Markdown."""
        if boxes and markdown:
            raise ToolError("choose `boxes` or `markdown`, not both")
        file = _permitted(path, roots)
        try:
            count = count_pages(file)
            if past := [number for number in pages or () if number > count]:
                raise ToolError(f"{path} has no page {past[0]}; its last is page {count}")
            if len(set(pages or range(count))) > MOST_PAGES:
                raise ToolError(
                    f"{path} has {count} pages; choose at most {MOST_PAGES} at a time with `pages`"
                )
            reader = shared_reader(**reader_options)
            read = list(reader.read_many(file, pages=pages or None, text_layer=text_layer))
        except Error as error:
            raise ToolError(str(error)) from error
        if boxes:
            return [page.to_json() for page in read]
        return ([to_markdown(read)] if markdown else [_text(page, count) for page in read]) + _warning(read)

    return server


def _text(page: Page, count: int) -> str:
    return page.text if count == 1 else f"[Page {page.number} of {count}]\n{page.text}"


def _warning(pages: Sequence[Page]) -> list[str]:
    """Or the agent would take such a page for blank."""
    numbers = ", ".join(str(page.number) for page in pages if is_largely_unread(page))
    cause = "It may be in a script that the server's --languages leave out"
    return [f"[Much of page {numbers} could not be read. {cause}]"] if numbers else []


def _permitted(path: str, roots: Sequence[Path]) -> Path:
    try:
        # Strict, as otherwise a loop of links leaves the rest of the path unresolved.
        file = Path(os.path.realpath(roots[0] / os.path.expanduser(path), strict=True))
        if any(map(file.is_relative_to, roots)) and file.is_file():
            return file
    except OSError, ValueError:
        pass
    # One answer for both cases, so that it tells nothing of what lies outside.
    raise ToolError(f"{path} is not a file under the permitted folders: {', '.join(map(str, roots))}")
