"""The functions, with pytesseract's signatures. Programs reach into a module of this name."""

import csv
import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from fleetocr.concurrency.cores import thread_count
from fleetocr.errors import Error, OptionError
from fleetocr.integrations._readers import shared_reader
from fleetocr.integrations.pytesseract import osd, outputs
from fleetocr.integrations.pytesseract.config import Settings, parse_config
from fleetocr.integrations.pytesseract.pictures import Picture, as_source, open_pictures
from fleetocr.integrations.pytesseract.reading import Result, read_picture
from fleetocr.models.languages import ORIENTATION, TESSERACT_CODES, iso_codes
from fleetocr.models.registry import choose
from fleetocr.models.store.fetch import named_folder
from fleetocr.reader import Reader, workers_of

if TYPE_CHECKING:
    from packaging.version import Version


# The release whose output this follows.
TESSERACT_VERSION = "5.3.0"
# Each call names its languages, and a program may go to and fro between a few.
MOST_READERS = 4

# Programs set this. Nothing is ever run.
tesseract_cmd = "tesseract"


class Output:
    BYTES = "bytes"
    DATAFRAME = "data.frame"
    DICT = "dict"
    STRING = "string"


class TesseractError(Error, RuntimeError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


class PandasNotSupported(Error, OSError):
    pass


class TesseractNotFoundError(Error, OSError):
    """Never raised, like the next two. Programs name them in `except`."""


class TSVNotSupported(Error, OSError):
    pass


class ALTONotSupported(Error, OSError):
    pass


def image_to_string(
    image: Any,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    convert = _converter(output_type, lambda text: {"text": text})
    return convert(*_run(image, ["txt"], lang, config, timeout))


def image_to_data(
    image: Any,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
    pandas_config: Mapping[str, Any] | None = None,
) -> Any:
    is_frame = output_type == Output.DATAFRAME
    convert = _frame_maker(pandas_config) if is_frame else _converter(output_type, outputs.tsv_columns)
    return convert(*_run(image, ["tsv"], lang, config, timeout))


def image_to_boxes(
    image: Any,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    return _converter(output_type, outputs.box_columns)(*_run(image, ["box"], lang, config, timeout))


def image_to_osd(
    image: Any,
    lang: str | None = ORIENTATION,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    return _converter(output_type, osd.fields)(*_run(image, ["osd"], lang, config, timeout))


def image_to_pdf_or_hocr(
    image: Any,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    extension: str = "pdf",
    timeout: float = 0,
) -> bytes:
    if extension not in ("pdf", "hocr"):
        raise ValueError(f"Unsupported extension: {extension}")
    return _run(image, [extension], lang, config, timeout)[0]


def image_to_alto_xml(
    image: Any, lang: str | None = None, config: str = "", nice: int = 0, timeout: float = 0
) -> bytes:
    return _run(image, ["xml"], lang, config, timeout)[0]


def run_and_get_output(
    image: Any,
    extension: str = "",
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    timeout: float = 0,
    return_bytes: bool = False,
) -> Any:
    [data] = _run(image, [extension], lang, config, timeout)
    return data if return_bytes else data.decode()


def run_and_get_multiple_output(
    image: Any,
    extensions: Sequence[str],
    lang: str | None = None,
    nice: int = 0,
    timeout: float = 0,
    return_bytes: bool = False,
) -> list[Any]:
    written = zip(extensions, _run(image, extensions, lang, "", timeout), strict=True)
    return [data if return_bytes or kind in ("pdf", "hocr") else data.decode() for kind, data in written]


def get_languages(config: str = "", *, cached: bool = False) -> list[str]:
    """Those that can be read. With a named folder of models, only those whose models are in it."""
    folder, codes = named_folder(None), [ORIENTATION]
    for code in TESSERACT_CODES:
        with suppress(OptionError):
            network = choose(languages=code).recognizer
            if not folder or network.path(folder, network.onnx).is_file():
                codes.append(code)
    return sorted(codes)


def get_tesseract_version(*, cached: bool = False) -> "Version":
    from packaging.version import Version

    return Version(TESSERACT_VERSION)


def _converter(output_type: str, as_dict: Callable[[str], object]) -> Callable[[bytes], object]:
    converters: dict[str, Callable[[bytes], object]] = {
        Output.BYTES: bytes,
        Output.STRING: bytes.decode,
        Output.DICT: lambda data: as_dict(data.decode()),
    }
    return converters[output_type]


def _frame_maker(options: Mapping[str, Any] | None) -> Callable[[bytes], object]:
    try:
        import pandas
    except ImportError:
        raise PandasNotSupported("Missing pandas package") from None
    chosen: dict[str, Any] = {"quoting": csv.QUOTE_NONE, "sep": "\t"} | dict(options or {})
    return lambda data: pandas.read_csv(io.BytesIO(data), **chosen)


def _run(image: Any, kinds: Sequence[str], lang: str | None, config: str, timeout: float) -> list[bytes]:
    source = as_source(image)
    with _as_tesseract_error():
        if unknown := set(kinds) - set(outputs.WRITERS):
            raise OptionError(f"there is no output {min(unknown)!r}; there are {', '.join(outputs.WRITERS)}")
        settings = parse_config(config, lang, orientation_only=set(kinds) == {"osd"})
        reader = shared_reader(MOST_READERS, languages=iso_codes(settings.languages), threads=_threads())

        def work() -> list[bytes]:
            results = _read(reader, open_pictures(source), settings)
            return [outputs.WRITERS[kind](results, settings) for kind in kinds]

        return _within(timeout, work, reader) if timeout else work()


def _read(reader: Reader, pictures: Iterator[Picture], settings: Settings) -> list[Result]:
    chosen = (each for index, each in enumerate(pictures) if settings.page_index in (None, index))
    if not (results := [read_picture(reader, picture, settings) for picture in chosen]):
        raise OptionError(f"tessedit_page_number={settings.page_index} is past the last page")
    return results


def _within[Value](seconds: float, work: Callable[[], Value], reader: Reader) -> Value:
    """On the Reader's own threads, where work that is given up stops at its next line."""
    with closing(workers_of(reader).stream(lambda call: call(), [work])) as futures:
        try:
            return next(futures).result(seconds)
        except TimeoutError:
            raise RuntimeError("Tesseract process timeout") from None


def _threads() -> int | None:
    """Programs that run Tesseract in many processes keep each to its own cores with this."""
    limit = os.environ.get("OMP_THREAD_LIMIT", "")
    return min(int(limit), thread_count(None)) or None if limit.isdecimal() else None


@contextmanager
def _as_tesseract_error() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise TesseractError(1, str(error)) from error
