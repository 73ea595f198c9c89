"""Text that stays text in CommonMark and in GitHub's dialect, with no more backslashes than that takes."""

import re

_INLINE = re.compile(
    r"""
    `
    | \\(?=[!-/:-@\[-`{-~]|$)           # would escape what follows it, or break the line
    | (?<![ ])\* | \*(?![ ])            # emphasis, unless it stands between spaces
    | (?<![^\W_])_(?![ ]) | (?<![ ])_(?![^\W_])   # the same, and not within a word
    | \](?=[(:])                        # a link, or its definition
    | <(?=[A-Za-z/!?]|[^\s<>]*>)        # a tag or an autolink
    | &(?=\#?\w{1,32};)                 # an entity
    """,
    re.VERBOSE,
)
# Most text has none of the characters above, which is ten times as quick to see.
_MAY_BE_MARKUP = re.compile(r"[`\\*_\]<&]")
_OPENING = re.compile(
    r"""
    (?=\#{1,6}(?:[ ]|$) | > | [-+](?:[ ]|$) | [-=|: ]+$ | \[[ xX]\])
    | \d{1,9}(?=[.)](?:[ ]|$))
    """,
    re.VERBOSE,
)


def inline(text: str) -> str:
    """For one line of a heading, a cell or a paragraph."""
    text = " ".join(text.split())
    text = _INLINE.sub(r"\\\g<0>", text) if _MAY_BE_MARKUP.search(text) else text
    # It takes two to strike text out.
    return text.replace("~", r"\~") if text.count("~") > 1 else text


def paragraph(text: str, indent: str = "") -> str:
    """Its line breaks are kept. No line can open a block of its own."""
    lines = [_inert(inline(line)) for line in text.splitlines() if line.strip()]
    if text.count("~") > 1:
        lines = [line.replace("~", r"\~") if line.count("~") == 1 else line for line in lines]
    return f"  \n{indent}".join(lines)


def heading(text: str) -> str:
    """Hashes at its end would be dropped."""
    return re.sub(r"(?<![^ ])(?=#+$)", r"\\", inline(text))


def cell(text: str) -> str:
    return inline(text).replace("|", r"\|")


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _inert(line: str) -> str:
    opening = _OPENING.match(line)
    return f"{opening[0]}\\{line[opening.end() :]}" if opening else line
