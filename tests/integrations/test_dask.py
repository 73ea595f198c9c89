import os
import signal

import pytest

import pdfs
from drawing import draw, encode, encode_pages
from fleetocr import InputError, OptionError, Page

distributed = pytest.importorskip("distributed")

import fsspec  # noqa: E402
import pandas as pd  # noqa: E402

from fleetocr.integrations.dask import read_pages  # noqa: E402


@pytest.fixture
def options(model_dir):
    return {"model": "ppocr-tiny", "model_dir": model_dir}


def test_a_folder_s_drawings_and_hidden_files_are_not_read(tmp_path, options):
    for name in "a.png", "a.png.1.fleetocr.png", ".b.png":
        draw("river").save(tmp_path / name)
    assert list(read_pages(tmp_path, **options).compute().source) == [(tmp_path / "a.png").as_posix()]


def test_a_killed_worker_loses_and_repeats_no_page(tmp_path, options):
    folder = tmp_path / "scans"
    folder.mkdir()
    wanted = {("long.pdf", number): f"sheet {300 + number}" for number in range(1, 25)}
    first, *rest = map(draw, wanted.values())
    first.save(folder / "long.pdf", save_all=True, append_images=rest)
    for number in range(16):
        wanted[f"{number}.png", 1] = f"photo {200 + number}"
        draw(wanted[f"{number}.png", 1]).save(folder / f"{number}.png")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")

    def die_once(partition, partition_info=None):
        """Kill the worker that holds a finished partition that is not yet written."""
        if partition_info["number"] == 7 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return partition

    def reader_threads():
        from fleetocr.integrations._readers import _latest

        return [reader._workers.threads for reader in _latest.values()]

    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        pages = read_pages(folder, pages_per_task=4, **options)
        assert pages.npartitions == 11
        pages.map_partitions(die_once, meta=pages).to_parquet(tmp_path / "out")
        assert {threads for found in client.run(reader_threads).values() for threads in found} == {1}
    assert (tmp_path / "killed").exists()
    rows = pd.read_parquet(tmp_path / "out")
    good, [bad] = rows[rows.error.isna()], rows[rows.error.notna()].itertuples()
    assert sorted(
        ((os.path.basename(row.source), row.number), row.text) for row in good.itertuples()
    ) == sorted(wanted.items())
    assert bad.source.endswith("broken.pdf")
    assert "damaged" in bad.error


def test_globs_on_another_file_system(tmp_path, options):
    store, root = fsspec.filesystem("memory"), f"memory:///{tmp_path.name}"
    store.pipe(f"{root}/a[1].png", encode(draw("river 42")))
    store.pipe(f"{root}/b.tif", encode_pages([draw("winter"), draw("garden")], "TIFF"))
    paths = [f"{root}/a[1].png", f"{root}/*.tif", f"{root}/b.tif", f"{root}/gone.png"]
    rows = read_pages(paths, pages_per_task=1, words=True, **options).compute(scheduler="threads")
    assert list(rows.text.fillna("")) == ["river 42", "winter", "garden", ""]
    assert "gone.png" in rows.error.iloc[3]
    page = Page.from_json(rows.json.iloc[0])
    assert rows.markdown.iloc[0] == page.text + "\n"
    assert (page.source, page.lines[0].words[1].text) == (paths[0], "42")


def test_mistakes_fail_before_any_work(tmp_path):
    with pytest.raises(InputError, match="No image or PDF matches"):
        read_pages(tmp_path / "*.png")
    with pytest.raises(OptionError, match="no option 'modle'"):
        read_pages("a.png", modle="ppocr-tiny")


@pytest.mark.parametrize(("text_layer", "count"), [(True, 1), (False, 0)])
def test_the_text_layer_can_be_turned_off(tmp_path, options, text_layer, count):
    (tmp_path / "a.pdf").write_bytes(pdfs.one_page(pdfs.text("булка", font="E"), "булка"))
    rows = read_pages(tmp_path / "a.pdf", text_layer=text_layer, **options).compute(scheduler="sync")
    assert list(rows.text).count("булка") == count
