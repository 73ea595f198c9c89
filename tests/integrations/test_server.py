"""`fleetocr serve` as its clients meet it. Every server here listens on loopback."""

import asyncio
import io
import json
import os
import random
import select
import signal
import socket
import zlib
from contextlib import ExitStack, suppress
from functools import cache, partial
from http.client import IncompleteRead

import pikepdf
import pytest
from PIL import Image

pytest.importorskip("starlette")
pytest.importorskip("uvicorn")

from starlette.datastructures import Headers

from clients import FORM, LOOPBACK, Server, answer_on, crowd, form
from command import invoke
from drawing import Sheet, corners, draw, encode, encode_pages, overlap
from fleetocr import OptionError, Page
from fleetocr.formats.writers import WRITERS
from fleetocr.integrations.server.access import Access
from fleetocr.integrations.server.connections import MOST_CONNECTIONS
from fleetocr.integrations.server.limits import Refusal
from fleetocr.integrations.server.writing import _await_worker
from pdfs import one_page, saved, swelling, text
from skips import linux_only, posix_only
from waiting import until

TOKEN = "open-sesame-4821"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
LIMIT = 4_000_000
PICTURE = encode(draw("Harbour Road 42"))


def scan(count, format="PDF"):
    pages = (draw(f"Page {number} of the scan") for number in range(1, count + 1))
    return encode_pages(pages, format, resolution=150)


@cache
def heavy(megabytes):
    """A PDF that is quick to read, and as large when it is made searchable."""
    with pikepdf.open(io.BytesIO(scan(1))) as pdf:
        pdf.attachments["ballast"] = pikepdf.AttachedFileSpec(pdf, b"")
        ballast = random.Random(0).randbytes(megabytes * 1_000_000)
        pdf.attachments["ballast"].get_file().obj.write(
            zlib.compress(ballast, 0), filter=pikepdf.Name.FlateDecode
        )
        return saved(pdf)


@pytest.fixture(scope="module")
def endless():
    """A file that takes minutes to read."""
    sheet = Sheet(1000, 1000, 16, mode="1")
    sheet.paragraph(20, 20, 950, 42)
    with pikepdf.open(io.BytesIO(encode(sheet.image, "PDF", resolution=150))) as pdf:
        pdf.pages.extend([pdf.pages[0]] * 999)
        return saved(pdf)


@pytest.fixture(scope="module")
def start(model_dir):
    return lambda *arguments, **environment: Server("--model-dir", model_dir, *arguments, **environment)


@pytest.fixture(scope="module")
def server(start):
    with start("--max-megabytes", 4, "--max-pages", 3, "--max-megapixels", 8, "--timeout", 600) as server:
        yield server
        assert "Traceback" not in "".join(server.log)


@pytest.fixture(scope="module")
def narrow(start):
    """It reads two requests at once, and one more may wait."""
    with start("--threads", 1, "--max-queue", 1, "--max-pages", 1000, "-l", "fra") as server:
        yield server


@pytest.fixture(scope="module")
def hasty(start):
    with start("--timeout", 2) as server:
        yield server


@pytest.fixture(scope="module")
def roomy(start):
    """With the default limits. Any write to a file fails."""
    import resource

    with start() as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, 0))
        yield server


def test_a_page_in_another_script_does_not_pass_for_blank(server):
    foreign = draw("Широкая электрификация южных губерний\nдаст мощный толчок подъёму")
    pages = encode_pages([draw("Harbour Road 42"), foreign], "TIFF")
    answers = server.post(pages), server.post(encode(foreign), "/ocr"), server.post(PICTURE)
    assert [answer.headers["Fleetocr-Unread-Pages"] for answer in answers] == ["2", "1", None]


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_is_what_the_command_writes(server, kind, model_dir, tmp_path):
    sheet = Sheet(700, 260, 24)
    for row, cells in enumerate([("Item", "Count", "Price"), ("Paper", "12", "4.50"), ("Ink", "3", "27.00")]):
        for column, cell in enumerate(cells):
            sheet.pen.rectangle(
                (40 + 200 * column, 40 + 60 * row, 240 + 200 * column, 100 + 60 * row), None, 0, 2
            )
            sheet.write(60 + 200 * column, 55 + 60 * row, cell)
    data = encode(sheet.image)
    wanted = invoke(
        tmp_path, "read", "-", "--format", kind, "--model-dir", model_dir, input=data
    ).stdout_bytes
    answer = server.post(data, format=kind)
    assert (answer.status, answer.body) == (200, wanted)
    assert wanted and answer.headers["Cache-Control"] == "no-store"


