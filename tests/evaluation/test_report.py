import html
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import pytest

from spacy_namesake import evaluate, write_report
from spacy_namesake.evaluation import report
from spacy_namesake.evaluation.report import KINDS, error_curves, errors_by_examples

# The page's own policy forbids scripts, so the test takes it out: the escaping must hold alone.
HARNESS = """<!DOCTYPE html><meta charset="utf-8"><pre id="result"></pre>
<iframe width="1200" height="800" onload="inspect(this.contentDocument)" srcdoc="%s"></iframe>"""
INSPECT = """<script>function inspect(page) {
  const all = selector => [...page.querySelectorAll(selector)];
  const visible = {};
  for (const label of all("label")) {
    label.click();
    visible[label.htmlFor] = all("li").filter(li => li.checkVisibility()).length;
  }
  document.getElementById("result").textContent = JSON.stringify({
    visible,
    title: page.title,
    foreign: all("script, img, iframe, link, [onerror]").length,
    links: all("a").map(a => a.getAttribute("href")),
    texts: all(".excerpt, bdi").map(element => element.textContent),
    curves: all("polyline").map(line => line.points.length),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  });
}</script>"""


@pytest.fixture
def page_of(tmp_path):
    def page(evaluation):
        write_report(tmp_path / "report.html", evaluation)
        return (tmp_path / "report.html").read_text("utf8")

    return page


@pytest.mark.parametrize("place", [20, 50, 90])
def test_the_curves_give_what_that_threshold_gives(core_linker, test_documents, place):
    linker = core_linker("fast")
    thresholds, curves = error_curves(evaluate(linker, test_documents).judged, 0.5)
    metrics = evaluate(linker, test_documents, threshold=thresholds[place]).metrics()
    for kind in KINDS:
        assert curves[kind][place] == pytest.approx(metrics[kind])


def test_mentions_are_banded_by_their_entitys_examples(core_linker, marked):
    linker = core_linker("fast").add([marked("{Al|a}, {Bo|b}, {Bo|b}, {Bo|b}, {Bo|b}")])[0]
    gold = marked("{Zadok|a}, {Zadok|b}, {Zadok|b}, {Zadok|NIL}")
    rows = errors_by_examples(evaluate(linker, [gold]))
    assert [(heading, size, rates["familiar_unlinked"]) for heading, size, rates in rows] == [
        ("1", 1, 1),
        ("3 to 4", 2, 1),
    ]


def test_the_page_stands_alone_and_keeps_text_as_text(evaluation, page_of):
    page = page_of(evaluation)
    assert f"{evaluation.metrics()['accuracy']:.1%}" in page
    assert not re.search(r"<(script|img|link|iframe)|javascript:|url\(|@import", page)
    assert "&lt;img src=x" in page


def test_a_long_list_is_cut_and_says_so(evaluation, page_of, monkeypatch):
    monkeypatch.setattr(report, "_ERRORS_A_KIND", 1)
    page = page_of(evaluation)
    wrong = sum(item.outcome == "familiar_wrong" for item in evaluation.judged)
    assert page.count("<mark>") == len(KINDS)
    assert f"And {wrong - 1} more of this kind" in page


@pytest.mark.parametrize("outcome", ["right", "right_nil"])
def test_a_page_with_no_errors(evaluation, page_of, outcome):
    judged = [item for item in evaluation.judged if item.outcome == outcome]
    page = page_of(replace(evaluation, judged=judged))
    assert "All (0)" in page
    assert "nan" not in page


def test_the_papers_scores_get_no_calibration(core_linker, test_documents, page_of):
    page = page_of(evaluate(core_linker("paper"), test_documents[:20]))
    assert "not probabilities" in page
    assert "<circle" not in page


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_in_a_browser_the_filter_works_and_markup_is_inert(evaluation, page_of, markup, tmp_path):
    page = re.sub(r'<meta http-equiv="Content-Security-Policy".*', "", page_of(evaluation))
    harness = tmp_path / "harness.html"
    harness.write_text(HARNESS.replace("<pre", INSPECT + "<pre") % html.escape(page), "utf8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"  # Chromium refuses to start as root without it.
    command = ["chromium", *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", harness.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf8", timeout=120, check=True)
    seen = json.loads(html.unescape(re.search(r'<pre id="result">(.+?)</pre>', dom.stdout)[1]))

    counts = Counter(item.outcome for item in evaluation.judged if item.outcome in KINDS)
    assert seen["visible"] == {"all": counts.total(), **counts}
    assert (seen["title"], seen["foreign"], seen["overflows"]) == ("Linking report", 0, False)
    assert set(seen["links"]) == {"https://example.org/" + markup}
    assert markup in seen["texts"]
    assert any(text.endswith(f"closest to the Sun. {markup}") for text in seen["texts"])
    assert seen["curves"] == [101] * 3
