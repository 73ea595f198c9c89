"""Tesseract's command line: what is honoured, what only tunes Tesseract, and what cannot be had."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from fleetocr.errors import OptionError


class Mode(Enum):
    """What the picture is said to hold."""

    PAGE = auto()
    COLUMN = auto()
    BLOCK = auto()
    VERTICAL_BLOCK = auto()
    LINE = auto()
    SPARSE = auto()


# By `--psm`. Like Tesseract's network, ours reads a word or a character as a short line.
_MODES = {
    **dict.fromkeys([1, 3], Mode.PAGE),
    4: Mode.COLUMN,
    5: Mode.VERTICAL_BLOCK,
    6: Mode.BLOCK,
    **dict.fromkeys([7, 8, 9, 10, 13], Mode.LINE),
    **dict.fromkeys([11, 12], Mode.SPARSE),
}
# Each flag takes a value, and is another way to set a variable.
_FLAGS = {
    "-l": "languages",
    "--psm": "tessedit_pageseg_mode",
    "--oem": "tessedit_ocr_engine_mode",
    "--dpi": "user_defined_dpi",
    "--user-words": "user_words_file",
    "--user-patterns": "user_patterns_file",
    "--tessdata-dir": "tessdata",
    "--loglevel": "log_level",
}
# Tesseract's own files of variables, by name. Most only choose an output. `outputbase` is a common slip.
_IDLE_FILES = "alto batch batch.nochop hocr makebox nobatch outputbase pdf quiet tsv txt"
_NAMED_FILES: dict[str, dict[str, str]] = {name: {} for name in _IDLE_FILES.split()}
_NAMED_FILES["digits"] = {"tessedit_char_whitelist": "0123456789-."}
# Unless they are off, these ask for what is not given here. All others tune Tesseract's own steps.
_UNSUPPORTED = """document_title hocr_char_boxes hocr_font_info lstm_choice_mode stream_filelist
tessedit_dump_pageseg_images tessedit_load_sublangs tessedit_make_boxes_from_boxes
tessedit_resegment_from_boxes tessedit_resegment_from_line_boxes tessedit_train_from_boxes
tessedit_train_line_recognizer tessedit_write_images tessedit_write_params_to_file textonly_pdf
textord_equation_detect user_patterns_file user_patterns_suffix user_words_file user_words_suffix"""
_OFF = ("", "0", "f", "false", "n", "no")


@dataclass(frozen=True, slots=True)
class Settings:
    languages: str
    mode: Mode
    whitelist: str | None
    blacklist: str | None
    keeps_gaps: bool
    page_separator: str
    # From 0. None for every page.
    page_index: int | None
    dpi: int | None
    characters_to_try: int


def parse_config(config: str, lang: str | None, *, orientation_only: bool = False) -> Settings:
    given = {"languages": lang or "eng"} | dict(_variables(config))
    for name in _UNSUPPORTED.split():
        if given.get(name, "").lower() not in _OFF:
            raise OptionError(f"fleetocr does not support {name}, which would change the result")

    def number(name: str, default: int) -> int:
        try:
            return int(given.get(name, default))
        except ValueError:
            raise OptionError(f"{name} must be a whole number; got {given[name]!r}") from None

    if (psm := 3 if orientation_only else number("tessedit_pageseg_mode", 3)) not in _MODES:
        raise OptionError(f"--psm {psm} reads no text; choose 1, or 3 to 13")
    excused = given.get("tessedit_char_unblacklist", "")
    whitelist = given.get("tessedit_char_whitelist")
    return Settings(
        languages=given["languages"],
        mode=_MODES[psm],
        whitelist=whitelist + excused if whitelist else None,
        blacklist="".join(set(given.get("tessedit_char_blacklist", "")) - set(excused)) or None,
        keeps_gaps=given.get("preserve_interword_spaces", "").lower() not in _OFF,
        page_separator=given.get("page_separator", "\f"),
        page_index=index if (index := number("tessedit_page_number", -1)) >= 0 else None,
        dpi=dpi if (dpi := number("user_defined_dpi", 0)) > 0 else None,
        characters_to_try=number("min_characters_to_try", 50),
    )


def _variables(config: str) -> Iterator[tuple[str, str]]:
    words = iter(shlex.split(config or "", posix=os.name != "nt"))
    for word in words:
        if not word.startswith("-"):
            yield from (_NAMED_FILES[word] if word in _NAMED_FILES else _file_of_variables(word)).items()
        elif word != "-c" and word not in _FLAGS:
            raise OptionError(f"unknown command line argument {word!r}")
        elif (value := next(words, None)) is None:
            raise OptionError(f"{word} needs a value")
        elif word != "-c":
            yield _FLAGS[word], value
        elif "=" in value:
            name, _, value = value.partition("=")
            yield name, value
        else:
            raise OptionError(f"-c takes NAME=VALUE; got {value!r}")


def _file_of_variables(path: str) -> dict[str, str]:
    """Each line has a name and its value."""
    try:
        lines = Path(path).read_text("utf-8").splitlines()
    except (OSError, ValueError) as error:
        raise OptionError(f"cannot read the config file {path!r}; give its path ({error})") from error
    pairs = (line.split(None, 1) for line in lines if line.strip() and not line.startswith("#"))
    return {name: "".join(value) for name, *value in pairs}