def test_the_body_may_be_the_file_with_options_in_the_query(server):
    answer = server.request("POST", "/read?pages=2,4-999999", scan(5))
    assert answer.text == "Page 2 of the scan\n\fPage 4 of the scan\n\fPage 5 of the scan\n"
    assert answer.headers["Content-Type"] == "text/plain; charset=utf-8"


def test_the_options_of_a_read(server):
    def read(file, **fields):
        return Page.from_json(server.post(file, format="json", **fields).body)

    assert [word.text for word in read(PICTURE, words="true").lines[0].words] == ["Harbour", "Road", "42"]
    barred = read(PICTURE, blocklist="H").text
    assert "H" not in barred and barred.endswith("Road 42")
    assert read(encode(draw("2024")), allowlist="0123456789").text == "2024"
    assert read(PICTURE, min_confidence=1).lines == ()
    born_digital = one_page(text("Quiet morning", size=20))
    assert read(born_digital).lines[0].origin == "pdf"
    page = read(born_digital, text_layer="false", dpi=144)
    assert (page.lines[0].origin, page.width) == ("ocr", 800)


@pytest.mark.parametrize(
    ("file", "fields", "status", "cause"),
    [
        (b"", {}, 400, "empty"),
        (b"plain words", {}, 400, "not a PDF or an image"),
        (PICTURE[:200], {}, 400, "cut short"),
        (PICTURE, {"format": "docx"}, 400, "format must be one of text"),
        (PICTURE, {"dpi": "many"}, 400, "dpi must be a number"),
        (PICTURE, {"dpi": "nan"}, 400, "dpi must be"),
        (PICTURE, {"words": "perhaps"}, 400, "true or false"),
        (PICTURE, {"pages": "0"}, 400, "count from 1"),
        (PICTURE, {"pages": "2"}, 400, "its last is page 1"),
        (PICTURE, {"model": "ppocr-tiny"}, 400, "no option 'model'"),
        (PICTURE, {"model_dir": "elsewhere"}, 400, "no option 'model_dir'"),
        (PICTURE, {"languages": "kor"}, 400, "not started for 'kor'"),
        (PICTURE, {"allowlist": "x" * 20_000}, 400, "maximum size"),
        (PICTURE, {"path": "/read?format=json", "format": "text"}, 400, "given twice"),
        (PICTURE, {"path": "/ocr", "language": "rus"}, 400, "not started for 'rus'"),
        (PICTURE, {"path": "/ocr", "language": "elvish"}, 400, "no language"),
        (scan(2), {"path": "/ocr"}, 400, "one picture"),
        (scan(4), {}, 413, "4 pages are over the limit of 3"),
        (encode(Image.new("1", (3000, 3000))), {}, 413, "over the limit of 8 megapixels"),
        (bytes(3 * LIMIT), {}, 413, "over the limit of 4 MB"),
        (bytes(3 * LIMIT), {"path": "/elsewhere"}, 404, "POST /read"),
    ],
    ids=lambda value: "file" if isinstance(value, bytes) else str(value)[:30],
)
def test_refusals_name_the_cause(server, file, fields, status, cause):
    answer = server.post(file, **fields)
    assert answer.status == status and cause in answer.error


@pytest.mark.parametrize("body", [b"no form at all", form(PICTURE)[:-30], b"--fleetocr-test--\r\n"], ids=len)
def test_a_broken_form_is_refused(server, body):
    assert server.request("POST", "/read", body, FORM).status == 400


