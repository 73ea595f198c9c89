"""From letters to lines such as a detector finds: words on one baseline, up to a gap wider than a space."""

from dataclasses import dataclass

import numpy as np

from fleetocr.core.arrays import Indices, Mask, Reals
from fleetocr.text_layer.bidi import is_right_to_left
from fleetocr.text_layer.letters import Letters

# All in ems. A gap beyond the line's letter spacing is a space, and a narrower one is if the file says so.
SPACE, STATED_SPACE = 0.16, 0.02
# A wide gap parts lines, unless the line's spaces are all stretched. No space is wider than the second.
WIDE_GAP, WIDEST_SPACE = 0.75, 1.6
STRETCH = 2.2
# In a font of fixed pitch.
HALF_A_LETTER = 0.3
# Text that the file gives at another time is parted by less: it is a neighbouring column or cell.
FOREIGN_GAP = 0.5
# A raised or lowered letter has between these shares of its line's size, and is at most so far off its level.
SMALLEST_SCRIPT, LARGEST_SCRIPT, RAISED = 0.45, 0.9, 0.7
# Fewer tell nothing of a row's usual gap.
FEWEST_GAPS = 3
VAST_GAP = 100
SHORTEST_LEADER = 6
LEAST_RISE, SUPERSCRIPTS = 0.3, "⁰¹²³⁴⁵⁶⁷⁸⁹"
# Of the letters from a to z. Fonts have no raised q.
RAISED_LETTERS = np.array(list(map(ord, "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖqʳˢᵗᵘᵛʷˣʸᶻ")))


@dataclass(frozen=True, slots=True)
class Setting:
    """Letters line by line, from left to right. `letters.spaced` is final."""

    letters: Letters
    begins_line: Mask


def set_lines(letters: Letters, monospace: Mask) -> Setting:
    """`monospace` is by object."""
    right_to_left = bool(is_right_to_left(letters.codes).any())
    firsts = _runs(letters, right_to_left)
    rows, counts = _rows(letters, firsts), np.diff(firsts, append=len(letters))
    order = np.lexsort((np.repeat(letters.starts[firsts], counts), np.repeat(rows, counts)))
    letters, rows = letters[order], np.repeat(rows, counts)[order]
    begins = np.diff(rows, prepend=-1) != 0

    # An accent or a subscript may end before the letter that it goes with.
    apart = np.cumsum(begins) * (np.ptp(letters.ends) + 1)
    reached = np.maximum.accumulate(letters.ends + apart) - apart
    gaps = (letters.starts - np.roll(reached, 1)) / np.maximum(letters.ems, np.roll(letters.ems, 1))
    gaps[begins] = 0
    fixed_pitch = monospace[letters.objects] & np.roll(monospace[letters.objects], 1)
    stated = letters.spaced
    if right_to_left:
        stated = stated & (np.diff(letters.places, prepend=0) == 1)
    tracking = _letter_spacing(gaps, rows, ~begins)
    spaced = (gaps - tracking > np.where(stated, STATED_SPACE, SPACE)) & (gaps > STATED_SPACE) & ~begins
    # The room of an f takes in its hook, which may hang over all of the space.
    spaced |= stated & (np.roll(letters.codes, 1) == ord("f")) & (gaps > -SPACE / 2) & ~begins
    # A listing that spreads its letters to keep them in columns leaves more slack at the ends of words.
    spaced &= ~(fixed_pitch & (tracking > STATED_SPACE) & (gaps < HALF_A_LETTER))
    spaced &= ~_justifies_squares(letters.codes, gaps, stated) | (gaps - tracking > FOREIGN_GAP)

    among_words = _is_small_letter(letters.codes) | np.roll(_is_small_letter(letters.codes), 1)
    stretched = STRETCH * _lower_quartiles(gaps, rows, spaced & ~_opens_figure(letters.codes)) * among_words
    wide = (gaps - tracking > np.maximum(WIDE_GAP, stretched)) & ~fixed_pitch
    foreign = (gaps > FOREIGN_GAP) & (np.diff(letters.places, prepend=0) != 1) & (not right_to_left)
    begins |= wide | foreign | _after_leaders(letters.codes)
    letters.spaced[:] = spaced & ~begins
    _mark_raised_digits(letters, begins)
    _mark_raised_letters(letters, begins)
    return Setting(letters, begins)


