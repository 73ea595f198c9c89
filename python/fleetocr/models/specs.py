"""How a model and its files are described."""

from dataclasses import dataclass, field
from pathlib import Path

from fleetocr.models.shortcuts import Shortcuts


@dataclass(frozen=True, slots=True)
class FileSpec:
    name: str
    sha256: str


@dataclass(frozen=True, slots=True)
class NetworkSpec:
    """One network, as a Hugging Face repository publishes it."""

    name: str
    repo: str
    revision: str
    onnx: FileSpec
    config: FileSpec | None = None
    shortcuts: Shortcuts = field(default_factory=Shortcuts)

    @property
    def files(self) -> tuple[FileSpec, ...]:
        return (self.onnx, self.config) if self.config else (self.onnx,)

    def path(self, root: Path, file: FileSpec) -> Path:
        """Where a file lies in a folder of models, which mirrors the repositories."""
        return root / self.repo.partition("/")[2] / file.name


@dataclass(frozen=True, slots=True)
class ModelSpec:
    name: str
    family: str
    detector: NetworkSpec
    recognizer: NetworkSpec
    languages: tuple[str, ...] = ()

    @property
    def networks(self) -> tuple[NetworkSpec, NetworkSpec]:
        return self.detector, self.recognizer
