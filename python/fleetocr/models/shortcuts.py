"""The departures from a network's exact arithmetic that were measured to cost it no text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Shortcuts:
    # Run on native int8 layers.
    fused: bool = False
    # A recogniser reads each line this high first, and at full height only if it is unsure.
    quick_height: int | None = None
    # The first read widens a line by this much. Letters need about two frames each, whatever the height.
    stretch: float = 1.0
