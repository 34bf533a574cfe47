"""Excel 2003's XML, which Cortex writes, as rows of cells."""

from collections.abc import Iterator

from drivers.exports.grid import Row
from drivers.readings import Unreadable

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
MOST_COLUMNS = 1024


def xml_sheets(data: bytes) -> Iterator[Iterator[Row]]:
    from lxml import etree

    def cells(row: etree._Element) -> Row:
        found: Row = []
        for cell in row.iterfind("{*}Cell"):
            index = cell.get(f"{{{NAMESPACE}}}Index", "")
            found += [""] * (min(int(index), MOST_COLUMNS) - 1 - len(found) if index.isdecimal() else 0)
            found.append(cell.findtext("{*}Data") or "")
        return found

    try:
        book = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"a spreadsheet whose XML is damaged ({error})") from None
    return (map(cells, sheet.iter("{*}Row")) for sheet in book.iter("{*}Table"))
