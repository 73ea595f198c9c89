"""What a family of models must provide, and what it is given to load its networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fleetocr.concurrency.workers import Workers
from fleetocr.core.protocols import Detector, Padding, Recognizer, Thresholds
from fleetocr.models.specs import ModelSpec, Shortcuts
from fleetocr.models.store.fetch import NetworkFiles

if TYPE_CHECKING:
    from fleetocr.inference.network import Network
    from fleetocr.inference.signature import Shape


@dataclass(frozen=True, slots=True)
class Host:
    """Where and how a Reader's networks run."""

    device: str
    exact: bool
    workers: Workers

    def shortcuts(self, files: NetworkFiles) -> Shortcuts:
        return Shortcuts() if self._why_unmodified(files) else files.spec.shortcuts

    def open(self, files: NetworkFiles, takes: Shape, gives: Shape, threads: int = 1) -> Network:
        from fleetocr.inference.network import open_network

        reason = self._why_unmodified(files)
        return open_network(
            files.onnx, files.sha256, takes, gives, why_unfused=reason, device=self.device, threads=threads
        )

    def _why_unmodified(self, files: NetworkFiles) -> str:
        reasons = {
            "exact is set": self.exact,
            "these are not the published files": not files.known,
            "its accuracy in int8 was not measured": not files.spec.shortcuts.fused,
            "of the device option": self.device != "cpu",
        }
        return next((reason for reason, holds in reasons.items() if holds), "")


@dataclass(frozen=True, slots=True)
class Family:
    models: Sequence[str]
    # From one of those names, and language codes.
    choose: Callable[[str, tuple[str, ...]], ModelSpec]
    # From the files of `locate_model`. Its imports are late, so that only the family in use costs any.
    load: Callable[[ModelSpec, Sequence[NetworkFiles], Host], tuple[Detector, Recognizer]]
    padding: Padding
    thresholds: Thresholds