def _mark_raised_digits(letters: Letters, begins: Mask) -> None:
    """A power or a footnote's mark must not pass for more digits of the number before it."""
    codes, baselines, ems = letters.codes, letters.baselines, letters.ems
    is_digit, is_joined = (codes >= ord("0")) & (codes <= ord("9")), ~begins & ~letters.spaced
    is_minus = ((codes == ord("-")) | (codes == ord("−"))) & np.roll(is_digit & is_joined, -1)
    follows = (is_digit | is_minus) & is_joined
    rises = (-np.diff(baselines, prepend=0) > LEAST_RISE * ems) & (ems < np.roll(ems, 1))
    for first in np.flatnonzero(follows & rises & np.roll(is_digit, 1)).tolist():
        at, slack = first, LEAST_RISE * ems[first]
        while at < len(codes) and follows[at] and abs(baselines[at] - baselines[first]) < slack:
            codes[at] = ord("⁻" if is_minus[at] else SUPERSCRIPTS[codes[at] - ord("0")])
            at += 1


def _mark_raised_letters(letters: Letters, begins: Mask) -> None:
    """A note's letter must not pass for one of the word that it touches. Several together end an ordinal."""
    codes, baselines, ems = letters.codes, letters.baselines, letters.ems
    firsts, lines = np.flatnonzero(begins), np.cumsum(begins) - 1
    is_full_size = ems > LARGEST_SCRIPT * np.maximum.reduceat(ems, firsts)[lines]
    levels = np.maximum.reduceat(np.where(is_full_size, baselines, -np.inf), firsts)[lines]
    is_raised = ~is_full_size & (levels - baselines > LEAST_RISE * ems)
    is_raised &= (codes >= ord("a")) & (codes <= ord("z"))
    follows = is_raised & np.roll(is_raised, 1) & ~begins & ~letters.spaced
    alone = is_raised & ~follows & ~np.roll(follows, -1)
    codes[alone] = RAISED_LETTERS[codes[alone] - ord("a")]


def _runs(letters: Letters, right_to_left: bool) -> Indices:
    """Where each stretch starts that the file gives in order, on one baseline and with no wide gap."""
    ems = letters.ems[1:]
    goes_on = letters.directions[1:] == letters.directions[:-1]
    goes_on &= (np.abs(np.diff(letters.baselines)) < 0.1 * ems) & (np.abs(np.diff(letters.ems)) < 0.2 * ems)
    goes_on &= letters.starts[1:] - letters.ends[:-1] < FOREIGN_GAP * ems
    # An Indic vowel may stand before the letter that it follows.
    goes_on &= np.diff(letters.starts) > -(0.02 if right_to_left else 0.9) * ems
    return np.flatnonzero(np.r_[True, ~goes_on])


def _rows(letters: Letters, firsts: Indices) -> Indices:
    """Sweep from left to right, and give each run the row of the run that it carries on."""
    rows = np.arange(len(firsts))
    starts, ends = letters.starts[firsts], np.maximum.reduceat(letters.ends, firsts)
    ems, baselines, directions = letters.ems[firsts], letters.baselines[firsts], letters.directions[firsts]
    cell = max(float(np.median(ems)) / 4, (np.ptp(baselines) + ems.max()) / 10_000)
    levels = (np.stack([baselines - RAISED * ems, baselines]) - (baselines - ems).min()) // cell
    order = np.lexsort((starts, np.angle(directions)))
    columns = (column[order].tolist() for column in (rows, directions, starts, ends, ems, baselines))
    latest: dict[int, _Row] = {}
    for run, direction, start, end, em, baseline, top, bottom in zip(
        *columns, *levels[:, order].astype(int).tolist(), strict=True
    ):
        cells = range(top, bottom + 1)
        near = [row for row in dict.fromkeys(map(latest.get, cells)) if row and row.direction == direction]
        fitting = [row for row in near if row.takes(start, end, em, baseline)]
        if fitting:
            row = min(fitting, key=lambda row: abs(row.baseline - baseline))
            row.end = max(row.end, end)
            if em > LARGEST_SCRIPT * row.em:
                row.em, row.baseline = em, baseline
        else:
            row = _Row(run, direction, end, em, baseline)
        rows[run] = row.number
        latest.update(dict.fromkeys(cells, row))
    return rows


