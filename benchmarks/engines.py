"""Each engine behind one call, from an encoded file to lines, served from a process of its own.

The peers' interpreter runs this file too, so it imports only the standard library at the top.
"""

import io
import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path


def fleetocr(**options):
    import fleetocr
    from fleetocr import _native

    reader = fleetocr.Reader(**options)

    def read(data, category):
        read.page = reader.read(data)
        return [(line.text, line.quad) for line in read.page.lines]

    return read, f"fleetocr {fleetocr.__version__} on {_native.active_isa()}, {_versions('onnxruntime')}"


def fleetocr_v5(**options):
    """The architecture of the per-script recognisers, on the only weights of it that a wheel holds."""
    import harness  # noqa: F401  It puts tests/ on the path.
    import weights

    with weights.v5_for_korean():
        return fleetocr(languages=["ko"], **options)


def faster_paddle(size):
    import faster_paddle

    # By default it enlarges small pictures, which costs time and gains no words.
    engine = faster_paddle.OcrEngine(model_size=size, det_min_side=0)

    def read(data, category):
        boxes = engine.ocr(data)["bounds"].values()
        return [(box["text"], [box["topLeftCoord"], box["bottomRightCoord"]]) for box in boxes]

    return read, _versions("faster-paddle")


def rapidocr(runtime):
    # Importing OpenVINO sends usage reports, unless its telemetry package cannot be imported.
    sys.modules["openvino_telemetry"] = None
    from rapidocr import EngineType, RapidOCR

    stages = {f"{stage}.engine_type": EngineType(runtime) for stage in ("Det", "Cls", "Rec")}
    # Its angle classifier costs time, and turns some upright lines over.
    engine = RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False, **stages})

    def read(data, category):
        result = engine(data)
        texts = getattr(result, "txts", None)
        return list(zip(texts, result.boxes.tolist(), strict=True)) if texts else []

    return read, _versions("rapidocr", runtime)


def tesseract():
    import tesserocr
    from PIL import Image

    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=True).stdout
    tessdata = re.search('"(.+)"', listing)[1]
    # Tesseract must be told the language, and the category's name is all that gives it.
    languages = {"chinese": "chi_sim", "french": "fra"}
    load = cache(lambda language: tesserocr.PyTessBaseAPI(tessdata, language))
    apis = {category: load(code) for category, code in languages.items() if code in listing.split()}
    level = tesserocr.RIL.TEXTLINE

    def read(data, category):
        api = apis.get(category) or load("eng")
        api.SetImage(Image.open(io.BytesIO(data)))
        api.Recognize()
        return [
            (line.GetUTF8Text(level).strip(), [box[:2], box[2:]])
            for line in tesserocr.iterate_level(api.GetIterator(), level)
            if (box := line.BoundingBox(level)) and not line.Empty(level)
        ]

    return read, f"{tesserocr.tesseract_version().splitlines()[0]} ({', '.join(['english', *apis])})"


def easyocr_stand_in(**options):
    from fleetocr import __version__
    from fleetocr.integrations import easyocr

    return _readtext(
        easyocr.Reader(["en"], gpu=False, **options)
    ), f"fleetocr {__version__}, {_versions('onnxruntime')}"


def easyocr(**options):
    import easyocr

    reader = easyocr.Reader(
        ["en"], False, os.environ["EASYOCR_CHECKPOINTS"], download_enabled=False, **options
    )
    return _readtext(reader), _versions("easyocr", "torch")


def _readtext(reader):
    return lambda data, category: [
        (text, [[float(x), float(y)] for x, y in box]) for box, text, _ in reader.readtext(data)
    ]


def _versions(*packages):
    return ", ".join(f"{package} {version(package)}" for package in packages)


ENGINES = {
    "fleetocr": fleetocr,
    "fleetocr-tiny": partial(fleetocr, model="ppocr-tiny"),
    "fleetocr-exact": partial(fleetocr, exact=True),
    "faster-paddle": partial(faster_paddle, "small"),
    "faster-paddle-tiny": partial(faster_paddle, "tiny"),
    "rapidocr-ort": partial(rapidocr, "onnxruntime"),
    "rapidocr-openvino": partial(rapidocr, "openvino"),
    "tesseract": tesseract,
}
# With those that run only by name.
ALL_ENGINES = ENGINES | {
    "fleetocr-v5": fleetocr_v5,
    "fleetocr-v5-exact": partial(fleetocr_v5, exact=True),
    "easyocr": easyocr,
    "easyocr-float": partial(easyocr, quantize=False),
    "fleetocr-easyocr": easyocr_stand_in,
    "fleetocr-easyocr-exact": partial(easyocr_stand_in, exact=True),
    "fleetocr-easyocr-on-ppocr": partial(easyocr_stand_in, model="ppocr-small"),
}


class Engine:
    """An engine in a child process. `name@isa` forces one of fleetocr's instruction sets."""

    def __init__(self, name, peer_python=sys.executable):
        base, _, isa = name.partition("@")
        if base not in ALL_ENGINES:
            raise SystemExit(f"there is no engine {base!r}; choose from {', '.join(ENGINES)}")
        self.name = name
        self._process = subprocess.Popen(
            [sys.executable if base.startswith("fleetocr") else peer_python, __file__, base],
            env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"} | ({"FLEETOCR_ISA": isa} if isa else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.versions = self._answer()

    def read(self, path):
        """Gives `seconds`, `peak_mb`, and `lines` as pairs of text and corner points.

        fleetocr also gives `words`, each with the confidence of its least sure character.
        """
        print(json.dumps(str(path)), file=self._process.stdin, flush=True)
        return self._answer()

    def _answer(self):
        return json.loads(self._process.stdout.readline() or sys.exit(f"{self.name} failed: see above"))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.communicate()


def peak_mb(pid="self"):
    """The high-water mark of resident memory. Unlike ru_maxrss, it owes nothing to the parent's."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def reset_peak():
    # Where this is refused, the peak stays that of the whole run so far.
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def _wait_until_idle():
    """Some engines' threads spin after a call, which would slow the engine whose turn is next."""
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.002:
            return


def _serve(name):
    # Whatever an engine prints goes to standard error, and not among the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    read, versions = ALL_ENGINES[name]()
    print(json.dumps(versions), file=answers)
    for request in sys.stdin:
        path = Path(json.loads(request))
        data = path.read_bytes()
        reset_peak()
        start = time.perf_counter()
        lines = read(data, path.parent.name)
        seconds = time.perf_counter() - start
        _wait_until_idle()
        answer = {"seconds": seconds, "peak_mb": peak_mb(), "lines": lines}
        if hasattr(read, "page"):
            words = (word for line in read.page.lines for word in line.words)
            answer["words"] = [(word.text, min(char.confidence for char in word.chars)) for word in words]
        print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    _serve(sys.argv[1])
