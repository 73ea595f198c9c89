"""Looking into an hOCR document."""

from xml.etree import ElementTree


def find(document, kind):
    return ElementTree.fromstring(document).findall(f".//*[@class='{kind}']")


def properties(element):
    return dict(part.split(maxsplit=1) for part in element.get("title").split(";"))
