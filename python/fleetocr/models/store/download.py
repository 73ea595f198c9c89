"""Fetching one pinned file from Hugging Face."""

import hashlib
import io
import sys
from pathlib import Path

from huggingface_hub import hf_hub_url
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import disable_progress_bars, get_token_to_send  # type: ignore[attr-defined]

from fleetocr.core.files import writing_atomically
from fleetocr.errors import ModelError
from fleetocr.models.specs import FileSpec, NetworkSpec


def download(spec: NetworkSpec, file: FileSpec, path: Path) -> None:
    url = hf_hub_url(spec.repo, file.name, revision=spec.revision)
    try:
        with writing_atomically(path) as output:
            content = _content(url, label=f"{spec.name}{path.suffix}")
            if (digest := hashlib.sha256(content).hexdigest()) != file.sha256:
                raise ModelError(f"its SHA-256 is {digest}, not the pinned {file.sha256}")
            output.write(content)
    # The hub's HTTP library, and so the type of its errors, differs between huggingface_hub versions.
    except Exception as error:
        damaged = f"{path} is damaged, and " if path.is_file() else ""
        raise ModelError(
            f"{damaged}{url} could not be downloaded: {str(error).strip() or type(error).__name__}\n"
            f"To work without the hub, put the file at {spec.path(Path('DIR'), file)} and name DIR with "
            "model_dir=, --model-dir or FLEETOCR_MODEL_DIR. `fleetocr models download --model-dir DIR` "
            "fills such a folder on a machine that reaches the hub."
        ) from error


def _content(url: str, label: str) -> bytes:
    try:
        return _get(url, label, {})
    except HfHubHTTPError as refusal:
        # A stale token gets even a public file refused, so one is sent only when needed, as by a mirror.
        if not (token := get_token_to_send(None)):
            raise
        try:
            return _get(url, label, {"Authorization": f"Bearer {token}"})
        except HfHubHTTPError as error:
            raise ModelError(f"{str(refusal).strip()}\nWith your token: {error}") from error


def _get(url: str, label: str, headers: dict[str, str]) -> bytes:
    if sys.stderr is None:
        # A windowed program has nowhere to draw the bar.
        disable_progress_bars("huggingface_hub.http_get")
    content = io.BytesIO()
    # This is hf_hub_download's transfer, without the look-up before it, which retries for six minutes
    # behind a silent firewall, and without Xet, which HF_HUB_DOWNLOAD_TIMEOUT does not reach.
    http_get(url, content, headers=headers, displayed_filename=label)
    return content.getvalue()
