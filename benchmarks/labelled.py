"""Folders of images with their labels, as compare.py describes them."""

import json

import harness

RENDERED = {
    "pages": {"width": 1240, "height": 1754, "size": 24, "face": "DejaVuSerif"},
    "receipts": {"width": 420, "height": 800, "size": 18, "face": "DejaVuSansMono"},
    "regions": {"width": 475, "height": 58, "size": 15},
}


def render_set(folder):
    for category, shape in RENDERED.items():
        (folder / category).mkdir()
        for seed in range(3):
            image, text = harness.render(**shape, seed=seed)
            image.save(folder / category / f"{seed}.png")
            (folder / category / f"{seed}.json").write_text(
                json.dumps({"text": text, "case_sensitive": True})
            )
    return folder


def labelled_images(folder, pattern="*/*"):
    return [
        path
        for path in sorted(folder.glob(pattern))
        if path.suffix != ".json" and path.with_suffix(".json").exists()
    ]


def label_of(image):
    return json.loads(image.with_suffix(".json").read_bytes())
