"""Reads the tables of the protocol page."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[4] / "docs" / "protocol.md"


def rows(page: str, heading: str) -> list[list[str]]:
    """Returns the cells of the rows that start with a number, under a heading."""
    body = page.partition(f"\n### {heading}\n")[2].partition("\n#")[0]
    lines = (line.split("|")[1:-1] for line in body.splitlines() if re.match(r"\| \d+ \|", line))
    return [[cell.strip().strip("`") for cell in line] for line in lines]
