"""docling's real pipeline, but for its layout network, whose weights cannot be had offline."""

import math
from itertools import repeat
from typing import ClassVar

import pytest

import pdfs
from drawing import Sheet, tilt, word_error_rate
from fleetocr import OptionError

pytest.importorskip("docling")

from docling.backend.pypdfium2_backend import PyPdfiumDocumentBackend
from docling.datamodel.accelerator_options import AcceleratorOptions
from docling.datamodel.base_models import Cluster, InputFormat, LayoutPrediction
from docling.datamodel.pipeline_options import BaseLayoutOptions, OcrMode, PdfPipelineOptions
from docling.document_converter import DocumentConverter, ImageFormatOption, PdfFormatOption
from docling.models.base_layout_model import BaseLayoutModel
from docling.models.factories import get_layout_factory, get_ocr_factory
from docling.models.plugins import defaults
from docling.models.stages.table_structure.table_structure_model import TableStructureModel
from docling_core.types.doc import BoundingBox, CoordOrigin, DocItemLabel
from pikepdf import Pdf

from fleetocr.integrations.docling import FleetOcrOptions


class GivenLayoutOptions(BaseLayoutOptions):
    kind: ClassVar[str] = "given"
    boxes: list[tuple[float, float, float, float]]


class GivenLayout(BaseLayoutModel):
    """Finds text in the boxes that the test names."""

    def __init__(self, options, **others):
        self.options = options

    @classmethod
    def get_options_type(cls):
        return GivenLayoutOptions

    def predict_layout(self, conv_res, pages):
        boxes = list(enumerate(map(BoundingBox.from_tuple, self.options.boxes, repeat(CoordOrigin.TOPLEFT))))
        return [
            LayoutPrediction(
                clusters=[Cluster(id=at, label=DocItemLabel.TEXT, bbox=box) for at, box in boxes]
            )
            for _ in pages
        ]


@pytest.fixture(scope="module")
def convert(model_dir):
    get_layout_factory(allow_external_plugins=True).register(GivenLayout, "test", __name__)

    def convert(path, boxes, backend=None, do_ocr=True, **options):
        pipeline = PdfPipelineOptions(
            allow_external_plugins=True,
            do_ocr=do_ocr,
            ocr_options=FleetOcrOptions(**{"model_dir": model_dir} | options),
            layout_options=GivenLayoutOptions(boxes=boxes),
            do_table_structure=False,
            generate_parsed_pages=True,
        )
        formats = {
            InputFormat.PDF: PdfFormatOption(
                pipeline_options=pipeline, **({"backend": backend} if backend else {})
            ),
            InputFormat.IMAGE: ImageFormatOption(pipeline_options=pipeline),
        }
        return DocumentConverter(list(formats), formats).convert(path)

    with pytest.MonkeyPatch.context() as patch:
        # docling imports all its table engines, used or not, and another one needs PyTorch.
        patch.setattr(
            defaults, "table_structure_engines", lambda: {"table_structure_engines": [TableStructureModel]}
        )
        yield convert


@pytest.fixture(scope="module")
def sheet():
    sheet = Sheet(900, 240, size=30)
    sheet.paragraph(40, 40, 820, 4)
    return sheet


@pytest.fixture(scope="module")
def mixed(sheet, tmp_path_factory):
    """A typed heading, and under it the sheet, at three pixels to the point from (50, 120)."""
    pdf, path = Pdf.new(), tmp_path_factory.mktemp("docling") / "mixed.pdf"
    content = pdfs.text("Typed heading", y=250, size=20) + "300 0 0 80 50 100 cm /I Do"
    pdfs.add_page(pdf, (400, 300), content, I=pdfs.picture(pdf, sheet.image))
    pdf.save(path)
    return path


REGIONS = [(30, 25, 250, 60), (50, 120, 350, 200)]


@pytest.mark.parametrize("backend", [None, PyPdfiumDocumentBackend])
def test_a_picture_s_lines_join_the_pdf_s_own_where_they_stand(convert, mixed, sheet, backend):
    result = convert(mixed, REGIONS, backend)
    assert result.document.export_to_markdown().split() == ["Typed", "heading", *sheet.text.split()]
    typed, *read = result.pages[0].cells
    assert not typed.from_ocr
    assert [cell.text for cell in read] == sheet.texts
    for cell, (left, top, right, bottom) in zip(read, sheet.boxes, strict=True):
        assert cell.from_ocr
        ink = 50 + left / 3, 120 + top / 3, 50 + right / 3, 120 + bottom / 3
        assert cell.rect.to_bounding_box().as_tuple() == pytest.approx(ink, abs=3)
    assert result.confidence.pages[1].ocr_score > 0.9


def test_a_full_page_is_read_whole_and_a_disabled_engine_loads_nothing(convert, mixed, sheet, tmp_path):
    cells = convert(mixed, REGIONS, mode=OcrMode.FULL_PAGE).pages[0].cells
    assert [(cell.text, cell.from_ocr) for cell in cells] == [
        (text, True) for text in ["Typed heading", *sheet.texts]
    ]
    cells = convert(mixed, REGIONS, do_ocr=False, model_dir=tmp_path).pages[0].cells
    assert [cell.text for cell in cells] == ["Typed heading"]


@pytest.mark.parametrize("degrees", [5, 90])
def test_a_turned_image_s_cells_turn_with_it(convert, sheet, tmp_path, degrees):
    (image := tilt(sheet.image, degrees)).save(tmp_path / "scan.png")
    result = convert(tmp_path / "scan.png", [(0, 0, *image.size)], scale=1)
    assert word_error_rate(result.document.export_to_markdown(), sheet.text) <= 0.05
    for cell in result.pages[0].cells:
        heading = math.atan2(cell.rect.r_y1 - cell.rect.r_y0, cell.rect.r_x1 - cell.rect.r_x0)
        assert math.degrees(heading) == pytest.approx(degrees, abs=1)


def test_docling_finds_the_engine_by_name_and_passes_its_languages(model_dir):
    factory = get_ocr_factory(allow_external_plugins=True)

    def engine(*codes):
        options = factory.create_options(kind="fleetocr", lang=list(codes), model_dir=model_dir)
        settings = {"enabled": True, "artifacts_path": None, "accelerator_options": AcceleratorOptions()}
        return factory.create_instance(options=options, **settings)

    assert engine("deu", "fr", "iso:zh-Hant", "iso:zh", "iso:es-MX").resolve_ocr_languages() == [
        "deu",
        "fr",
        "zh-hant",
        "zh",
        "es",
    ]
    for code, cause in ("iso:vi", "cannot spell 'vi'"), ("iso:az-Cyrl", "no model for iso:az-Cyrl"):
        with pytest.raises(OptionError, match=cause):
            engine(code)
