"""`fleetocr read`: files and folders to text, JSON, searchable PDFs and the like."""

import errno
import io
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from fleetocr.cli.inputs import STDIN, find_inputs, read_stdin
from fleetocr.cli.options import raise_pixel_limit, reader_options
from fleetocr.cli.outputs import OutputTree, is_result
from fleetocr.cli.progress import INTERRUPTED, Progress, require_stdout
from fleetocr.errors import Error, InputError, OptionError
from fleetocr.formats.text import printable
from fleetocr.formats.writers import WRITERS, Style, Writer
from fleetocr.reader import Reader
from fleetocr.results import Page
from fleetocr.sources import SourceOptions, first_page
from fleetocr.sources.ranges import page_numbers

RESUME_HINT = "--resume finishes the rest"


def _page_numbers(context: click.Context, option: click.Parameter, given: str | None) -> set[int] | None:
    try:
        return None if given is None else page_numbers(given)
    except OptionError as error:
        raise click.BadParameter(str(error)) from error


@click.command("read")
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False))
@click.option("-f", "--format", "kind", type=click.Choice(list(WRITERS)), default="text", show_default=True)
@click.option("--words", is_flag=True, help="Add words and characters to JSON.")
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False),
    help="A folder to write a file in for each input.",
)
@click.option("--resume", is_flag=True, help="With -o, skip the inputs whose output would not change.")
@click.option("--draw", is_flag=True, help="With -o, also save each page with its lines marked.")
@click.option("--timings", is_flag=True, help="Print each stage's time, summed over pages that overlap.")
@click.option("--pages", callback=_page_numbers, help="Only these pages of each file, such as 1,3-5.")
@click.option("--dpi", type=float, help="Render PDFs at this resolution.")
@click.option("--password", envvar="FLEETOCR_PASSWORD", show_envvar=True, help="Of encrypted PDFs.")
@click.option("--no-text-layer", "text_layer", flag_value=False, default=True, help="Read PDFs by OCR alone.")
@click.option("--allowlist", help="Read only these characters.")
@click.option("--blocklist", help="Never read these characters.")
@click.option("--min-confidence", default=0.5, show_default=True, help="Drop lines less sure than this.")
@reader_options
def command(
    files: tuple[str, ...],
    kind: str,
    words: bool,
    folder: str | None,
    resume: bool,
    draw: bool,
    timings: bool,
    **options: Any,
) -> None:
    """Read the text in images and PDFs.

    FILES are files, folders, or - for standard input. A bad file is reported, the rest go on, and the exit
    status is 1.

    \b
    Examples:
      fleetocr read photo.jpg
      fleetocr read scan.pdf --pages 1-3 --format json --words
      fleetocr read report.pdf --format markdown
      fleetocr read scan.pdf --format pdf > searchable.pdf
      fleetocr read scans/ -o text/ --resume
      cat meter.png | fleetocr read - --allowlist 0123456789
    """
    output = None if folder is None else _output_folder(folder, kind)
    if (resume or draw) and not output:
        raise click.UsageError(f"{'--resume' if resume else '--draw'} needs -o DIR")
    reading = {
        name: options.pop(name)
        for name in ("pages", "dpi", "password", "text_layer", "allowlist", "blocklist", "min_confidence")
    }
    if not output:
        require_stdout()
    progress, writer = Progress(), WRITERS[kind]
    if writer.binary and not output and sys.stdout.isatty():
        raise click.UsageError(f"--format {kind} needs -o DIR, or standard output sent to a file")
    # This fails now if the format needs an extra that is missing.
    deque(writer.write([], Style()))
    raise_pixel_limit()
    job = _Job(writer, words and writer.takes_words, draw, progress, reading["password"])
    try:
        # Or a second run over a folder that holds its results would take those for inputs.
        names = find_inputs(files, progress.report, partial(is_result, output, writer))
        with Reader(**options) as reader:
            if output:
                from fleetocr.cli.recipe import recipe

                job.tree = OutputTree(output, writer, names, recipe(options | reading), job.words)
                if resume:
                    names = job.tree.outdated(draw)
            # This checks the options, so a bad one does not wait for standard input.
            with closing(reader.read_many(job.sources(names), on_error=job.unreadable, **reading)) as pages:
                job.take_stdin(names)
                progress.start(names, reading["pages"], reading["password"])
                if job.tree:
                    job.save(progress.counting(pages), job.tree)
                else:
                    job.print(progress.counting(pages), headers=len(names) > 1)
    except KeyboardInterrupt:
        progress.report("Interrupted" + (f"; {RESUME_HINT}" if output else ""))
        sys.exit(INTERRUPTED)
    finally:
        progress.stop()
    if timings:
        progress.print_timings()
    sys.exit(1 if progress.failures else 0)


