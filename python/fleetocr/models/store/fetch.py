"""Finding a network's files, in the user's folder or the download cache."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fleetocr.concurrency.pool import Pool
from fleetocr.core.files import cache_dir, writing_atomically
from fleetocr.errors import ModelError
from fleetocr.models.specs import FileSpec, ModelSpec, NetworkSpec

type ModelDir = str | os.PathLike[str] | None


@dataclass(frozen=True, slots=True)
class NetworkFiles:
    spec: NetworkSpec
    onnx: Path
    # Of the ONNX file.
    sha256: str
    # Whether these are the published files, on which the spec's shortcuts were measured.
    known: bool
    root: Path

    @property
    def config(self) -> Path:
        assert self.spec.config, f"{self.spec.name} has no configuration file"
        return self.spec.path(self.root, self.spec.config)


def named_folder(model_dir: ModelDir) -> Path | None:
    """The folder that the user chose, if any. With one, nothing is downloaded."""
    named = model_dir or os.environ.get("FLEETOCR_MODEL_DIR")
    return Path(named).expanduser() if named else None


def models_root(model_dir: ModelDir) -> Path:
    return named_folder(model_dir) or cache_dir() / "models"


def locate(spec: NetworkSpec, model_dir: ModelDir = None) -> NetworkFiles:
    return locate_all([spec], model_dir)[0]


def locate_all(specs: Sequence[NetworkSpec], model_dir: ModelDir = None) -> list[NetworkFiles]:
    return _completed(specs, _examine_all(specs, models_root(model_dir)), model_dir)


def locate_model(
    spec: ModelSpec, model_dir: ModelDir = None, meanwhile: Callable[[], object] = tuple
) -> list[NetworkFiles]:
    """The files of `spec.networks`, and then the draft's if they are here and are the published ones.

    The draft is downloaded only along with another network, so that a full cache needs no connection.
    """
    root = models_root(model_dir)
    found = _examine_all(spec.with_draft, root, meanwhile)
    needed, drafts = found[: len(spec.networks)], found[len(spec.networks) :]
    networks = _completed(spec.networks, needed, model_dir)
    if spec.draft and networks != needed:
        # A mirror may hold only the networks that are needed.
        with suppress(ModelError):
            drafts = [fill(spec.draft, root)]
    return networks + [files for files in drafts if files and files.known]


def _examine_all(
    specs: Sequence[NetworkSpec], root: Path, meanwhile: Callable[[], object] = tuple
) -> list[NetworkFiles | None]:
    """Hashing is much of a warm start, so it is done side by side, and beside other work."""
    with closing(Pool(len(specs))) as pool:
        futures = [pool.submit(partial(examine, spec, root)) for spec in specs]
        meanwhile()
        return [future.result() for future in futures]


def _completed(
    specs: Sequence[NetworkSpec], found: Sequence[NetworkFiles | None], model_dir: ModelDir
) -> list[NetworkFiles]:
    root = models_root(model_dir)
    if not named_folder(model_dir):
        return [
            files if files and files.known else fill(spec, root)
            for spec, files in zip(specs, found, strict=True)
        ]
    for spec in specs:
        for file in spec.files:
            if not (path := spec.path(root, file)).is_file():
                raise ModelError(
                    f"{path} is missing. Nothing is downloaded when a model folder is named: fill it with "
                    f"`fleetocr models download --model-dir {root}` and the same model and languages, or "
                    f"copy the file from https://huggingface.co/{spec.repo}"
                )
    return [files for files in found if files]


def examine(spec: NetworkSpec, root: Path) -> NetworkFiles | None:
    """Hash a network's files under `root`. None if one is missing."""
    digests = [_digest(spec.path(root, file)) for file in spec.files]
    if not all(digests):
        return None
    known = all(
        map(_matches, spec.files, digests, [spec.path(root, file) for file in spec.files], strict=True)
    )
    return NetworkFiles(spec, spec.path(root, spec.onnx), digests[0], known, root)


def fill(spec: NetworkSpec, root: Path, *, replace_unknown: bool = True) -> NetworkFiles:
    """Download those of a network's files that `root` lacks."""
    for file in spec.files:
        path = spec.path(root, file)
        digest = _digest(path)
        if not digest or (replace_unknown and not _matches(file, digest, path)):
            from fleetocr.models.store.download import download

            download(spec, file, path)
    files = examine(spec, root)
    if files is None:
        raise ModelError(f"the files of {spec.name} were removed from {root} during the download")
    return files


def store_imported(spec: NetworkSpec, root: Path, onnx: bytes) -> Path:
    """Save a network that was converted from the publisher's checkpoint, so that it counts as known."""
    path = spec.path(root, spec.onnx)
    for target, content in ((path, onnx), (_receipt(path), hashlib.sha256(onnx).hexdigest().encode())):
        with writing_atomically(target) as file:
            file.write(content)
    return path


def _receipt(path: Path) -> Path:
    return path.with_suffix(".imported")


def _matches(file: FileSpec, digest: str, path: Path) -> bool:
    receipt = _receipt(path)
    return digest == file.sha256 or (receipt.is_file() and receipt.read_bytes() == digest.encode())


def _digest(path: Path) -> str:
    """A file's SHA-256, or an empty string if there is no such file."""
    try:
        with path.open("rb") as file:
            if path.suffix == ".yml":
                # Git on Windows rewrites line ends, which does not make it another model.
                return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError, NotADirectoryError:
        return ""
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
