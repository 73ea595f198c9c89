import shutil
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from command import FLEETOCR, invoke, run
from drawing import draw
from fleetocr import ModelError, Reader
from fleetocr.cli.recipe import recipe
from fleetocr.integrations.easyocr import storage
from fleetocr.models.registry import choose
from fleetocr.models.store.fetch import locate, locate_all, locate_model

TINY, SMALL = choose("ppocr-tiny"), choose("ppocr-small")


class Hub(BaseHTTPRequestHandler):
    """Serves the test weights at the hub's URLs, behind a redirect as the hub does."""

    def do_GET(self):
        server, token = self.server, self.headers["Authorization"]
        server.requests.append(self.path)
        server.tokens.add(token)
        server.published_early |= any(server.cache.rglob(self.path.rpartition("/")[2]))
        if token != server.wanted_token:
            return self.send_error(401)
        if "/resolve/" in self.path:
            _, _, repo, _, _, name = self.path.split("/")
            self.send_response(302)
            self.send_header("Location", f"/{repo}/{name}")
            return self.end_headers()
        fault = server.passing_faults.pop() if server.passing_faults else server.fault
        if fault == "hang up":
            return
        if status := {"refuse": 403, "limit": 429}.get(fault):
            return self.send_error(status)
        content = (server.folder / self.path[1:]).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        faulty = {"cut": content[:500], "stall": content[:500], "corrupt": content[::-1]}
        self.wfile.write(faulty.get(fault, content))
        if fault == "stall":
            server.finished.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(model_dir, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.folder, server.requests, server.fault, server.finished = model_dir, [], None, threading.Event()
    server.passing_faults, server.tokens, server.wanted_token = [], set(), None
    server.cache, server.published_early = tmp_path / "cache", False
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    endpoint = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("FLEETOCR_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ENDPOINT", endpoint)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("HF_TOKEN", "saved")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    # huggingface_hub read the environment when this process imported it.
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def waits(monkeypatch):
    """The pauses between huggingface_hub's attempts, which are noted and skipped."""
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    return waits


def files_under(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_a_download_uses_the_pinned_revision_and_happens_once(hub, model_dir):
    files = locate(TINY.detector)
    assert sorted(files.root.rglob("*")) == [files.onnx.parent, files.onnx, files.config]
    assert files.known
    assert files.onnx.read_bytes() == locate(TINY.detector, model_dir).onnx.read_bytes()
    assert hub.requests[0] == f"/{TINY.detector.repo}/resolve/{TINY.detector.revision}/inference.onnx"
    hub.requests.clear()
    assert locate(TINY.detector) == files
    assert hub.requests == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("refuse", "403"),
        ("limit", "429"),
        ("cut", "complete"),
        ("corrupt", "SHA-256"),
        ("stall", "timed out"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(hub, waits, tmp_path, monkeypatch, fault, cause):
    hub.fault = fault
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.2 if fault == "stall" else 60)
    with pytest.raises(ModelError, match=rf"(?s){cause}.*FLEETOCR_MODEL_DIR"):
        locate_all(TINY.networks)
    assert files_under(tmp_path) == []
    assert not hub.published_early


@pytest.mark.parametrize("fault", ["limit", "hang up", "cut", "stall"])
def test_a_download_survives_a_passing_fault(hub, waits, monkeypatch, fault):
    hub.passing_faults = [fault]
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 1)
    assert locate(TINY.detector).known
    assert waits and not hub.published_early


def test_with_no_network_the_message_comes_after_few_attempts(hub, waits, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(
            f":{hub.server_port}", f":{deaf.getsockname()[1]}"
        )
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        with pytest.raises(ModelError, match=r"(?s)could not be downloaded.*FLEETOCR_MODEL_DIR"):
            locate_all(TINY.networks)
    assert sum(waits) <= 10


PROGRESS = """
import io, sys
from fleetocr.models.store import fetch
from fleetocr.models import registry
class Terminal(io.StringIO):
    def isatty(self): return True
sys.stderr = terminal = Terminal() if sys.argv[1] == "terminal" else None
fetch.locate(registry.choose("ppocr-tiny").detector)
print(terminal and terminal.getvalue())
"""


@pytest.mark.parametrize(
    ("stderr", "switch", "shown"), [("terminal", None, True), ("terminal", "1", False), ("none", None, False)]
)
def test_a_terminal_shows_progress_unless_told_not_to(hub, stderr, switch, shown):
    output = run(sys.executable, "-c", PROGRESS, stderr, env={"HF_HUB_DISABLE_PROGRESS_BARS": switch})
    assert ("tiny_det.onnx" in output and "/1.78M" in output) == shown


def test_the_hubs_offline_switch_is_honoured(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="offline"):
        locate(TINY.detector)
    assert hub.requests == []


def test_a_public_model_is_fetched_without_the_saved_token_which_may_be_stale(hub):
    assert locate(TINY.detector).known
    assert hub.tokens == {None}


def test_a_mirror_that_wants_the_token_gets_it_unless_it_is_withheld(hub, monkeypatch):
    hub.wanted_token = "Bearer saved"
    assert locate(TINY.detector).known
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    with pytest.raises(ModelError, match="401"):
        locate(TINY.recognizer)


def test_a_damaged_download_is_never_handed_out(hub):
    path = locate(TINY.detector).onnx
    whole = path.read_bytes()
    path.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    hub.fault = "refuse"
    with pytest.raises(ModelError, match="is damaged"):
        locate(TINY.detector)
    hub.fault = None
    assert locate(TINY.detector).onnx.read_bytes() == whole


def test_a_named_folder_means_no_network(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("FLEETOCR_MODEL_DIR", str(tmp_path))
    with pytest.raises(ModelError, match=r"inference\.onnx is missing.*models download"):
        locate(TINY.detector)
    assert hub.requests == []


def test_changed_files_in_a_folder_are_unknown_but_changed_line_ends_are_not(model_dir, tmp_path):
    source = locate(TINY.detector, model_dir).onnx.parent
    shutil.copytree(source, tmp_path / source.name)
    config = locate(TINY.detector, tmp_path).config
    config.write_bytes(config.read_bytes().replace(b"\n", b"\r\n"))
    assert locate(TINY.detector, tmp_path).known
    config.write_bytes(config.read_bytes().replace(b"0.4", b"0.5"))
    assert not locate(TINY.detector, tmp_path).known


def test_models_download_readies_the_cache_for_a_read_that_fetches_and_writes_nothing(hub, tmp_path):
    assert run(*FLEETOCR, "models", "download", "--model", "ppocr-tiny").count("ready") == 2
    draw("river market").save(tmp_path / "page.png")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    hub.requests.clear()
    assert run(*FLEETOCR, "read", "--model", "ppocr-tiny", tmp_path / "page.png") == "river market\n"
    assert hub.requests == []
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_models_download_fills_a_folder_but_keeps_the_users_own_files(hub, model_dir, tmp_path):
    config = TINY.detector.path(tmp_path, TINY.detector.config)
    config.parent.mkdir()
    config.write_bytes(own := locate(TINY.detector, model_dir).config.read_bytes() + b"# tuned\n")
    result = invoke(tmp_path, "models", "download", "--model", "ppocr-tiny", "--model-dir", ".")
    assert result.exit_code == 0
    assert "unknown hash" in result.stdout
    assert config.read_bytes() == own
    assert locate(TINY.recognizer, tmp_path).known


def test_a_truncated_file_in_a_folder_is_named(model_dir, tmp_path):
    for files in locate_all(TINY.networks, model_dir):
        copy = shutil.copytree(files.onnx.parent, tmp_path / files.onnx.parent.name) / files.onnx.name
    copy.write_bytes(copy.read_bytes()[:100_000])
    with pytest.raises(ModelError, match="tiny_rec_onnx"):
        Reader(model="ppocr-tiny", model_dir=tmp_path)


def test_a_first_download_fetches_the_draft_too(hub):
    assert [files.spec for files in locate_model(SMALL)] == [*SMALL.networks, TINY.recognizer]


def test_the_easyocr_stand_in_fetches_the_draft_only_along_with_the_rest(hub, tmp_path):
    *_, draft = first = storage.locate_model(SMALL, tmp_path / "kept", download=True)
    assert [files.spec for files in first] == list(SMALL.with_draft)
    draft.onnx.unlink()
    hub.requests.clear()
    assert storage.locate_model(SMALL, tmp_path / "kept", download=True) == first[:2]
    assert hub.requests == []


@pytest.mark.parametrize("named", [False, True], ids=["cache", "folder"])
def test_the_small_networks_alone_read_offline_until_the_draft_is_added(
    reader, cache_dir, hub, model_dir, tmp_path, monkeypatch, named
):
    """It borrows the plans that were made for `reader`."""
    shutil.copytree(cache_dir / "plans", tmp_path / "cache/plans", ignore=shutil.ignore_patterns(".*"))
    root = tmp_path / "cache/models"
    for folder in model_dir.glob("*small*"):
        shutil.copytree(folder, root / folder.name)
    if named:
        monkeypatch.setenv("FLEETOCR_MODEL_DIR", str(root))
    options = {"model": SMALL.name, "languages": None, "model_dir": None, "pages": None}
    before = recipe(options)
    assert Reader().read(draw("river market")).text == "river market"
    doctor = invoke(tmp_path, "doctor")
    assert doctor.exit_code == 0 and "missing, so reading is slower" in doctor.stdout
    assert "after a draft" not in doctor.stdout
    assert hub.requests == []

    assert invoke(tmp_path, "models", "download").exit_code == 0
    assert all("tiny_rec" in request for request in hub.requests)
    assert "after a draft" in invoke(tmp_path, "doctor").stdout
    assert recipe(options) != before


def test_a_draft_of_another_hash_is_not_used(model_dir, tmp_path):
    for files in locate_model(SMALL, model_dir):
        copy = shutil.copytree(files.onnx.parent, tmp_path / files.onnx.parent.name) / files.onnx.name
    copy.write_bytes(b"tuned")
    assert [files.spec for files in locate_model(SMALL, tmp_path)] == list(SMALL.networks)