def _output_folder(given: str, kind: str) -> Path:
    folder = Path(given)
    if given.lower().endswith(WRITERS[kind].suffix) and not folder.is_dir():
        raise click.UsageError(f"-o takes a folder, such as {given}/; for one file, use `> {given}`")
    return folder


@dataclass(slots=True)
class _Job:
    writer: Writer
    words: bool
    draw: bool
    progress: Progress
    password: str | None
    tree: OutputTree | None = None
    stdin: bytes | None = None

    def take_stdin(self, names: Sequence[str]) -> None:
        try:
            self.stdin = read_stdin() if STDIN in names else None
        except InputError as error:
            self.unreadable(error)

    def sources(self, names: Iterable[str]) -> Iterator[str | bytes]:
        for name in names:
            if (source := self.stdin if name == STDIN else name) is None:
                continue
            try:
                if self.tree:
                    self.tree.about_to_read(name)
                self.writer.check(source, self.password)
            except InputError as error:
                self.unreadable(error)
            else:
                yield source

    def unreadable(self, error: InputError) -> None:
        self.progress.unreadable(error)
        self._withdraw(error.source or STDIN)

    def print(self, pages: Iterable[Page], headers: bool) -> None:
        self.progress.print(self.writer.write(pages, self._style(headers)))

    def save(self, pages: Iterable[Page], tree: OutputTree) -> None:
        for name, group in groupby(_ending_the_run_on_failure(pages), lambda page: page.source or STDIN):
            try:
                pieces = self.writer.write(self._drawn(name, group, tree), self._style())
                tree.save(name, pieces, self.progress.failed)
            except (OSError, MemoryError, InputError, OptionError) as error:
                # The last two come of drawings and PDFs, which open the file again and may find it changed.
                self._withdraw(name)
                reason = "out of memory" if isinstance(error, MemoryError) else error
                message = f"Cannot write the result of {name}: {reason}"
                if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
                    raise Error(f"{printable(message)}; {RESUME_HINT}") from error
                self.progress.report(message)

    def _style(self, headers: bool = False) -> Style:
        return Style(self.words, headers, self.stdin, self.password)

    def _withdraw(self, name: str) -> None:
        try:
            if self.tree:
                self.tree.withdraw(name)
        except OSError as error:
            self.progress.report(f"Cannot remove the old result of {name}: {error}")

    def _drawn(self, name: str, pages: Iterable[Page], tree: OutputTree) -> Iterator[Page]:
        source = self.stdin if name == STDIN else name
        # To open a TIFF or an animation for each of its pages would be quadratic.
        opened = lru_cache(1)(lambda dpi: first_page(source, SourceOptions(dpi=dpi, password=self.password)))
        for page in pages:
            if self.draw:
                pixels = replace(opened(page.dpi), number=page.number).decode().pixels
                page.draw(pixels).save(png := io.BytesIO(), "PNG", compress_level=1)
                tree.save_drawing(name, page.number, png.getvalue())
            yield page


def _ending_the_run_on_failure(pages: Iterable[Page]) -> Iterator[Page]:
    """No page follows an exception here, so it must not pass for the failure of the file being saved."""
    try:
        yield from pages
    except (OSError, MemoryError) as error:
        reason = "Out of memory" if isinstance(error, MemoryError) else printable(str(error))
        raise Error(f"{reason}; {RESUME_HINT}") from error
