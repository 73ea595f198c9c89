"""Turning the .pth files that EasyOCR publishes into the ONNX files of a model folder."""

import hashlib
from pathlib import Path

from fleetocr.errors import ModelError
from fleetocr.models.easyocr.catalog import CRAFT, RECOGNIZERS
from fleetocr.models.specs import NetworkSpec
from fleetocr.models.store import fetch

# Each network's checkpoint and its MD5, which is the only checksum that EasyOCR publishes.
CHECKPOINTS = {
    "craft_mlt_25k": ("craft_mlt_25k.pth", "2f8227d2def4037cdb3b34389dcf9ec1"),
    "english_g2": ("english_g2.pth", "5864788e1821be9e454ec108d61b887d"),
    "latin_g2": ("latin_g2.pth", "469869130aad1a34e8f9086f4262bc59"),
    "zh_sim_g2": ("zh_sim_g2.pth", "b601ce7143293387d3ec4f41a66edc07"),
    "japanese_g2": ("japanese_g2.pth", "bad5146990ccb1272cb0908440fbe15e"),
    "korean_g2": ("korean_g2.pth", "befecf7b1ca2fffb5af814a51443682d"),
    "cyrillic_g2": ("cyrillic_g2.pth", "19f85f43d9128a89ac21b8d6a06973fe"),
    "telugu_g2": ("telugu.pth", "f7576012a3abe593950c47bfa1bd8ddc"),
    "kannada_g2": ("kannada.pth", "c240c97e4adb8773b53b3b3dec728627"),
}


def find_checkpoints(folder: Path) -> dict[NetworkSpec, Path]:
    paths = {spec: folder / CHECKPOINTS[spec.name][0] for spec in (CRAFT, *RECOGNIZERS)}
    return {spec: path for spec, path in paths.items() if path.is_file()}


def import_checkpoint(spec: NetworkSpec, checkpoint: Path, root: Path) -> Path:
    """Write a network's ONNX file under `root`, and give its path."""
    from fleetocr.models.easyocr import graphs
    from fleetocr.models.easyocr.checkpoint import read_checkpoint

    try:
        content = checkpoint.read_bytes()
        if hashlib.md5(content, usedforsecurity=False).hexdigest() != CHECKPOINTS[spec.name][1]:
            raise ModelError(
                f"{checkpoint} is not the file that EasyOCR publishes: its checksum differs, so it is "
                "damaged or was trained further. Only the published files can be imported"
            )
        build = graphs.craft if spec == CRAFT else graphs.recognizer
        return fetch.store_imported(spec, root, build(read_checkpoint(content)).SerializeToString())
    except OSError as error:
        raise ModelError(f"cannot import {checkpoint}: {error}") from error
