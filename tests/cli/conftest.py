"""The command in a folder of its own, and pictures to give it."""

import pytest

from command import invoke
from drawing import draw


@pytest.fixture
def cli(tmp_path, model_dir, monkeypatch):
    monkeypatch.setenv("FLEETOCR_MODEL_DIR", str(model_dir))
    return lambda *arguments, **options: invoke(tmp_path, *arguments, **options)


@pytest.fixture
def read(cli):
    return lambda *arguments, **options: cli("read", "--model", "ppocr-tiny", *arguments, **options)


@pytest.fixture
def save(tmp_path):
    def save(name, *texts):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        first, *rest = map(draw, texts)
        first.save(path, **({"save_all": True, "append_images": rest} if rest else {}))
        return path

    return save
