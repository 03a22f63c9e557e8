"""Runs the code in docs/gallery.md, and saves the last value of each block as the picture that follows it."""

import os
import re
from pathlib import Path
from typing import Any

os.chdir(Path(__file__).resolve().parent.parent)
names: dict[str, Any] = {}
blocks = r"(?s)```python\n(.*?)\n```(?:\n\n!\[[^]]*\]\((gallery/\w+\.svg)\))?"
for code, picture in re.findall(blocks, Path("docs/gallery.md").read_text("utf-8")):
    statements, _, expression = code.rpartition("\n") if picture else (code, "", "")
    exec(statements, names)
    if picture:
        Path("docs", picture).write_text(eval(expression, names)._repr_svg_() + "\n", "utf-8")
