"""A spreadsheet's XML a row at a time, whatever its namespaces."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from aura.errors import Invalid

_BLOCK_BYTES = 65_536


@lru_cache(maxsize=1000)
def local(name: str) -> str:
    return name.rpartition("}")[2]


def attributes(element: Element | None) -> dict[str, str]:
    return {} if element is None else {local(name): value for name, value in element.items()}


def children(element: Element | None, name: str) -> list[Element]:
    return [] if element is None else [each for each in element if local(each.tag) == name]


def child(element: Element | None, name: str) -> Element | None:
    return next(iter(children(element, name)), None)


class _Builder(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise Invalid("its XML declares a DTD, which no spreadsheet does")


def parsed(data: bytes | str) -> Element:
    parser = XMLParser(target=_Builder())
    parser.feed(data)
    root: Element = parser.close()
    return root


def streamed(file: IO[bytes], containers: Collection[str]) -> Iterator[tuple[tuple[Element, ...], Element]]:
    """Each whole child of a container, with the containers around it. None is kept afterwards."""
    builder = _Builder()
    top = builder.start("top", {})  # through it, the tree can be reached while it grows
    parser = XMLParser(target=builder)

    def finished(
        around: tuple[Element, ...], is_closed: bool
    ) -> Iterator[tuple[tuple[Element, ...], Element]]:
        parent = around[-1]
        whole = len(parent) if is_closed else max(len(parent) - 1, 0)
        for place, each in enumerate(parent):
            if local(each.tag) in containers:
                yield from finished((*around, each), place < whole)
            elif place < whole:
                yield around, each
        del parent[:whole]

    while block := file.read(_BLOCK_BYTES):
        parser.feed(block)
        yield from finished((top,), False)
    parser.close()
    yield from finished((top,), True)