def test_a_path_or_a_url_is_never_opened(server, tmp_path):
    (path := tmp_path / "private.png").write_bytes(PICTURE)
    with socket.create_server((LOOPBACK, 0)) as bait:
        for place in (str(path), f"http://{LOOPBACK}:{bait.getsockname()[1]}/private.png"):
            assert "never opened" in server.post(place.encode(), name=None).error
            assert "not a PDF or an image" in server.post(place.encode(), name=place).error
            assert "not a PDF or an image" in server.request("POST", "/read", place).error
        bait.setblocking(False)
        with pytest.raises(BlockingIOError):
            bait.accept()


@linux_only
@pytest.mark.parametrize("kind", WRITERS)
def test_nothing_is_written_to_a_disk(roomy, kind):
    # A spool would move this much to a file.
    assert roomy.post(heavy(36), format=kind).status == 200


@linux_only
def test_a_large_pdf_is_unpacked_outside_the_server(start, reader):
    """On a server of its own, with the plans that `reader` has cached, so that there is no earlier peak."""
    with start() as server:
        assert server.post(swelling(1), format="pdf").status == 200
        before = server.megabytes()
        with pikepdf.open(io.BytesIO(server.post(swelling(120), format="pdf").body)) as pdf:
            assert "/Extra" in pdf.Root
        assert server.megabytes("VmHWM") < before + 50


@linux_only
def test_a_worker_that_passes_its_limits_fails_alone():
    async def statuses():
        # The second holds the GIL throughout, as qpdf does.
        jobs = partial(bytes, 1 << 33), partial(sum, range(1 << 50)), partial(bytes, 1)
        return [(await _await_worker(job, 0.1, 1 << 32))[0] for job in jobs]

    assert asyncio.run(statuses()) == [413, 413, 200]


