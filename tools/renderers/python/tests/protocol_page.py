"""The protocol page's tables, as the source of `farfield/records.py`.

After changing the page: python tests/protocol_page.py > farfield/records.py
"""

import re
from pathlib import Path

PAGE = Path(__file__).parents[4] / "docs" / "protocol.md"

HEAD = '''"""The records of the protocol page as numpy types. `tests/protocol_page.py` writes this file."""

from typing import Any

import numpy as np


def _record(fields: str) -> np.dtype[np.void]:
    """Fields that lie end to end, each `name:type`. A type is numpy's, with a count before it, or an earlier record."""
    pairs = (field.split(":") for field in fields.split())
    described: list[Any] = [(name, _NESTED.get(kind, kind)) for name, kind in pairs]
    return np.dtype(described).newbyteorder("<")


_NESTED: dict[str, np.dtype[np.void]] = {}
'''


def rows(page: str, heading: str) -> list[list[str]]:
    """The cells of the rows that start with a number, under a heading."""
    body = page.partition(f"\n### {heading}\n")[2].partition("\n#")[0]
    lines = (line.split("|")[1:-1] for line in body.splitlines() if re.match(r"\| \d+ \|", line))
    return [[cell.strip().strip("`") for cell in line] for line in lines]


def numpy_type(kind: str) -> str:
    element, _, count = kind.rstrip("]").partition("[")
    if number := re.fullmatch(r"([uif])(\d+)", element):
        return f"{count}{number[1]}{int(number[2]) // 8}"
    return {"text": f"S{count}", "blob": "V32"}.get(element, element)


def record(page: str, name: str, indent: str, otherwise: str = "") -> str:
    """A call of `_record`, folded to fit the line."""
    fields = [f"{field}:{numpy_type(kind)}" for _, kind, field, *_ in rows(page, name)]
    lines = [""]
    for field in fields or [f"value:{numpy_type(otherwise.partition('`')[0])}"]:
        lines += [""] * (len(lines[-1] + field) > 100)
        lines[-1] += f"{field} "
    if len(lines) == 1 and len(lines[0]) < 75:
        return f'_record("{lines[0].strip()}")'
    return "_record(\n" + "".join(f'{indent}    "{line}"\n' for line in lines)[:-3] + f'"\n{indent})'


def source() -> str:
    page = PAGE.read_text()
    sections = [
        f'    "{name}": ({kind}, {record(page, name, "    ", meaning)}),\n'
        for kind, name, _, _, _, meaning in rows(page, "Sections")
    ]
    return (
        f'{HEAD}\n# fmt: off\n_NESTED["TextureUse"] = {record(page, "TextureUse", "")}\n'
        f"HEADER = {record(page, 'Header', '')}\n"
        f"SECTION_ENTRY = {record(page, 'SectionEntry', '')}\n\n"
        "#: Each section's number and record. A record that is one bare value has one field, `value`.\n"
        f"SECTIONS = {{\n{''.join(sections)}}}\n# fmt: on\n"
    )


if __name__ == "__main__":
    print(source(), end="")
