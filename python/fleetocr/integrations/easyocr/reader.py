"""EasyOCR's `Reader`. Parameters keep its names and order, so some are accepted and have nothing to do."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.geometry import Box, check_proportions
from fleetocr.core.scripts import may_hold_cjk
from fleetocr.errors import OptionError
from fleetocr.integrations.easyocr import engines, output, storage
from fleetocr.integrations.easyocr.images import pixels_of
from fleetocr.models.easyocr.catalog import scripts
from fleetocr.models.easyocr.detector import Detection
from fleetocr.models.easyocr.grouping import Corners, Grouping
from fleetocr.models.easyocr.recognizer import LineRecognizer, Retry
from fleetocr.models.family import Host
from fleetocr.models.registry import MODELS, choose
from fleetocr.models.store.fetch import ModelDir
from fleetocr.recognition.alphabet import Alphabet
from fleetocr.runtime.devices import first_usable
from fleetocr.sources import Source

# EasyOCR's codes that PP-OCR spells differently.
_ISO_CODES = {
    "ch_sim": "zh",
    "ch_tra": "zh",
    "rs_cyrillic": "sr",
    "rs_latin": "hr",
    "ava": "av",
    "che": "ce",
    "tjk": "tg",
}


class Reader:
    def __init__(
        self,
        lang_list: Sequence[str],
        gpu: bool | str = True,
        model_storage_directory: ModelDir = None,
        user_network_directory: ModelDir = None,
        detect_network: str = "craft",
        recog_network: str = "standard",
        download_enabled: bool = True,
        detector: bool = True,
        recognizer: bool = True,
        verbose: bool = True,
        quantize: bool = True,
        cudnn_benchmark: bool = False,
        *,
        model: str = "easyocr",
        exact: bool = False,
    ) -> None:
        """`model` may name any of fleetocr's. `exact=True` is another way to say `quantize=False`."""
        if model != "easyocr" and not isinstance(lang_list, str):
            lang_list = [_ISO_CODES.get(code, code) for code in lang_list]
        spec = choose(model, lang_list)
        _check("detect_network", detect_network, ["craft"])
        _check("recog_network", recog_network, ["standard", spec.recognizer.name])
        self._workers = Workers()
        self._always_greedy = spec.recognizer.name == "zh_sim_g2"
        self._cjk = may_hold_cjk(spec.languages)
        files = storage.locate_model(spec, model_storage_directory, download_enabled)
        self.device = first_usable(gpu if isinstance(gpu, str) else ["cuda", "cpu"] if gpu else "cpu")
        self._detector, self._recognizer = MODELS[model].load(
            spec, files, Host(self.device, exact or not quantize, self._workers)
        )
        self._alphabet = Alphabet(self._recognizer.alphabet)
        self.character = "".join(self._recognizer.alphabet)
        script = scripts().get(spec.recognizer.name)
        self.lang_char = script.spelling(spec.languages) if script else self.character
        self.model_lang = spec.recognizer.name.removesuffix("_g2").replace("zh_sim", "chinese_sim")

    def readtext(
        self,
        image: Source,
        decoder: str = "greedy",
        beamWidth: int = 5,
        batch_size: int = 1,
        workers: int = 0,
        allowlist: Sequence[str] | None = None,
        blocklist: Sequence[str] | None = None,
        detail: int = 1,
        rotation_info: Sequence[int] | None = None,
        paragraph: bool = False,
        min_size: float = 20,
        contrast_ths: float = 0.1,
        adjust_contrast: float = 0.5,
        filter_ths: float = 0.003,
        text_threshold: float = 0.7,
        low_text: float = 0.4,
        link_threshold: float = 0.4,
        canvas_size: float = 2560,
        mag_ratio: float = 1.0,
        slope_ths: float = 0.1,
        ycenter_ths: float = 0.5,
        height_ths: float = 0.5,
        width_ths: float = 0.5,
        y_ths: float = 0.5,
        x_ths: float = 1.0,
        add_margin: float = 0.1,
        threshold: float = 0.2,
        bbox_min_score: float = 0.2,
        bbox_min_size: int = 3,
        max_candidates: int = 0,
        output_format: str = "standard",
    ) -> list[Any]:
        """A (box, text, confidence) tuple for each line, unless the options ask for another shape."""
        picture = _as_opencv_array(pixels_of(image))
        (level,), (tilted,) = self.detect(
            picture, min_size, text_threshold, low_text, link_threshold, canvas_size, mag_ratio,
            slope_ths, ycenter_ths, height_ths, width_ths, add_margin,
        )  # fmt: skip
        return self.recognize(
            picture, level, tilted, decoder, beamWidth, batch_size, workers, allowlist, blocklist, detail,
            rotation_info, paragraph, contrast_ths, adjust_contrast, filter_ths, y_ths, x_ths,
            output_format=output_format,
        )  # fmt: skip

    def readtext_batched(
        self,
        image: Source | list[Source],
        n_width: int | None = None,
        n_height: int | None = None,
        *arguments: Any,
        **options: Any,
    ) -> list[list[Any]]:
        """`readtext` on each image, resized first if both sizes are given. The other parameters are its."""

        def read(source: Source) -> list[Any]:
            if n_width is not None and n_height is not None and _is_batch(image):
                source = _as_opencv_array(_resized(pixels_of(source), n_width, n_height))
            return self.readtext(source, *arguments, **options)

        return self._workers.map(read, _batch(image))

    def detect(
        self,
        img: Source,
        min_size: float = 20,
        text_threshold: float = 0.7,
        low_text: float = 0.4,
        link_threshold: float = 0.4,
        canvas_size: float = 2560,
        mag_ratio: float = 1.0,
        slope_ths: float = 0.1,
        ycenter_ths: float = 0.5,
        height_ths: float = 0.5,
        width_ths: float = 0.5,
        add_margin: float = 0.1,
        reformat: bool = True,
        optimal_num_chars: None = None,
        threshold: float = 0.2,
        bbox_min_score: float = 0.2,
        bbox_min_size: int = 3,
        max_candidates: int = 0,
    ) -> tuple[list[list[list[int]]], list[list[Corners]]]:
        """For each image, the level boxes as [x_min, x_max, y_min, y_max], and the tilted ones' corners."""
        _check("optimal_num_chars", optimal_num_chars, [None])
        _check_positive(canvas_size=canvas_size, mag_ratio=mag_ratio)
        detection = Detection(text_threshold, low_text, link_threshold, canvas_size, mag_ratio)
        grouping = Grouping(slope_ths, ycenter_ths, height_ths, width_ths, add_margin)
        all_level, all_tilted = [], []
        for source in _batch(img):
            level, tilted = engines.find_lines(self._detector, pixels_of(source), detection, grouping)
            large = (box for box in level if _extent(box.corners) > (min_size or 0))
            all_level.append([[box.left, box.right, box.top, box.bottom] for box in large])
            all_tilted.append([corners for corners in tilted if _extent(corners) > (min_size or 0)])
        return all_level, all_tilted

    def recognize(
        self,
        img_cv_grey: Source,
        horizontal_list: Sequence[Sequence[int]] | None = None,
        free_list: Sequence[Corners] | None = None,
        decoder: str = "greedy",
        beamWidth: int = 5,
        batch_size: int = 1,
        workers: int = 0,
        allowlist: Sequence[str] | None = None,
        blocklist: Sequence[str] | None = None,
        detail: int = 1,
        rotation_info: Sequence[int] | None = None,
        paragraph: bool = False,
        contrast_ths: float = 0.1,
        adjust_contrast: float = 0.5,
        filter_ths: float = 0.003,
        y_ths: float = 0.5,
        x_ths: float = 1.0,
        reformat: bool = True,
        output_format: str = "standard",
    ) -> list[Any]:
        """Read the boxes that `detect` gave for one image. With no boxes, the image is one line."""
        _check("decoder", decoder, engines.DECODERS)
        _check("output_format", output_format, output.FORMATS)
        _check_positive(Integral, beamWidth=beamWidth)
        for angle in rotation_info or ():
            _check("an angle of rotation_info", angle, range(-270, 361, 90))
        pixels = pixels_of(img_cv_grey)
        height, width = pixels.shape[:2]
        if horizontal_list is None and free_list is None:
            horizontal_list = [[0, width, 0, height]]
        level, tilted = _checked_boxes(horizontal_list, free_list, width, height)
        decoder = "greedy" if self._always_greedy else decoder
        allowed, retry = self._mask(allowlist, blocklist), Retry(contrast_ths, adjust_contrast)
        turns = list(dict.fromkeys(int(angle) // 90 % 4 for angle in (0, *(rotation_info or ()))))
        quads = np.array(level + tilted, np.float32).reshape(-1, 4, 2)
        check_proportions(quads)
        readings = self._read(pixels, quads, engines.Decoding(allowed, decoder, beamWidth, retry, turns))
        results = [(box, *reading) for box, reading in zip(level + tilted, readings, strict=True)]
        if output_format == "free_merge" and detail != 0 and not paragraph:
            return output.merge_tilted(results[: len(level)], results[len(level) :])
        if rotation_info:
            results.sort(key=lambda result: result[0][0][1])
        return output.formatted(
            output.paragraphs(results, x_ths, y_ths) if paragraph else results, detail, output_format
        )

    def _read(self, pixels: Pixels, quads: Quads, decoding: engines.Decoding) -> list[tuple[str, float]]:
        if isinstance(self._recognizer, LineRecognizer):
            return engines.read_with_easyocr(self._recognizer, pixels, quads, decoding, self._workers)
        with self._workers.working():
            return engines.read_with_ppocr(self._recognizer, pixels, quads, decoding, self._cjk)

    def _mask(self, allowlist: Sequence[str] | None, blocklist: Sequence[str] | None) -> Mask | None:
        """EasyOCR lets an allow-list override a block-list, bar the space, and name unknown characters."""
        barred = set(self.character) - set("".join(allowlist)) if allowlist else blocklist or ""
        mask = self._alphabet.mask(None, "".join(barred))
        return np.ones(len(self._recognizer.alphabet), bool) if allowlist and mask is None else mask


def _check(name: str, value: object, supported: Sequence[object]) -> None:
    if value not in supported:
        raise OptionError(f"{name} must be {' or '.join(map(repr, supported))}; {value!r} is not supported")


def _check_positive(kind: type = Real, /, **options: float) -> None:
    for name, value in options.items():
        if not (isinstance(value, kind) and value > 0):
            raise OptionError(
                f"{name} must be a positive {'whole ' * (kind is Integral)}number; got {value!r}"
            )


def _checked_boxes(level: Any, tilted: Any, width: int, height: int) -> tuple[list[Corners], list[Corners]]:
    """The corners of each box, less the level ones that hold no pixel."""
    expected = (
        "horizontal_list must hold [x_min, x_max, y_min, y_max] boxes, and free_list four [x, y] points each"
    )
    try:
        boxes = [
            Box(int(left), int(top), int(right), int(bottom)).within(Box(0, 0, width, height))
            for left, right, top, bottom in (() if level is None else level)
        ]
        corners = [] if tilted is None else list(tilted)
        if not all(np.shape(quad) == (4, 2) and np.isfinite(quad).all() for quad in corners):
            raise ValueError(expected)
    except (TypeError, ValueError, OverflowError) as error:
        raise OptionError(expected) from error
    return [box.corners for box in boxes if box.left < box.right and box.top < box.bottom], corners


def _extent(corners: Corners) -> float:
    return float(np.ptp(corners, axis=0).max())


def _is_batch(image: object) -> bool:
    return isinstance(image, list | tuple) or (isinstance(image, np.ndarray) and image.ndim == 4)


def _batch(image: Any) -> list[Source]:
    return list(image) if _is_batch(image) else [image]


def _as_opencv_array(pixels: Pixels) -> Pixels:
    return pixels[..., ::-1]


def _resized(pixels: Pixels, width: int, height: int) -> Pixels:
    _check_positive(Integral, n_width=width, n_height=height)
    resized = np.empty((height, width, 3), np.float32)
    _native.resize_normalize(pixels, resized, (1, 1, 1), (0.5, 0.5, 0.5), area=False)
    return resized.astype(np.uint8)
