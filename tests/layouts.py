"""Pages of many layouts, each written in the order that a person reads it."""

import random

from drawing import Sheet, prose

CHINESE = "春眠不觉晓处处闻啼鸟夜来风雨声花落知多少白日依山尽黄河入海流欲穷千里目更上一层楼"


def _columns(sheet, y, count, gutter, lines, seed, *, left=30, right=None, **style):
    width = ((right or sheet.image.width - 30) - left - gutter * (count - 1)) // count
    return max(
        sheet.paragraph(left + at * (width + gutter), y, width, lines, seed=10 * seed + at, **style)
        for at in range(count)
    )


def _table(sheet, y, xs, rows, pitch=30):
    for row in rows:
        for x, cell in zip(xs, row, strict=True):
            if cell:
                sheet.write(x, y, cell)
        y += pitch
    return y


def _priced(count, seed, words=2):
    dice = random.Random(seed)
    return [
        (prose(words, seed + at).capitalize(), str(dice.randint(10, 99)), f"{dice.uniform(1, 90):.2f}")
        for at in range(count)
    ]


def two_columns(seed=0):
    sheet = Sheet(800, 340, 18)
    _columns(sheet, 30, 2, 40, 11, seed)
    return sheet


def three_columns(seed=0):
    sheet = Sheet(900, 380, 18, "DejaVuSerif")
    sheet.write(450, 16, "The river in winter and the early harbour", 30, anchor="ma")
    _columns(sheet, 80, 3, 30, 11, seed)
    return sheet


def narrow_gutter(seed=0):
    sheet = Sheet(860, 380, 18, "DejaVuSerif")
    sheet.write(430, 16, "A journey through the quiet forest", 28, anchor="ma")
    _columns(sheet, 70, 2, 20, 11, seed, justify=True)
    return sheet


def ruled_gutter(seed=0):
    sheet = Sheet(860, 300, 18, "DejaVuSerif")
    _columns(sheet, 30, 2, 24, 9, seed, justify=True)
    sheet.pen.line([(430, 24), (430, 270)], "black")
    return sheet


def columns_out_of_step(seed=0):
    sheet = Sheet(800, 420, 18)
    y = sheet.paragraph(30, 30, 350, 5, seed=seed)
    sheet.paragraph(30, y + 12, 350, 8, seed=seed + 1)
    sheet.paragraph(420, 42, 350, 4, seed=seed + 2, leading=1.7)
    return sheet


def article(seed=0):
    """A header, an abstract, two bands of columns with a heading between, and a footer."""
    sheet = Sheet(800, 720, 16)
    sheet.write(30, 16, "Village History")
    sheet.write(770, 16, "Winter 1987", anchor="ra")
    y = sheet.paragraph(30, 76, 740, 3, seed=seed + 50)
    y = _columns(sheet, y + 24, 2, 40, 7, seed)
    sheet.write(400, y + 20, "Another question about the bridge", 26, anchor="ma")
    sheet.write(30, y + 76, "Method")
    sheet.paragraph(30, y + 106, 350, 6, seed=seed + 60)
    sheet.write(420, y + 76, "Results")
    sheet.paragraph(420, y + 106, 350, 6, seed=seed + 70)
    sheet.write(30, 680, "Page 12")
    return sheet


def heading_over_two_of_three(seed=0):
    sheet = Sheet(900, 420, 16)
    sheet.write(30, 24, "The station opened before morning", 28)
    _columns(sheet, 80, 2, 30, 12, seed, right=580)
    sheet.paragraph(610, 30, 260, 15, seed=seed + 9)
    return sheet


def picture_in_a_column(seed=0):
    sheet = Sheet(800, 520, 16)
    sheet.paragraph(30, 30, 350, 5, seed=seed)
    sheet.pen.rectangle((30, 160, 380, 340), "silver")
    sheet.paragraph(30, 370, 350, 5, seed=seed + 1)
    sheet.paragraph(420, 30, 350, 8, seed=seed + 2)
    return sheet


def spread(seed=0):
    sheet = Sheet(1300, 300, 16, "DejaVuSerif")
    _columns(sheet, 30, 2, 26, 10, seed, right=600)
    _columns(sheet, 37, 2, 26, 10, seed + 1, left=700)
    return sheet


