"""How a DOCX's paragraphs and runs look, by their own properties and those of their styles."""

from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from aura.files.formatting import Look

MAX_STYLE_DEPTH = 20
_RAISED_FROM = 5  # half-points above the line
_OF_LOOK = ("strike", "dstrike", "vanish", "vertAlign", "position")


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, name: str = "val") -> str | None:
    found = () if element is None else element.attrib.items()
    return next((value for key, value in found if key.rpartition("}")[2] == name), None)


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def children_by(root: Element | None, tag: str, key: str) -> dict[str | None, Element]:
    return {attribute(each, key): each for each in ([] if root is None else root.findall(f"{{*}}{tag}"))}


def _settings(properties: Element | None) -> dict[str, str]:
    found = () if properties is None else properties
    return {tag_of(each): attribute(each) or "on" for each in found if tag_of(each) in _OF_LOOK}


class Styles:
    def __init__(self, styles: Element | None) -> None:
        self._styles = children_by(styles, "style", "styleId")
        self._inherited = cache(self._settings_of_style)

    def _lineage(self, name: str | None) -> Iterator[Element]:
        """A style, and those that it is based on."""
        for _ in range(MAX_STYLE_DEPTH):
            if (style := self._styles.get(name)) is None:
                return
            yield style
            name = attribute(style.find("{*}basedOn"))

    def _settings_of_style(self, name: str | None) -> dict[str, str]:
        oldest_first = reversed(list(self._lineage(name)))
        return {key: value for each in oldest_first for key, value in _settings(each.find("{*}rPr")).items()}

    def of_paragraph(self, paragraph: Element, path: str) -> str | None:
        holders = (paragraph, *self._lineage(attribute(paragraph.find("{*}pPr/{*}pStyle"))))
        return next(filter(None, (attribute(each.find(path)) for each in holders)), None)

    def is_heading(self, paragraph: Element) -> bool:
        named = (self.of_paragraph(paragraph, "{*}name") or "").lower()
        return named == "title" or self.of_paragraph(paragraph, "{*}pPr/{*}outlineLvl") not in (None, "9")

    def look(self, properties: Element | None, paragraph_style: str | None) -> Look:
        own_style = None if properties is None else attribute(properties.find("{*}rStyle"))
        given = self._inherited(paragraph_style) | self._inherited(own_style) | _settings(properties)
        position = given.get("position", "")
        lifted = position.isdecimal() and int(position) >= _RAISED_FROM
        aligned = given.get("vertAlign")
        return Look(
            is_on(given.get("strike")) or is_on(given.get("dstrike")),
            is_on(given.get("vanish")),
            "raised" if aligned == "superscript" or lifted else "lowered" if aligned == "subscript" else None,
        )
