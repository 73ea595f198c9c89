"""A block while its kind is being settled."""

from dataclasses import dataclass

from fleetocr.core import geometry
from fleetocr.core.appearance import Style
from fleetocr.core.geometry import Box
from fleetocr.layout.sheet import Piece, Row
from fleetocr.results import Kind, Table


@dataclass(slots=True, eq=False)
class Draft:
    kind: Kind
    rows: list[Row]
    box: Box[float]
    # Unless it is set, the rows are joined.
    text: str | None = None
    level: int | None = None
    table: Table | None = None

    @staticmethod
    def of(kind: Kind, rows: list[Row]) -> Draft:
        return Draft(kind, rows, rows[0].box if len(rows) == 1 else geometry.union(row.box for row in rows))

    @property
    def pieces(self) -> list[Piece]:
        return [piece for row in self.rows for piece in row.pieces]

    @property
    def opening(self) -> str:
        return self.rows[0].text

    @property
    def style(self) -> Style:
        """That of its middling row."""
        return sorted(row.style for row in self.rows)[len(self.rows) // 2]


def share_columns(one: Box[float], other: Box[float]) -> bool:
    return one.left < other.right and other.left < one.right


def holds(box: Box[float], other: Box[float]) -> bool:
    """Whether the other's centre is in it."""
    return box.left <= other.centre <= box.right and box.top <= other.middle <= box.bottom


def touch(one: Box[float], other: Box[float], gap: float = 0) -> bool:
    return (
        one.left - gap < other.right
        and other.left - gap < one.right
        and one.top - gap < other.bottom
        and other.top - gap < one.bottom
    )
