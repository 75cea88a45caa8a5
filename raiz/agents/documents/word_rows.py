"""Keeps a Word table's cells in their columns. office-oxide closes up a row that has lost cells."""

import io
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, tostring
from xml.parsers import expat

from django.utils.translation import gettext as _

from raiz.agents.documents.limits import refusal, too_complex


def with_aligned_rows(data: bytes) -> bytes:
    """The same file, with an empty cell wherever a row begins past the first column."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(copy, "w") as aligned:
        for name in original.namelist():
            part = original.read(name)
            has_gaps = name.endswith(".xml") and (b"gridBefore" in part or b"cellDel" in part)
            aligned.writestr(name, _aligned(_parsed(part)) if has_gaps else part)
    return copy.getvalue()


def _aligned(root: Element) -> bytes:
    w = root.tag[: root.tag.find(":") + 1]
    for table in list(root.iter(f"{w}tbl")):
        rows = list(_within(table, f"{w}tr"))
        deleted = [[_setting(cell, "cellDel") is not None for cell in _within(row, f"{w}tc")] for row in rows]
        # When only some rows lose a cell, the file does not say whether the cells after it change columns.
        if len({_before_last_kept(cells) for cells in deleted if not all(cells)}) > 1:
            raise refusal(_("A table has cells that were deleted with tracked changes. Accept or reject them in Word."))
        for row in rows:
            if (gap := _setting(row, "gridBefore")) is not None and int(gap.attrib[f"{w}val"]) > 0:
                filler = Element(f"{w}tc")
                SubElement(SubElement(filler, f"{w}tcPr"), f"{w}gridSpan", gap.attrib)
                SubElement(filler, f"{w}p")
                row.insert([child.tag for child in row].index(f"{w}trPr") + 1, filler)
    return tostring(root, "unicode").encode()


def _before_last_kept(deleted: list[bool]) -> tuple[int, ...]:
    """The positions of the deleted cells that would move a later one."""
    last_kept = max(position for position, is_gone in enumerate(deleted) if not is_gone)
    return tuple(position for position in range(last_kept) if deleted[position])


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Through content controls, but not into a nested table."""
    for child in parent:
        yield from [child] if child.tag == tag else _within(child, tag)


def _setting(owner: Element, name: str) -> Element | None:
    settings = (setting for child in owner if child.tag == f"{owner.tag}Pr" for setting in child)
    return next((setting for setting in settings if setting.tag.rpartition(":")[2] == name), None)


def _parsed(part: bytes) -> Element:
    """Keeps the prefixes, which Word's attributes cite. ElementTree's own parser would rename them."""

    def refuse(*declaration: object) -> None:
        raise too_complex()

    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse
    parser.Parse(part, True)
    return builder.close()
