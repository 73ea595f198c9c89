"""A PDF stays as it is and gains only the text that it lacks, and no failure loses anything."""

import errno
import io
import os
import shutil
import sys
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pikepdf
import pytest
from pikepdf import Array, Dictionary, Encryption, Name, OutlineItem, Pdf, Permissions

import pdfs
from command import run
from drawing import draw, encode
from extraction import (
    check,
    inked_shares,
    needs_programs,
    pdfium_texts,
    poppler_texts,
    renderings,
    selected_shares,
)
from fleetocr import Error, InputError, OptionError, OutputError, Page, write_pdf
from fleetocr.sources.pdf.file import PdfFile
from skips import linux_only, posix_only

pytestmark = needs_programs
# The picture's place, and a line of type that lies on its words.
PLACE = "q 300 0 0 60 50 150 cm /I Do Q\n"
ON_IT = {"x": 62, "y": 168, "size": 44}


def scan(*texts, before="", after=""):
    pdf = Pdf.new()
    for text in texts:
        image = draw(text, 48, mode="L").resize((450, 90))
        picture = pdfs.picture(pdf, image, encode(image, "JPEG"), Filter=Name.DCTDecode)
        pdfs.add_page(pdf, (400, 300), before + PLACE + after, I=picture)
    return pdf


def words(texts):
    return [text.split() for text in texts]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.pdf"


@pytest.fixture
def saved(tmp_path):
    def saved(pdf, name="in.pdf", **options):
        pdf.save(tmp_path / name, **options)
        return tmp_path / name

    return saved


@pytest.fixture
def searchable(reader, saved, out):
    """Writes `out`, which must be sound and look the same. Gives each page's words, sorted."""

    def searchable(pdf, **options):
        write_pdf(reader.read_many(source := saved(pdf), **options), out)
        check(out)
        for before, after in zip(renderings(source), renderings(out), strict=True):
            assert np.array_equal(before, after)
        return list(map(sorted, words(pdfium_texts(out))))

    return searchable


