"""What the opening of a line says that it is."""

import re

from fleetocr.layout.sheet import Row

BULLETS = "•·∙▪■□●○◦‣⁃◆◇►▶➢➤✓✔❖\uf0a7\uf0b7\uf0d8\uf0fc"
BULLET = re.compile(rf"[{BULLETS}]\s*(?=\S)|[-–—*]\s+(?=[^\s\d])")
NUMBERED = re.compile(r"(?:\d{1,3}[.)]|\(\d{1,3}\))(?:\s+(?=\S)|(?=[A-Z][a-z]))|\d{1,3}、")
LETTERED = re.compile(r"(?:\(?(?:[a-zA-Z]|[ivx]{2,4})\)|(?:[a-z]|[ivx]{2,4})\.)\s+(?=\S)")
_ITEM_MARKER = re.compile("|".join(kind.pattern for kind in (BULLET, NUMBERED, LETTERED)))
# "2.1 Methods", "IV. Results", "A.2 Proofs"
SECTION = re.compile(r"((?:\d{1,2}|[A-Z](?=\.)|[IVX]{2,4}(?=\.))(?:\.\d{1,2})*)\.?\s+(?=[^\W\d])")
CAPTION = re.compile(
    r"(?i:fig(?:ure|ura)?|tab(?:le|la|elle|leau)?|chart|diagram|graph|exhibit|plate|photo|map|listing"
    r"|abb(?:ildung)?|[图圖図表])"
    r"(?:\.?\s*(?:[A-Z]\.?|[A-Z]{1,2}-)?(?:\d+|[IVX]+\b)"
    r"(?:[.\-–]\d+)*[a-z]?\b|(?=:))(?!,|\)|\s+[a-z])"
)
FIGURE_CAPTION = re.compile(f"(?!(?i:tab|exhibit|listing|表)){CAPTION.pattern}")
STOCK_TITLE = re.compile(
    r"(?=[A-Z])(?i:(?:table of )?contents|abstract|introduction|conclusions?|references|bibliography"
    r"|preface|foreword|acknowledge?ments?|(?:chapter|appendix|part)\s+(?:\d+|[A-Z]|[IVX]+)\.?)"
)
_LEADS_TO_PAGE = re.compile(r"[^\W\d][^\d]*?[ .…](?:\d{1,3}|[ivx]{1,5})$")
SOURCE = re.compile(r"(?i:sources?|notes?|quelle|fuente)\s?:")
FOOTNOTE_MARK = re.compile(r"\d{1,3}(?![\d%]|[.,]\d)|[*∗†‡§¹²³⁴-⁹]")
# A raised mark needs no space after it, but a level one does.
GLUED_MARK = re.compile(r"^\d{1,3}(?=[A-Z][a-z])")
PAGE_NUMBER = re.compile(
    r"[-–—\[(| ]*(?:(?:page|p\.|seite|página|pagina)\s*)?"
    r"(?P<number>\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?:\s*(?:/|of|von|de|sur|di)\s*\d{1,4})?[-–—\])| ]*",
    re.IGNORECASE,
)


def is_entry(row: Row) -> bool:
    """Of a table of contents: a title, and then a page's number."""
    return (
        _LEADS_TO_PAGE.search(row.text[-200:].replace("..", "")) is not None
        if row.text[-1:] in "0123456789ivx"
        else False
    )


def item_marker(text: str) -> re.Match[str] | None:
    return _ITEM_MARKER.match(text)
