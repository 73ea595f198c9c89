"""The departures from a network's exact arithmetic that were measured to cost it no text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Shortcuts:
    # Run on native int8 layers.
    fused: bool = False
    # A recogniser sees a line at this share of its width.
    stretch: float = 1.0
