"""Draw the picture of the report from a real run on the sample repository."""

import io
import os
import subprocess
import sys
import tempfile
from html import escape

from demo import sample
from environment import ROOT
from rich.console import Console
from rich.text import Text

COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN = 88, 8.4, 19, 16
COLOURS = {1: "#f47067", 2: "#6bc46d", 3: "#daaa3f", 6: "#56d4dd"}
COMMAND = ["migrate"]


def drawn(row: int, line: Text) -> str:
    spans, column = [], 0
    for text, style, _ in line.render(Console(file=io.StringIO())):
        colour = COLOURS.get(style.color.number) if style and style.color else None
        colour = colour or ("#8b949e" if style and style.dim else "#e6edf3")
        weight = "bold" if style and style.bold else "normal"
        at = f'x="{MARGIN + column * CELL_WIDTH:.1f}" y="{MARGIN + (row + 0.8) * LINE_HEIGHT:.1f}"'
        spans.append(f'<text {at} fill="{colour}" font-weight="{weight}">{escape(text)}</text>')
        column += len(text)
    return "".join(spans)


with tempfile.TemporaryDirectory() as directory:
    output = subprocess.run(
        [sys.executable, "-m", "ruffshift", *COMMAND],
        cwd=sample(directory),
        env=os.environ | {"FORCE_COLOR": "1", "COLUMNS": str(COLUMNS), "TERM": "xterm"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
lines = Text.from_ansi(f"$ ruffshift {' '.join(COMMAND)}\n{output.rstrip()}").split("\n")
width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
size = f'width="{width:.0f}" height="{height}"'
font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14"'
parts = [
    f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font} xml:space="preserve">',
    f'<rect {size} rx="8" fill="#161b22"/>',
    *(drawn(row, line) for row, line in enumerate(lines)),
    "</svg>\n",
]
(ROOT / "docs" / "migrate.svg").write_text("\n".join(parts), "utf-8")
