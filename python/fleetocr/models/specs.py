"""How a model and its files are described."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Shortcuts:
    """The departures from a network's exact use that were measured to cost it no text."""

    # Run on native int8 layers.
    fused: bool = False
    # A recogniser sees a line at this share of its width.
    stretch: float = 1.0
    # It skips Chinese characters where each frame has a Latin class this many standard deviations ahead.
    lead_over_ideographs: float | None = None
    # Lines are cut out and padded in our own way, not as the publisher's program does.
    own_crops: bool = False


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
    detector: NetworkSpec
    recognizer: NetworkSpec
    languages: tuple[str, ...] = ()
    # A quicker recogniser that reads first. The model works without it.
    draft: NetworkSpec | None = None

    @property
    def networks(self) -> tuple[NetworkSpec, NetworkSpec]:
        return self.detector, self.recognizer

    @property
    def with_draft(self) -> tuple[NetworkSpec, ...]:
        return (*self.networks, self.draft) if self.draft else self.networks