@dataclass(slots=True, eq=False)
class _Row:
    number: int
    direction: complex
    end: float
    em: float
    baseline: float

    def takes(self, start: float, end: float, em: float, baseline: float) -> bool:
        larger = max(em, self.em)
        gap, shift = (start - self.end) / larger, abs(baseline - self.baseline) / larger
        is_written_over = gap < -0.6 and end - start > 1.5 * larger
        if gap > WIDEST_SPACE or is_written_over or min(em, self.em) < SMALLEST_SCRIPT * larger:
            return False
        is_script = gap < FOREIGN_GAP and (gap < SPACE or min(em, self.em) < LARGEST_SCRIPT * larger)
        return shift < (RAISED if is_script else 0.2)


def _letter_spacing(gaps: Reals, rows: Indices, inner: Mask) -> Reals:
    """What most of a row's letters stand apart by. Further than half an em, they are words or cells."""
    if not (gaps > SPACE / 2).any():
        return np.zeros(len(gaps))
    usual = _lower_quartiles(gaps, rows, inner)
    return np.where(usual < FOREIGN_GAP, usual.clip(0), 0)


def _lower_quartiles(values: Reals, rows: Indices, counted: Mask) -> Reals:
    """For each value, that of the counted ones in its row, or 0 if they are too few. The rows ascend."""
    counts = np.bincount(rows[counted], minlength=rows[-1] + 1)
    # One sort of sums takes a fraction of the time of a sort by two keys.
    lifts = 2 * VAST_GAP * rows[counted]
    ranked = np.append(np.sort(values[counted].clip(1 - VAST_GAP, VAST_GAP) + lifts) - lifts, 0)
    places = np.cumsum(counts) - counts + (counts - 1).clip(0) // 4
    quartiles: Reals = np.where(counts >= FEWEST_GAPS, ranked[places], 0)
    return quartiles[rows]


def _after_leaders(codes: Indices) -> Mask:
    """What a row of dots leads to is another cell."""
    each, is_dot = np.arange(len(codes)), np.isin(codes, (ord("."), ord("…")))
    dots = each - np.maximum.accumulate(np.where(is_dot, -1, each))
    return np.asarray(np.roll(dots >= SHORTEST_LEADER, 1) & ~is_dot)


def _opens_figure(codes: Indices) -> Mask:
    return np.asarray(((codes >= ord("+")) & (codes <= ord("9"))) | (codes == ord("−")) | (codes == ord("$")))


def _is_small_letter(codes: Indices) -> Mask:
    return ((codes >= ord("a")) & (codes <= ord("z"))) | ((codes >= 0xDF) & (codes < 0x2000))


def _justifies_squares(codes: Indices, gaps: Reals, stated: Mask) -> Mask:
    """Chinese and Japanese are justified by even gaps that are no spaces, though PDFium may state them."""
    square = ((codes >= 0x3000) & (codes <= 0x9FFF)) | ((codes >= 0xFF01) & (codes <= 0xFF60))
    if not square.any():
        return square
    before = np.roll(square, 1)
    is_even = np.minimum(*(np.abs(gaps - np.roll(gaps, step)) for step in (1, -1))) < STATED_SPACE
    return np.where(stated, square & before & is_even, square | before)
