"""What is put right after a recogniser has spoken. No rule here knows a word."""

from dataclasses import dataclass

from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.protocols import Reading, Recognizer, permits
from fleetocr.recognition import combs, foreign, guesses, ink, lookalikes, overhangs, strays
from fleetocr.recognition.spaces import restore_spaces


@dataclass(frozen=True, slots=True)
class Proofreader:
    recognizer: Recognizer
    allowed: Mask | None
    # Whether the languages that were asked for leave room for Chinese and Japanese.
    cjk: bool

    def proofread(
        self, pixels: Pixels, quads: Quads, readings: list[Reading], *, keep_quads: bool
    ) -> tuple[Quads, list[Reading]]:
        """A line that should not be believed gets a confidence of 0. Quads may grow or join, unless kept."""
        if not readings:
            return quads, readings
        recognizer, allowed = self.recognizer, self.allowed
        readings, findings = self._check(
            pixels, quads, strays.in_page_script(readings, self._permits, self.cjk)
        )
        # Under a list of characters, much ink is rightly left unread.
        if allowed is None:
            readings = foreign.disowned(quads, readings, findings.unread, recognizer.alphabet)
        if keep_quads:
            return quads, readings

        def read(wider: Quads) -> tuple[list[Reading], ink.Findings]:
            return self._check(pixels, wider, recognizer.recognize(pixels, wider, allowed))

        # A row of boxes is found from any one line in it, and takes the place of them all.
        seeds = combs.seeds(pixels, quads, readings, findings.boxed)
        quads, readings = overhangs.completed(quads, readings, findings.overhang, read)
        quads, readings = combs.read_combs(recognizer, pixels, quads, readings, seeds, allowed)
        return quads, guesses.with_closing_brackets(list(map(guesses.discounted, readings)))

    def _check(
        self, pixels: Pixels, quads: Quads, readings: list[Reading]
    ) -> tuple[list[Reading], ink.Findings]:
        barred = "".join(mark for mark in ink.MARKS if not self._permits(mark))
        if " " not in barred:
            readings = list(map(restore_spaces, readings))
        readings, findings = ink.check_ink(pixels, quads, readings, barred)
        return [
            lookalikes.settled(reading)._replace(edges=edges)
            for reading, edges in zip(readings, findings.edges.tolist(), strict=True)
        ], findings

    def _permits(self, character: str) -> bool:
        return permits(self.recognizer, self.allowed, character)