def test_a_signed_pdf_is_refused_before_it_is_read(narrow, endless):
    with pikepdf.open(io.BytesIO(endless)) as pdf:
        pdf.Root.Perms = {"/DocMDP": {"/ByteRange": [0, 1, 2, 3]}}
        answer = narrow.post(saved(pdf), format="pdf")
    assert answer.status == 400 and "digitally signed" in answer.error


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    with server.begin(b"", LIMIT + 1, headers="Expect: 100-continue\r\n") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_body_of_no_stated_length_has_the_same_limit(server):
    assert server.request("POST", "/read", iter([PICTURE[:99], PICTURE[99:]])).text == "Harbour Road 42\n"
    assert server.request("POST", "/read", iter([bytes(LIMIT // 4)] * 9)).status == 413


def test_liteparses_api(server):
    sheet = Sheet(600, 200, 30)
    boxes = [sheet.write(40, 30, "Quiet morning"), sheet.write(200, 120, "Harbour Road 42")]
    fields = {"language": "eng", "return_word_boxes": "true", "dense_ocr_detection": "true"}
    answer = server.post(encode(sheet.image), "/ocr", **fields)
    assert answer.headers["Content-Type"] == "application/json"
    results = json.loads(answer.body)["results"]
    assert [result["text"] for result in results] == sheet.texts
    for result, box in zip(results, boxes, strict=True):
        assert overlap(corners(result["bbox"]), corners(box)) > 0.5 and 0.9 < result["confidence"] <= 1
        assert [word["text"] for word in result["words"]] == result["text"].split()
    [turned] = json.loads(server.post(encode(draw("Harbour Road 42").rotate(90, expand=True)), "/ocr").body)[
        "results"
    ]
    top_left, top_right, *_ = turned["polygon"]
    assert top_left[1] - top_right[1] > 200
    assert server.post(encode(Image.new("L", (99, 99), 255)), "/ocr", language="en").text == '{"results":[]}'


def test_the_real_liteparse_reads_a_scan(start, tmp_path):
    liteparse = pytest.importorskip("liteparse")
    (tmp_path / "scan.pdf").write_bytes(scan(3))
    (tmp_path / "token").write_text(TOKEN + "\n")
    with start("--token-file", tmp_path / "token") as server:
        options = {"ocr_server_url": f"{server.url}/ocr", "ocr_server_headers": BEARER, "quiet": True}
        result = liteparse.LiteParse(**options).parse(str(tmp_path / "scan.pdf"))
        assert [page.text.strip() for page in result.pages] == [f"Page {n} of the scan" for n in (1, 2, 3)]
        until(lambda: "".join(server.log).count("POST /ocr 200") == 3)


def test_a_server_started_for_some_languages_serves_only_those(narrow):
    for language, status in (("fr", 200), ("fra+eng", 200), ("", 200), ("chi_sim", 400)):
        assert narrow.post(PICTURE, "/ocr", language=language).status == status


def test_a_full_queue_refuses_and_a_client_that_leaves_frees_its_place(narrow, endless):
    with narrow.begin(endless), narrow.begin(endless) as reading:
        until(lambda: narrow.load() == (2, 0))
        with narrow.begin(PICTURE):
            until(lambda: narrow.load() == (2, 1))
            with narrow.begin(b"", len(PICTURE)) as unsent:
                answer = answer_on(unsent)
            assert (answer.status, answer.headers["Retry-After"]) == (503, "1")
            # To try this one again would be no use.
            with narrow.begin(b"", 10**9) as unsent:
                assert answer_on(unsent).status == 413
        until(lambda: narrow.load() == (2, 0))
        reading.close()
        # A long file shares the threads with a short one.
        assert narrow.post(PICTURE).text == "Harbour Road 42\n"
    until(lambda: narrow.load() == (0, 0))


def test_slow_senders_take_no_place_in_the_queue(narrow):
    with ExitStack() as stack:
        slow = [stack.enter_context(narrow.begin(PICTURE[:99], len(PICTURE))) for _ in range(20)]
        assert narrow.post(PICTURE).status == 200
        slow[0].sendall(PICTURE[99:])
        assert answer_on(slow[0]).text == "Harbour Road 42\n"


def test_stalled_uploads_give_up_their_memory_to_others(server):
    stalled = set()

    def one_gives_way():
        # Four fill the budget. One whose last bytes come beside the picture's gets 503, and is replaced.
        while len(stalled) < 4:
            stalled.add(stack.enter_context(server.begin(bytes(LIMIT - 1), LIMIT)))
        status = server.post(PICTURE).status
        refused = select.select(stalled, [], [], 0.2)[0]
        stalled.difference_update(refused)
        return (status, [answer_on(each).status for each in refused]) == (200, [408])

    with ExitStack() as stack:
        until(one_gives_way)


def test_clients_that_stop_sending_or_receiving_are_cut_off(hasty):
    large = heavy(16)
    with hasty.connect() as silent, hasty.connect() as halting:
        halting.sendall(b"POST /read HTTP/1.1\r\nHost: loc")
        with (
            hasty.begin(PICTURE[:99], 999) as stalled,
            hasty.begin(large, path="/read?format=pdf") as deaf,
        ):
            assert answer_on(stalled).status == 408
            until(lambda: "/read 200" in "".join(hasty.log))
            with pytest.raises((IncompleteRead, ConnectionResetError)):
                answer_on(deaf)
        for connection in (silent, halting):
            with suppress(ConnectionResetError):
                assert connection.recv(1) == b""


def test_a_client_that_asks_on_and_never_listens_is_cut_off(hasty):
    # Each refusal quotes the option, so a few hundred fill the socket's buffers.
    request = f"POST /read?{'x' * 30_000}=1 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n".encode()
    with hasty.connect() as connection, pytest.raises(ConnectionError):
        for _ in range(100_000):
            connection.sendall(request)


@linux_only
def test_idle_connections_give_way_when_there_are_too_many(server):
    with ExitStack() as stack:
        for _ in range(MOST_CONNECTIONS + 40):
            stack.enter_context(server.connect())
        descriptors = f"/proc/{server.process.pid}/fd"
        assert server.post(PICTURE).status == 200
        until(lambda: len(os.listdir(descriptors)) < MOST_CONNECTIONS + 25)
        assert server.post(PICTURE).status == 200


@linux_only
def test_two_hundred_clients_at_once(start):
    with start("--max-megabytes", 8, "--threads", 2) as server:
        assert server.post(PICTURE).status == 200
        before = server.megabytes()
        outcomes = crowd(server, 200, 1, 8_000_000)
        assert outcomes.total() == 200 and outcomes["good", 200]
        # The stalled and the large uploads come to 224 MB, and the budget is 32.
        assert server.megabytes("VmHWM") < before + 150
        until(lambda: server.load() == (0, 0))
        assert server.post(PICTURE).text == "Harbour Road 42\n"
    assert "Traceback" not in "".join(server.log)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "pages.example:8000"}, 403),
        ({"Host": "127.0.0.1.pages.example"}, 403),
        ({"Origin": "https://pages.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_web_page_cannot_use_a_server_without_a_token(server, headers, status):
    assert server.post(PICTURE, headers=headers).status == status
    assert server.post(PICTURE, "/ocr", headers).status == status
    assert server.request("GET", "/health", headers=headers).status == status


@posix_only
def test_a_token_secrets_and_stopping(start):
    with pikepdf.open(io.BytesIO(scan(2))) as pdf:
        locked = saved(pdf, encryption=pikepdf.Encryption(user="hunter2", owner="hunter3"))
    with start(FLEETOCR_TOKEN=TOKEN) as server:
        for wrong in (
            "",
            "Bearer ",
            f"Bearer {TOKEN[:-1]}",
            f"Bearer {TOKEN}x",
            f"Basic {TOKEN}",
            "Bearer é",
        ):
            for path in ("/read", "/ocr"):
                answer = server.post(PICTURE, path, {"Authorization": wrong})
                assert (answer.status, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert server.load() == (0, 0)
        answers = [
            server.post(
                locked, "/read", BEARER | {"Host": "ocr.example"}, name="salaries.pdf", password="hunter2"
            ),
            server.post(locked, "/read", BEARER, name="salaries.pdf", password="hunter1"),
            server.post(locked, "/read?password=hunter2", BEARER),
            server.post(locked, "/read/salaries.pdf", BEARER),
            server.request("POST", "/read", b"--salaries hunter2", BEARER | FORM),
        ]
        assert [answer.status for answer in answers] == [200, 400, 400, 404, 400]

        authorised = f"Authorization: Bearer {TOKEN}\r\n"
        with (
            server.connect() as idle,
            server.begin(PICTURE[:99], len(PICTURE), headers=authorised) as sending,
            server.begin(scan(60, "TIFF"), headers=authorised) as reading,
        ):
            until(lambda: server.load() == (1, 0) or select.select([reading], [], [], 0)[0])
            server.process.send_signal(signal.SIGTERM)
            assert idle.recv(1) == b""
            sending.sendall(PICTURE[99:])
            assert answer_on(sending).text == "Harbour Road 42\n"
            assert answer_on(reading).text.endswith("\fPage 60 of the scan\n")
        assert server.wait() == 0
    said = "".join([*server.log, *(f"{answer.headers}{answer.text}" for answer in answers)])
    assert "POST /read 200" in said
    assert [secret for secret in ("hunter", "salaries", TOKEN) if secret in said] == []


@pytest.mark.parametrize(
    ("arguments", "token", "cause"),
    [
        (["--host", "0.0.0.0"], None, "needs a token"),
        ([], "", "the token must be"),
        (["--no-token"], TOKEN, "choose one"),
    ],
)
def test_the_command_refuses_to_start(arguments, token, cause, tmp_path):
    # The folder has no models, so it could not come to listen even if the rule failed.
    done = invoke(tmp_path, "serve", *arguments, "--model-dir", tmp_path, env={"FLEETOCR_TOKEN": token})
    assert done.exit_code == 2 and cause in done.stderr


def test_a_port_in_use_is_a_clear_error(server, model_dir, tmp_path):
    done = invoke(tmp_path, "serve", "--port", server.port, "--model-dir", model_dir)
    assert done.exit_code == 1 and "Cannot listen" in done.stderr


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7", "2001:db8::7"])
def test_the_rule_for_other_addresses(address):
    with pytest.raises(OptionError, match="needs a token"):
        Access(address)
    with pytest.raises(Refusal):
        Access(address, TOKEN).require_token(Headers())
    Access(address, TOKEN).require_token(Headers(BEARER))
    for_all = Access(address, no_token=True)
    for_all.require_token(Headers())
    for_all.refuse_web_pages(Headers({"Host": "ocr.example"}))
    with pytest.raises(Refusal):
        for_all.refuse_web_pages(Headers({"Origin": "https://pages.example"}))
