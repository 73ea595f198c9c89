"""Fetching one pinned file from Hugging Face."""

import hashlib
import sys
from pathlib import Path

from huggingface_hub import get_session, hf_hub_url
from huggingface_hub.utils import get_token_to_send  # type: ignore[attr-defined]
from tqdm import tqdm

from fleetocr.errors import ModelError
from fleetocr.files import writing_atomically
from fleetocr.models.specs import FileSpec, NetworkSpec

PATIENCE_SECONDS = 8.0


def download(spec: NetworkSpec, file: FileSpec, path: Path) -> None:
    url = hf_hub_url(spec.repo, file.name, revision=spec.revision)
    try:
        _stream(url, file.sha256, path, label=f"{spec.name}{path.suffix}")
    # The hub's HTTP library, and so the type of its errors, differs between huggingface_hub versions.
    except Exception as error:
        damaged = f"{path} is damaged, and " if path.is_file() else ""
        raise ModelError(
            f"{damaged}{url} could not be downloaded: {str(error) or type(error).__name__}\n"
            f"To work without the hub, put the file at {spec.path(Path('DIR'), file)} and name DIR with "
            "model_dir=, --model-dir or FLEETOCR_MODEL_DIR. `fleetocr models download --model-dir DIR` "
            "fills such a folder on a machine that reaches the hub."
        ) from error


def _stream(url: str, sha256: str, path: Path, label: str) -> None:
    # hf_hub_download would retry for minutes, let the environment override its timeout, and publish
    # the file before it can be checked. The hub's client still brings proxies and HF_HUB_OFFLINE.
    token = get_token_to_send(None)
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with get_session().stream("GET", url, headers=headers, timeout=PATIENCE_SECONDS) as response:
        if response.status_code != 200:
            raise ModelError(f"the server answered {response.status_code} {response.reason_phrase}")
        size = int(response.headers.get("Content-Length", 0)) or None
        digest = hashlib.sha256()
        # A windowed program has no standard error for the bar.
        with (
            writing_atomically(path) as output,
            tqdm(
                desc=label, total=size, unit="B", unit_scale=True, leave=False, disable=sys.stderr is None
            ) as bar,
        ):
            for chunk in response.iter_bytes():
                digest.update(chunk)
                bar.update(output.write(chunk))
            if digest.hexdigest() != sha256:
                raise ModelError(f"its SHA-256 is {digest.hexdigest()}, not the pinned {sha256}")
