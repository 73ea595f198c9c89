"""Allow-lists and block-lists, as a mask over a recogniser's classes."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Mask
from fleetocr.errors import OptionError


class Alphabet:
    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes

    @cached_property
    def _code_points(self) -> NDArray[np.int32]:
        return np.array([ord(text) if len(text) == 1 else -1 for text in self._classes], np.int32)

    def mask(self, allowlist: str | None, blocklist: str | None) -> Mask | None:
        """The classes that the decoder may choose, or None for all. Only a block-list bars the space."""
        for name, characters in (("allowlist", allowlist), ("blocklist", blocklist)):
            if not isinstance(characters, str | None):
                raise OptionError(f"{name} must be a string of characters, or None; got {characters!r}")
        if allowlist is None and not blocklist:
            return None
        allowed = ~self._classes_of(blocklist or "")
        if allowlist is not None:
            wanted = self._classes_of(allowlist + " ")
            unknown = set("".join(allowlist.split())) - set(map(chr, self._code_points[wanted].tolist()))
            if unknown:
                raise OptionError(f"allowlist: this model cannot read {''.join(sorted(unknown))!r}")
            if not set(allowlist) - set(blocklist or ""):
                raise OptionError("allowlist leaves no character to read; pass None to allow all")
            allowed &= wanted
        allowed[0] = True
        return allowed

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self._classes)

    def _classes_of(self, characters: str) -> Mask:
        return np.isin(self._code_points, np.array([ord(character) for character in characters], np.int32))


def barred_characters(allowlist: str | None, blocklist: str | None) -> re.Pattern[str] | None:
    """The same lists, for text that no recogniser reads. None bars nothing."""
    patterns = [f"[{re.escape(blocklist)}]"] if blocklist else []
    if allowlist is not None:
        patterns.append(f"[^ {re.escape(allowlist)}]")
    return re.compile("|".join(patterns)) if patterns else None
