"""What a network's inference.yml says about running it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetocr.errors import ModelError


@dataclass(frozen=True, slots=True)
class DetectorConfig:
    # The network takes pixel * scale + offset, in the order blue, green, red.
    scale: tuple[float, ...]
    offset: tuple[float, ...]
    threshold: float
    min_score: float
    unclip: float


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
