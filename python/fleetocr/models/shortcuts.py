"""The departures from a network's exact arithmetic that were measured to cost it no text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Shortcuts:
    fused: bool = False
