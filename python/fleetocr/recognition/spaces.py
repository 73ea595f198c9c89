"""Putting back the spaces that a recogniser nearly read."""

import numpy as np

from fleetocr.core.protocols import Reading

LEAST_PROBABILITY = 0.12
# The space's probability times the gap's width, in usual steps from one character to the next.
CLEAR_EVIDENCE = 0.3
# A number that is cut in two does more harm than two that run together.
CLEAR_EVIDENCE_IN_NUMBERS = 0.55


def restore_spaces(reading: Reading) -> Reading:
    text, probabilities = reading.text, reading.space_before
    if len(text) < 3 or max(probabilities.tolist()) < LEAST_PROBABILITY:
        return reading
    candidates = [
        at
        for at in np.flatnonzero(probabilities >= LEAST_PROBABILITY).tolist()
        if at > 0 and _is_spaced(text[at]) and (_is_spaced(text[at - 1]) or _ends_clause(text, at))
    ]
    if not candidates:
        return reading
    spans = reading.char_spans
    steps = np.diff(spans.mean(axis=1))
    usual = np.sort(steps)[len(steps) // 2]
    places = [
        at
        for at in candidates
        if probabilities[at] * steps[at - 1]
        > usual * (CLEAR_EVIDENCE_IN_NUMBERS if text[at - 1 : at + 1].isdigit() else CLEAR_EVIDENCE)
    ]
    if not places:
        return reading
    gaps = [(spans[at - 1, 1], spans[at, 0]) for at in places]
    added = Reading.unrivalled(" " * len(places), probabilities[places], gaps)
    added.runner_up_probability[:] = 1 - probabilities[places]
    return reading._replace(
        text=" ".join(text[start:end] for start, end in zip([0, *places], [*places, None], strict=True)),
        table=np.insert(reading.table, places, added.table, axis=0),
    )


def _is_spaced(character: str) -> bool:
    """Scripts that have capitals part their words with spaces. Chinese, Japanese and Thai have neither."""
    return character.islower() or character.isupper() or character.isdigit()


def _ends_clause(text: str, at: int) -> bool:
    return text[at - 1] in ",;:" and not text[at].isdigit()
