"""A docling OCR engine, which docling finds by its entry point."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from docling.datamodel.pipeline_options import OcrOptions
from docling.datamodel.settings import settings
from docling.models.base_ocr_model import BaseOcrModel
from docling.utils.profiling import TimeRecorder
from docling_core.types.doc.base import BoundingBox, CoordOrigin
from docling_core.types.doc.page import BoundingRectangle, TextCell
from pydantic import Field

from fleetocr.concurrency.cores import thread_count
from fleetocr.errors import OptionError
from fleetocr.integrations._readers import shared_reader
from fleetocr.models.languages import TESSERACT_CODES
from fleetocr.models.registry import DEFAULT_MODEL
from fleetocr.results import Line

# An older docling lacks some of these, and imports every plug-in whether it is wanted or not.
if TYPE_CHECKING:
    from docling.datamodel.accelerator_options import AcceleratorOptions
    from docling.datamodel.base_models import Page
    from docling.datamodel.document import ConversionResult
    from docling.utils.ocr_language import OcrLanguage


class FleetOcrOptions(OcrOptions):
    """docling's own options, and those of `Reader`."""

    kind: ClassVar[str] = "fleetocr"

    lang: list[str] = Field(default_factory=list)
    model: str = DEFAULT_MODEL
    model_dir: Path | None = None
    device: str = "cpu"
    exact: bool = False
    min_confidence: float = Field(default=0.5, ge=0, le=1)


class FleetOcrModel(BaseOcrModel):
    multiple_languages = True
    options: FleetOcrOptions

    def __init__(
        self,
        *,
        enabled: bool,
        artifacts_path: Path | None,
        options: FleetOcrOptions,
        accelerator_options: AcceleratorOptions,
    ) -> None:
        super().__init__(
            enabled=enabled,
            artifacts_path=artifacts_path,
            options=options,
            accelerator_options=accelerator_options,
        )
        if enabled:
            self._reader = shared_reader(
                model=options.model,
                languages=self.resolve_ocr_languages() or None,
                device=options.device,
                threads=max(1, min(accelerator_options.num_threads, thread_count(None))),
                exact=options.exact,
                model_dir=options.model_dir,
            )

    @classmethod
    def get_options_type(cls) -> type[OcrOptions]:
        return FleetOcrOptions

    def map_ocr_language(self, language: OcrLanguage) -> str:
        """A `Reader` knows each language in its usual script, and Chinese in both."""
        if language.is_passthrough():
            return language.tag()
        if language.bcp47() == "zh-Hant":
            return TESSERACT_CODES["chi_tra"]
        if not language.has_default_script():
            raise OptionError(f"fleetocr has no model for {language.tag()}; name a language of that script")
        return str(language.bcp47_language)

    def __call__(self, conv_res: ConversionResult, page_batch: Iterable[Page]) -> Iterator[Page]:
        for page in page_batch:
            if self.enabled and page._backend and page._backend.is_valid():
                with TimeRecorder(conv_res, "ocr"):
                    areas = self.get_ocr_rects(page)
                    self.post_process_cells(list(self._cells(page, areas)), page, conv_res)
                if settings.debug.visualize_ocr:
                    self.draw_ocr_rects_and_cells(conv_res, page, areas)
            yield page

    def _cells(self, page: Page, areas: Iterable[BoundingBox]) -> Iterator[TextCell]:
        assert page._backend
        scale = self.options.scale
        areas = [area for area in areas if min(area.width, area.height) * scale >= 1]
        images = (page._backend.get_page_image(scale=scale, cropbox=area) for area in areas)
        reads = self._reader.read_many(images, min_confidence=self.options.min_confidence)
        for area, read in zip(areas, reads, strict=True):
            for line in read.lines:
                outline = _outline(line, area, area.width / read.width, area.height / read.height)
                yield TextCell(
                    text=line.text, orig=line.text, from_ocr=True, confidence=line.confidence, rect=outline
                )


def _outline(line: Line, area: BoundingBox, across: float, down: float) -> BoundingRectangle:
    """Of its words, without the line's margin: docling drops a cell that touches one of the PDF's own."""
    first, last = (words[0].quad, words[-1].quad) if (words := line.words) else (line.quad, line.quad)
    # docling goes round from the text's bottom left, by its bottom right.
    corners: dict[str, float] = {}
    for order, (x, y) in enumerate([first[3], last[2], last[1], first[0]]):
        corners |= {f"r_x{order}": area.l + x * across, f"r_y{order}": area.t + y * down}
    return BoundingRectangle(**corners, coord_origin=CoordOrigin.TOPLEFT)


def ocr_engines() -> dict[str, list[type[BaseOcrModel]]]:
    return {"ocr_engines": [FleetOcrModel]}
