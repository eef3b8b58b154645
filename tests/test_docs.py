"""Run the examples that follow `<!-- tested -->`: a page at a time, beside a copy of assets/."""

import os
import re
import shutil
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MARK = "<!-- tested -->"
EXAMPLE = re.compile(rf"^{MARK}\n+```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_marks_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert text.count(f"\n{MARK}") == len(EXAMPLE.findall(text))
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("sh"), reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if MARK in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_run(page, assets, tmp_path, monkeypatch, process):
    shutil.copytree(assets, tmp_path / "assets")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    names = {"__name__": "__main__"}
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            process("sh", "-ec", code)
