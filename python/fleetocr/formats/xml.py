"""What the formats that are XML share."""

import re

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def representable(text: str) -> str:
    """XML cannot hold some characters, even escaped."""
    return _FORBIDDEN.sub("\ufffd", text)
