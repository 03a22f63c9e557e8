"""The guides: their code runs from top to bottom, and prints what they show."""

import re
import shutil

import pytest
from helpers import ROOT, copy_examples

GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))
TOO_SLOW_FOR_THE_FALLBACK = ("cluster", "network", "port", "review")


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide(go, guide, tmp_path, monkeypatch, capsys, request):
    text = guide.read_text("utf-8")
    if go.BACKEND == "python" and guide.stem in TOO_SLOW_FOR_THE_FALLBACK:
        pytest.skip("it takes minutes on the fallback")
    for package in re.findall(r'`pip install "?(\w+)', text):
        pytest.importorskip(package)
    if settings := re.search(r"(?s)```ini\n(.*?)```", text):
        request.getfixturevalue("katago")
        shutil.copyfile(request.getfixturevalue("network"), tmp_path / "network.bin.gz")
        (tmp_path / "gtp.cfg").write_text(settings[1])
    copy_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    names, blocks = (
        {"__name__": "__main__"},
        re.findall(r"(?s)```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", text),
    )
    assert any(expected for _, expected in blocks)
    for code, expected in blocks:
        exec(compile(code, guide.name, "exec"), names)
        printed = capsys.readouterr().out
        assert printed == expected
