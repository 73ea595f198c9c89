"""Word F1 against labels. It ignores order, and counts a lost space as an error.

Where a label says "verbatim", a word is all that stands between spaces, so a lost point or sign is one too.
"""

import re
import unicodedata
from collections import Counter
from statistics import fmean

# A kana or Han character is a word by itself; any other word is a run of letters and digits.
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{IDEOGRAPHS}]|(?:(?![{IDEOGRAPHS}_])\w)+")
# A category with fewer labelled words weighs less in the mean, as its score is mostly noise.
FULL_WEIGHT_WORDS = 500


def count_words(label, lines):
    """How many words one image has, how many were found, and how many of those are right."""
    ignored = label.get("ignore", [])
    kept = [text for text, points in lines if not any(_centre_in(points, region) for region in ignored)]
    found, labelled = _words(label, "\n".join(kept)), _words(label, label["text"])
    return {"labelled": labelled.total(), "found": found.total(), "right": (found & labelled).total()}


def count_sure_errors(label, sure_words):
    """How many of the words that gave no warning are wrong."""
    return (_words(label, " ".join(sure_words)) - _words(label, label["text"])).total()


def _words(label, text):
    if label.get("verbatim"):
        return Counter(text.split())
    text = unicodedata.normalize("NFKC", text)
    return Counter(WORD.findall(text if label["case_sensitive"] else text.casefold()))


def word_f1(counts):
    total = sum(count["found"] + count["labelled"] for count in counts)
    return 200 * sum(count["right"] for count in counts) / total if total else 100.0


def mean_word_f1(categories):
    weights = [min(FULL_WEIGHT_WORDS, sum(count["labelled"] for count in counts)) for counts in categories]
    return fmean([word_f1(counts) for counts in categories], weights)


def _centre_in(points, region):
    axes = zip(zip(*points, strict=True), zip(*region, strict=True), strict=True)
    return all(min(bounds) <= fmean(values) <= max(bounds) for values, bounds in axes)