def columns_then_table(seed=0):
    sheet = Sheet(800, 440, 18)
    y = _columns(sheet, 30, 2, 40, 7, seed)
    _table(
        sheet,
        y + 24,
        (30, 420, 640),
        [(name, prose(1, at), price) for at, (name, _, price) in enumerate(_priced(5, seed))],
    )
    return sheet


def table_beside_prose(seed=0):
    sheet = Sheet(900, 460, 16)
    _table(sheet, 30, (30, 250, 340), _priced(15, seed), pitch=26)
    sheet.paragraph(450, 34, 420, 5, seed=seed)
    sheet.write(450, 190, "Share price")
    sheet.write(450, 262, "Early market")
    sheet.paragraph(450, 350, 420, 2, seed=seed + 1)
    return sheet


def sidebar(seed=0):
    sheet = Sheet(800, 340, 18)
    for at, word in enumerate(["Home", "History", "Garden", "School", "Letters", "Questions"]):
        sheet.write(30, 30 + 38 * at, word)
    sheet.paragraph(200, 30, 560, 11, seed=seed)
    return sheet


def receipt(seed=0):
    sheet = Sheet(520, 480, 18, "DejaVuSansMono")
    sheet.write(260, 20, "HARBOUR MARKET", 26, anchor="ma")
    y = _table(sheet, 80, (30, 330, 420), [(name.upper(), *rest) for name, *rest in _priced(9, seed)])
    _table(sheet, y + 20, (30, 420), [("TOTAL", "88.20"), ("CASH", "90.00"), ("CHANGE", "1.80")])
    return sheet


def invoice(seed=0):
    """Long descriptions in lower case, some of them on two lines."""
    sheet = Sheet(860, 400, 16)
    rows = [("Description", "Hours", "Amount")]
    for at, (name, hours, price) in enumerate(_priced(7, seed, words=6)):
        rows += [(name.lower(), hours, f"${price}")] + [(prose(3, at), "", "")] * (at % 2)
    _table(sheet, 30, (30, 620, 740), rows)
    return sheet


def table_of_words(seed=0):
    sheet = Sheet(900, 300, 16)
    rows = [(prose(2, seed + at).title(), prose(5, seed + at + 20), prose(1, at + 40)) for at in range(8)]
    _table(sheet, 30, (30, 280, 760), rows)
    return sheet


def form(seed=0):
    sheet = Sheet(900, 260, 18)
    rows = [
        ("Name:", "Harbour Paper Company", "Date:", "12 March 2021"),
        ("Street:", "48 Station Road", "Number:", "A-20931"),
        ("Reason:", prose(4, seed), "Teacher:", "not known"),
        ("Answer:", prose(4, seed + 1), "Copies:", "three"),
        ("Window:", prose(3, seed + 2), "Signed:", "yes"),
    ]
    _table(sheet, 30, (30, 150, 580, 700), rows, pitch=40)
    return sheet


def glossary(seed=0):
    sheet = Sheet(800, 440, 16)
    y = 30
    for at, term in enumerate(["Bridge", "Engine", "Harbour", "Market", "Station"]):
        sheet.write(30, y, term)
        y = sheet.paragraph(180, y, 580, 3, seed=seed + at) + 12
    return sheet


def typescript(seed=0):
    """Every space of typed text is as wide as a narrow gutter, and many line up."""
    sheet = Sheet(760, 480, 18, "DejaVuSansMono")
    sheet.paragraph(30, 30, 700, 17, seed=seed)
    return sheet


def loosely_justified(seed=0):
    sheet = Sheet(480, 480, 18, "DejaVuSerif")
    sheet.paragraph(30, 30, 420, 17, seed=seed, justify=True)
    return sheet


def chinese_columns(seed=0):
    sheet = Sheet(740, 280, 22, "cjk")
    for column, x in enumerate((30, 382)):
        for row in range(7):
            start = (seed + 3 * row + 11 * column) % 24
            sheet.write(x, 30 + 32 * row, CHINESE[start : start + 15])
    return sheet


COLUMNS = [two_columns, three_columns, narrow_gutter]
ALL = [
    *COLUMNS,
    *(ruled_gutter, columns_out_of_step, article, heading_over_two_of_three, picture_in_a_column, spread),
    *(columns_then_table, table_beside_prose, sidebar, receipt, invoice, table_of_words, form, glossary),
    *(typescript, loosely_justified, chinese_columns),
]