XMP = b"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/" pdfaid:part="1" pdfaid:conformance="B"/></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>"""


def test_all_that_a_pdf_holds_stays(reader, saved, out, tmp_path):
    pdf = scan("winter garden", "river market")
    pdf.docinfo.Title = "Ledger"
    pdf.Root.Metadata = pdf.make_stream(XMP, Type=Name.Metadata, Subtype=Name.XML)
    pdf.attachments["note.txt"] = b"attached"
    with pdf.open_outline() as outline:
        outline.root.append(OutlineItem("Second", 1))
    source = saved(pdf, fix_metadata_version=False)
    write_pdf(reader.read_many(source), out)
    check(out)
    assert words(poppler_texts(out)) == [["winter", "garden"], ["river", "market"]]
    with pikepdf.open(source) as before, pikepdf.open(out) as after:
        assert (after.pdf_version, after.docinfo.as_dict()) == (before.pdf_version, {"/Title": "Ledger"})
        assert after.trailer.ID[0] == before.trailer.ID[0]
        assert after.attachments["note.txt"].get_file().read_bytes() == b"attached"
        assert after.open_outline().root[0].destination[0] == after.pages[1].obj
        assert after.pages[0].Resources.XObject.I.read_raw_bytes() in source.read_bytes()
        # PDF/A wants its metadata plain, and every font embedded.
        assert XMP in out.read_bytes()
        assert "/FontFile2" in after.pages[0].Resources.Font.OCR.DescendantFonts[0].FontDescriptor
    for name, path in ("before", source), ("after", out):
        run("pdftoppm", "-r", "50", "-singlefile", path, tmp_path / name)
    assert (tmp_path / "before.ppm").read_bytes() == (tmp_path / "after.ppm").read_bytes()
    write_pdf(reader.read_many(source), again := io.BytesIO())
    assert again.getvalue() == out.read_bytes()
    assert out.stat().st_size < source.stat().st_size + 3000


@pytest.mark.parametrize(
    "entries",
    [
        {"Rotate": 90},
        {"Rotate": 180},
        {"Rotate": -90, "CropBox": [30, 120, 390, 260]},
        {"MediaBox": [-100, 40, 500, 340]},
        {"UserUnit": 2.5},
    ],
)
def test_text_lies_on_the_words_whatever_the_page_s_frame(searchable, out, entries):
    pdf = scan("winter garden")
    for name, value in entries.items():
        pdf.pages[0][f"/{name}"] = value
    assert searchable(pdf) == [["garden", "winter"]]
    [(on_ink, covered)] = inked_shares(out)
    assert on_ink == 1
    assert covered > 0.85


@pytest.mark.parametrize(
    "after",
    ["q q 3 0 0 3 500 500 cm", "0 0 1 1 re W n 0 1 -1 0 0 0 cm", "q 2 0 0 2 0 0 cm Q Q 9 0 0 9 0 0 cm"],
)
def test_what_a_page_leaves_unbalanced_does_not_move_the_text(searchable, out, after):
    assert searchable(scan("winter garden", after=after)) == [["garden", "winter"]]
    assert next(selected_shares(out))[1] > 0.85


def test_pages_that_inherit_or_share_their_parts(searchable):
    pdf = scan("winter garden", "river market")
    first, second = pdf.pages
    first.Resources.XObject.J, first.Resources.Font.OCR = second.Resources.XObject.I, first.Resources.Font.F
    second.Contents = pdf.make_stream(
        (PLACE.replace("/I", "/J") + pdfs.text("typed", y=50, font="OCR")).encode()
    )
    first.Contents = pdf.make_indirect(Array([first.Contents]))
    pdf.pages.append(first)
    pdf.Root.Pages.Resources, pdf.Root.Pages.MediaBox = first.Resources, first.MediaBox
    for page in pdf.pages:
        del page.Resources, page.MediaBox
    assert searchable(pdf) == [["garden", "winter"], ["market", "river", "typed"], ["garden", "winter"]]


@pytest.mark.parametrize("text_layer", [True, False])
def test_a_mixed_page_gains_only_its_picture_s_text(searchable, text_layer):
    pdf = scan("winter garden", before=pdfs.text("Typed heading", y=250, size=20))
    pdfs.add_page(pdf, (400, 300), pdfs.text("river market", size=20))
    pdfs.add_page(pdf, (400, 300), "")
    expected = [["Typed", "garden", "heading", "winter"], ["market", "river"], []]
    assert searchable(pdf, text_layer=text_layer) == expected


@pytest.mark.parametrize(
    ("old", "state", "expected"),
    [
        ("winter garden", "3 Tr", "winter garden"),
        ("winter garden", "", "winter garden"),
        ("winter qorbem", "3 Tr", "winter qorbem"),
        ("winter", "3 Tr", "winter garden"),
        ("COPY 0042", "3 Tr", "COPY 0042 winter garden"),
    ],
    ids=["unseen", "under the picture", "misread", "partial", "other text"],
)
def test_an_old_ocr_layer_is_not_repeated(searchable, old, state, expected):
    pdf = scan("winter garden", before=pdfs.text(old, state=state, **ON_IT))
    assert searchable(pdf) == [sorted(expected.split())]


def test_a_second_run_adds_nothing(searchable, out):
    pdf = scan("winter garden", "1 river market", "early morn-")
    pdf.pages[1].Rotate = 90
    first = searchable(pdf)
    assert all(first)
    with pikepdf.open(io.BytesIO(out.read_bytes())) as again:
        assert searchable(again) == first


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
def test_tesseract_s_layer_is_left_alone(searchable, tmp_path):
    draw("winter garden\nthe early river market").save(tmp_path / "scan.png", dpi=(200, 200))
    run("tesseract", tmp_path / "scan.png", tmp_path / "theirs", "pdf", env={"OMP_THREAD_LIMIT": 1})
    with pikepdf.open(tmp_path / "theirs.pdf") as pdf:
        assert searchable(pdf) == [["early", "garden", "market", "river", "the", "winter"]]


def test_a_font_that_maps_to_nonsense_is_made_good(searchable):
    data = pdfs.one_page(
        pdfs.text("river market", size=24, font="E"), "river makt", lambda c: chr(ord(c) + 900)
    )
    with pikepdf.open(io.BytesIO(data)) as pdf:
        assert {"river", "market"} <= set(searchable(pdf)[0])


def test_a_field_s_value_is_not_copied_into_the_page(searchable):
    """It would stay there when the field is cleared."""
    pdf = scan("winter garden")
    look = pdfs.form(pdf, pdfs.text("Harbour Road", 5, 8, 20))
    look.BBox, look.Resources = [0, 0, 200, 30], pdf.pages[0].Resources
    field = Dictionary(Subtype=Name.Widget, FT=Name.Tx, T="street", V="Harbour Road", F=4)
    field.Rect, field.AP = [50, 50, 250, 80], Dictionary(N=look)
    pdf.pages[0].Annots = [field := pdf.make_indirect(field)]
    pdf.Root.AcroForm = Dictionary(Fields=[field])
    assert searchable(pdf) == [["garden", "winter"]]


def test_pages_that_were_not_read_stay_without_text(searchable):
    assert searchable(scan("winter garden", "river market"), pages=2) == [[], ["market", "river"]]


def test_several_sources_are_joined_in_the_order_given(reader, saved, out, tmp_path):
    pdf = scan("winter garden", "river market", "early morning")
    with pdf.open_outline() as outline:
        outline.root.append(OutlineItem("River", 1))
    draw("quiet harbour").save(tmp_path / "photo.jpg")
    winter, river, _, photo = reader.read_many([saved(pdf), tmp_path / "photo.jpg"])
    for pages in [river, winter], [winter, photo, river, photo, winter]:
        write_pdf(pages, out)
        check(out)
        assert words(poppler_texts(out)) == words(page.text for page in pages)
    with pikepdf.open(out) as joined:
        assert joined.open_outline().root[0].destination[0] == joined.pages[2].obj


def test_collated_pdfs_are_taken_by_source_and_keep_their_bookmarks_and_links(
    reader, saved, out, monkeypatch
):
    fronts = scan("winter", "garden", "morning")
    with fronts.open_outline() as outline:
        outline.root.append(part := OutlineItem("Part", 0))
        part.children += [OutlineItem("Second", 1), OutlineItem("Third", 2)]
    fronts.pages[0].Annots = [Dictionary(Subtype=Name.Link, Dest=[fronts.pages[2].obj, Name.Fit])]
    sides = [
        list(reader.read_many(saved(fronts))),
        list(reader.read_many(saved(scan("river", "market"), "b.pdf"))),
    ]
    surveyed, survey = [], PdfFile.survey
    monkeypatch.setattr(PdfFile, "survey", lambda file, index: surveyed.append(file) or survey(file, index))
    write_pdf([sides[at % 2][at // 2] for at in range(5)], out)
    check(out)
    assert words(poppler_texts(out)) == [["winter"], ["river"], ["garden"], ["market"], ["morning"]]
    # A renderer holds one file open, and each change costs it time for every page of the next.
    assert surveyed[2] is surveyed[3]
    with pikepdf.open(out) as pdf, pdf.open_outline() as outline:
        [part] = outline.root
        places = [item.destination[0] for item in (part, *part.children)] + [pdf.pages[0].Annots[0].Dest[0]]
        assert [pdf.pages.index(pikepdf.Page(place)) for place in places] == [0, 2, 4, 4]


def test_a_page_that_is_left_out_of_a_join_leaves_no_picture_in_it(saved, out):
    pdf = scan("winter garden", "river market")
    first, second = pdf.pages
    first.Resources.XObject.Other = secret = second.Resources.XObject.I
    write_pdf([Page((), 400, 300, source=str(saved(pdf)))] * 2, out)
    assert first.Resources.XObject.I.read_raw_bytes() in out.read_bytes()
    assert secret.read_raw_bytes() not in out.read_bytes()


@pytest.mark.parametrize("revision", [3, 4, 6])
@pytest.mark.parametrize(("user", "password"), [("secret", "secret"), ("secret", "boss"), ("", None)])
def test_an_encrypted_pdf_stays_so(reader, saved, out, revision, user, password):
    old = {"aes": False, "metadata": False} if revision < 4 else {}
    lock = Encryption(user=user, owner="boss", R=revision, allow=Permissions(print_highres=False), **old)
    source = saved(scan("winter garden"), encryption=lock)
    write_pdf(reader.read_many(source, password=password), out, password=password)
    check(out, f"--password={user}")
    assert words(pdfium_texts(out, user)) == [["winter", "garden"]]
    with pikepdf.open(out, password="boss") as after, pikepdf.open(source, password="boss") as before:
        assert after.owner_password_matched
        assert (after.encryption.R, after.allow) == (revision, before.allow)
    if user:
        with pytest.raises(pikepdf.PasswordError):
            pikepdf.open(out)


def test_an_encrypted_pdf_needs_its_password_and_is_not_joined(reader, saved, out):
    locked = saved(scan("winter garden"), "locked.pdf", encryption=Encryption(user="secret", owner="boss"))
    pages = list(reader.read_many([locked, saved(scan("river market"))], password="secret"))
    with pytest.raises(InputError, match="give its password"):
        write_pdf(pages[0], out)
    with pytest.raises(InputError, match=r"locked\.pdf: it would lose its encryption"):
        write_pdf(pages, out, password="secret")
    assert not out.exists()


@pytest.mark.parametrize("place", ["field", "kid", "permissions", "unsigned"])
def test_a_signed_pdf_is_refused(saved, out, place):
    pdf = scan("winter garden")
    signature = Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents=b"0")
    field = pdf.make_indirect(Dictionary(FT=Name.Sig, T="name"))
    field.Kids = [field, Dictionary(V=signature) if place == "kid" else Dictionary()]
    pdf.Root.AcroForm = Dictionary(Fields=[field], SigFlags=1)
    if place == "field":
        field.V = signature
    if place == "permissions":
        pdf.Root.Perms = Dictionary(DocMDP=signature)
    page = Page((), 400, 300, source=str(saved(pdf)))
    with nullcontext() if place == "unsigned" else pytest.raises(InputError, match="digitally signed"):
        write_pdf(page, out)
    assert out.exists() == (place == "unsigned")


@linux_only
def test_a_pdf_that_exhausts_memory_as_it_is_saved_is_refused(out):
    write_pdf(page := Page((), 99, 99), out, source=pdfs.swelling(1))
    with pytest.raises(InputError, match="needs more memory"):
        write_pdf(page, out, source=pdfs.swelling(2000))


def test_a_small_edit_of_a_large_source_is_noticed(reader, out, tmp_path):
    draw("winter garden").save(source := tmp_path / "scan.bmp")
    os.truncate(source, size := 100_000_000)
    os.utime(source, (1, 1))
    write_pdf(page := reader.read(source), out)
    with source.open("r+b") as file:
        file.seek(size - 100_000)
        file.write(b"edit")
    with pytest.raises(InputError, match="it has changed since it was read"):
        write_pdf(page, out)


def test_a_source_that_changed_or_went_is_refused(reader, saved, out, tmp_path):
    page = reader.read(source := saved(scan("winter garden")))
    moved = source.rename(tmp_path / "moved.pdf")
    with pytest.raises(InputError, match=r"in\.pdf: No such file"):
        write_pdf(page, out)
    saved(scan("river market"))
    for one in page, Page.from_json(page.to_json()):
        with pytest.raises(InputError, match="it has changed since it was read"):
            write_pdf(one, out)
    assert not out.exists()
    write_pdf(page, out, source=moved)
    source.write_bytes(moved.read_bytes())
    write_pdf(page, out)


def test_a_source_that_is_not_the_page_s_is_refused(reader, out):
    data = pdfs.saved(scan("winter garden"))
    page, other = reader.read(data), reader.read(draw("river market"))
    cut_short = pdfs.saved(scan("winter garden", "river market"))[:-1500]
    for pages, source, kind, cause in [
        (page, None, OptionError, "pass its source"),
        (page, draw("river market"), InputError, "another shape"),
        (other, data, InputError, "another shape"),
        (replace(page, number=2), data, InputError, "no page 2"),
        (page, cut_short, InputError, "cut short"),
        ([page, other], data, OptionError, "several sources"),
        ([page, other], [data], OptionError, "one for each page"),
        ([], None, OptionError, "no pages"),
        ("in.pdf", None, OptionError, "what a Reader gives"),
    ]:
        with pytest.raises(kind, match=cause):
            write_pdf(pages, out, source=source)
    with pytest.raises(OptionError, match="'wb'"):
        write_pdf(page, io.StringIO(), source=data)
    assert not out.exists()


@posix_only
def test_a_pdf_can_replace_its_source(reader, saved, tmp_path):
    source = saved(scan("winter garden", "river market"))
    source.chmod(0o600)
    (link := tmp_path / "link.pdf").symlink_to(source)
    write_pdf(reader.read_many(source, pages=1), link)
    assert words(poppler_texts(source)) == [["winter", "garden"], []]
    assert link.is_symlink()
    assert source.stat().st_mode & 0o777 == 0o600


def test_no_other_source_is_overwritten(reader, saved, tmp_path):
    draw("quiet harbour").save(photo := tmp_path / "photo.jpg")
    pages = list(reader.read_many([photo, source := saved(scan("winter garden"))]))
    for path in photo, source:
        with pytest.raises(OptionError, match="would be lost"):
            write_pdf(pages, path)


@posix_only
def test_a_pipe_is_not_waited_for(tmp_path, out):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(InputError, match="read twice"):
        write_pdf(Page((), 10, 10, source=str(pipe)), out)


FULL_DISK = """import resource, sys, fleetocr
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
try:
    fleetocr.write_pdf(fleetocr.Page((), 400, 300, source=sys.argv[1]), sys.argv[2])
except fleetocr.OutputError as error:
    print(error.errno)"""


@posix_only
@pytest.mark.parametrize("name", ["in.pdf", "new.pdf"])
def test_a_failed_write_loses_nothing_and_leaves_nothing(saved, tmp_path, name):
    before = (source := saved(scan("winter garden"))).read_bytes()
    assert run(sys.executable, "-B", "-c", FULL_DISK, source, tmp_path / name) == f"{errno.EFBIG}\n"
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_folder_in_the_way_or_a_missing_extra_is_named(saved, out, monkeypatch):
    page = Page((), 400, 300, source=str(saved(scan("winter garden"))))
    with pytest.raises(OutputError, match=r"Cannot write .*: (Is a directory|Permission denied)"):
        write_pdf(page, out.parent)
    for name in "fleetocr.formats.pdf.document", "fleetocr.formats.pdf.font":
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "fontTools.fontBuilder", None)
    with pytest.raises(Error, match=r"fleetocr\[pdf\]"):
        write_pdf(page, out)
