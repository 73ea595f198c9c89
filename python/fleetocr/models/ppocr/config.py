"""What a network's inference.yml says about running it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetocr.errors import ModelError
from fleetocr.inference.fusion import cached
from fleetocr.models.store.fetch import NetworkFiles


@dataclass(frozen=True, slots=True)
class DetectorConfig:
    # The network takes pixel * scale + offset, in the order blue, green, red.
    scale: Sequence[float]
    offset: Sequence[float]
    threshold: float
    min_score: float
    unclip: float


def detector_config_of(files: NetworkFiles) -> DetectorConfig:
    return _remembered(files, read_detector_config)


def alphabet_of(files: NetworkFiles) -> Sequence[str]:
    return _remembered(files, read_alphabet)


def _remembered[Value](files: NetworkFiles, read: Callable[[Path], Value]) -> Value:
    """Importing and parsing YAML would be a third of a warm start."""
    if not files.known:
        return read(files.config)
    return cached(f"{files.sha256}-config", lambda: read(files.config), lambda value: value, [DetectorConfig])


def read_detector_config(path: Path) -> DetectorConfig:
    with _parsing(path) as config:
        steps = {
            name: step for entry in config["PreProcess"]["transform_ops"] for name, step in entry.items()
        }
        means, deviations = (steps["NormalizeImage"][key] for key in ("mean", "std"))
        return DetectorConfig(
            tuple(1 / (255 * deviations[channel]) for channel in range(3)),
            tuple(-means[channel] / deviations[channel] for channel in range(3)),
            *(float(config["PostProcess"][key]) for key in ("thresh", "box_thresh", "unclip_ratio")),
        )


def read_alphabet(path: Path) -> tuple[str, ...]:
    """The blank, the listed characters, and the space."""
    with _parsing(path) as config:
        return ("", *map(str, config["PostProcess"]["character_dict"]), " ")


@contextmanager
def _parsing(path: Path) -> Iterator[Any]:
    import yaml

    try:
        yield yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError) as error:
        raise ModelError(f"{path} is damaged, or is not this network's configuration: {error!r}") from error
