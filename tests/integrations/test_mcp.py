import asyncio
import json
import os

import pytest

from command import FLEETOCR, invoke
from drawing import draw
from fleetocr import OptionError
from pdfs import one_page, text

mcp = pytest.importorskip("mcp")


@pytest.fixture(scope="module")
def answers(tmp_path_factory, model_dir):
    """What one real server, started above the folder that it is given, answers to each call."""
    top = tmp_path_factory.mktemp("mcp")
    root, outside = top / "scans", top / "scans-private"
    root.mkdir(), outside.mkdir()
    draw("river market").save(root / "a.png")
    draw("winter").save(root / "b.pdf", save_all=True, append_images=[draw("garden"), draw("engine")])
    draw("x").save(root / "long.tif", save_all=True, append_images=[draw("x")] * 50)
    draw("secret").save(outside / "c.png")
    (root / "own.pdf").write_bytes(one_page(text("river market", size=20)))
    (root / "bad.png").write_text("no picture")
    (root / "link.png").symlink_to(outside / "c.png")
    (root / "folder").symlink_to(outside)
    (root / "loop").symlink_to(root / "loop")
    (root / "inner.png").symlink_to(root / "a.png")
    calls = {
        "bad": {"path": "bad.png"},
        "past the end": {"path": "b.pdf", "pages": [1, 4]},
        "page zero": {"path": "b.pdf", "pages": [0]},
        "long": {"path": "long.tif"},
        "absolute": {"path": str(outside / "c.png")},
        "dots": {"path": "../scans-private/c.png"},
        "link": {"path": "link.png"},
        "folder link": {"path": "folder/c.png"},
        "loop": {"path": "loop/../link.png"},
        "null": {"path": "a\0.png"},
        "text": {"path": "inner.png"},
        "pages": {"path": str(root / "b.pdf"), "pages": [1, 3]},
        "own": {"path": "own.pdf", "boxes": True},
        "pixels": {"path": "own.pdf", "boxes": True, "text_layer": False},
        "boxes": {"path": "a.png", "boxes": True},
        "markdown": {"path": "b.pdf", "markdown": True},
        "both": {"path": "a.png", "boxes": True, "markdown": True},
    }

    async def call_all():
        arguments = [*FLEETOCR[1:], "mcp", "scans", "--model", "ppocr-tiny", "--model-dir", str(model_dir)]
        server = mcp.StdioServerParameters(command=FLEETOCR[0], args=arguments, cwd=top, env=dict(os.environ))
        async with mcp.Client(server) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["read_text"]
            return {name: await client.call_tool("read_text", call) for name, call in calls.items()}

    results = asyncio.run(call_all())
    return {
        name: (result.is_error, [item.text for item in result.content]) for name, result in results.items()
    }


def test_markdown_is_one_document(answers):
    assert answers["markdown"] == (False, ["winter\n\ngarden\n\nengine\n"])


def test_a_page_in_another_script_does_not_pass_for_blank(tmp_path, model_dir):
    from fleetocr.integrations.mcp import make_server

    draw("Широкая электрификация южных губерний\nдаст мощный толчок подъёму").save(tmp_path / "a.png")
    result = asyncio.run(
        make_server([tmp_path], model_dir=model_dir).call_tool("read_text", {"path": "a.png"})
    )
    assert "Much of page 1 could not be read" in result.content[-1].text


def test_text_pages_and_boxes(answers):
    assert answers["text"] == (False, ["river market"])
    assert answers["pages"] == (False, ["[Page 1 of 3]\nwinter", "[Page 3 of 3]\nengine"])
    [line] = json.loads(answers["boxes"][1][0])["lines"]
    assert line["text"] == "river market"
    assert line["quad"][0] == pytest.approx([20, 20], abs=10)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("bad", "not a PDF or an image"),
        ("past the end", "no page 4"),
        ("page zero", "count from 1"),
        ("long", "at most 50"),
        ("both", "not both"),
        *(
            (call, "permitted folders")
            for call in ("absolute", "dots", "link", "folder link", "loop", "null")
        ),
    ],
)
def test_failures_are_tool_errors(answers, call, cause):
    is_error, [message] = answers[call]
    assert is_error
    assert cause in message


def test_no_folder_is_served_unless_it_is_named(tmp_path):
    from fleetocr.integrations.mcp import make_server

    result = invoke(tmp_path, "mcp")
    assert result.exit_code == 2
    assert "FOLDERS" in result.stderr
    with pytest.raises(OptionError, match="folder"):
        make_server([])


def test_the_text_layer_can_be_turned_off(answers):
    lines = [json.loads(answers[call][1][0])["lines"][0] for call in ("own", "pixels")]
    assert [(line["text"], line["origin"]) for line in lines] == [
        ("river market", "pdf"),
        ("river market", "ocr"),
    ]
