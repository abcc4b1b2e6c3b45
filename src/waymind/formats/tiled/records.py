"""Tiled's files as records. XML is recast in the layout of Tiled's JSON, so that one reader serves both."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from waymind.core import checks
from waymind.core.errors import InputError, bad_input
from waymind.formats.fields import Fields, parsed, quoted
from waymind.formats.files import Files

XML_SUFFIXES = (".tmx", ".tsx", ".tx", ".xml")

_LAYER_TYPES = {"layer": "tilelayer", **{tag: tag for tag in ("objectgroup", "imagelayer", "group")}}


def read_record(files: Files, path: Path, kind: str) -> Fields:
    """The map, tileset or template that a file holds."""
    if path.suffix.lower() not in XML_SUFFIXES:
        return of_kind(Fields(files.json(path), "the file"), kind)
    root = files.xml(path)
    return of_kind(Fields(_record(root) | {"type": root.tag}, "the file"), kind)


def of_kind(record: Fields, kind: str) -> Fields:
    if record.get("type", kind) != kind:
        raise bad_input("the file", f"a Tiled {kind}", record.get("type"))
    return record


def class_of(record: Fields) -> str:
    """An object's or a tile's class, which every version but 1.9 saves as its type."""
    return record.text("class", "") or record.text("type", "")


def properties_of(record: Fields) -> dict[str, Any]:
    if isinstance(record.get("properties", []), dict):  # JSON before version 1.2
        return dict(record.get("properties"))
    return {entry.text("name"): value_of(entry) for entry in record.children("properties")}


def value_of(entry: Fields) -> Any:
    kind, value = entry.text("type", "string"), entry.get("value", "")
    if kind == "list":
        return [value_of(member) for member in entry.children("value")] if value else []
    if kind == "class":
        return value or properties_of(entry)
    if not isinstance(value, str) or kind not in ("bool", "int", "object", "float"):
        return value
    if kind == "bool":
        return value.lower() in ("true", "1")
    name = f"the property {quoted(entry.text('name', ''))}"
    number = parsed(value or "0")
    if not isinstance(number, float):
        raise bad_input(name, "a number", value)
    return int(number) if kind != "float" and number.is_integer() else number


def _record(element: Element) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for child in element:
        match element.tag, child.tag:
            case _, "properties":
                record["properties"] = [_property(entry) for entry in child.findall("property")]
            case (("map" | "group"), tag) if tag in _LAYER_TYPES:
                record.setdefault("layers", []).append(_record(child) | {"type": _LAYER_TYPES[tag]})
            case ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object"):
                record.setdefault(f"{child.tag}s", []).append(_record(child))
            case ("template", _) | ("tileset", "tileoffset" | "grid") | ("tile", "objectgroup"):
                record[child.tag] = _record(child)
            case "tile", "image":
                record.update(imagewidth=child.get("width"), imageheight=child.get("height"))
            case "layer", "data":
                record.update(encoding=child.get("encoding"), compression=child.get("compression"))
                chunks = [chunk.attrib | {"data": _tiles(chunk)} for chunk in child.findall("chunk")]
                record.update({"chunks": chunks} if chunks else {"data": _tiles(child)})
            case "object", "polygon" | "polyline":
                record[child.tag] = [_point(pair) for pair in child.get("points", "").split()]
            case "object", "ellipse" | "capsule" | "point":
                record[child.tag] = True
            case "object", "text":
                record["text"] = {"text": child.text}
    return element.attrib | record


def _property(element: Element) -> dict[str, Any]:
    if element.get("type") == "list":
        return element.attrib | {"value": [_property(item) for item in element.findall("item")]}
    if element.get("type") == "class":
        return _record(element)
    return {"value": element.text} | element.attrib  # text of several lines is not in the attribute


def _tiles(element: Element) -> str | list[int]:
    if not len(element):
        return element.text or ""
    try:
        return [int(tile.get("gid", 0)) for tile in element.findall("tile")]
    except ValueError:
        raise InputError("each tile's gid must be a whole number") from None


def _point(pair: str) -> dict[str, float]:
    x, y = checks.pair([parsed(part) for part in pair.split(",")], "each point of an outline")
    return {"x": x, "y": y}
