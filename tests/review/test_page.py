"""The command, in a real browser."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_namesake import NIL, Entity, read_labelled
from spacy_namesake.formats import write_labelled
from spacy_namesake.kb.answers import with_answered_bounds
from spacy_namesake.pipeline import folders

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=\"document.title='run'\">"


@pytest.fixture
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("Chromium is not installed.")
        yield driver.chromium.launch(executable_path=program).new_context()


@pytest.fixture
def start(own_pipeline, tmp_path):
    """`start(documents)` runs the command, and gives its process and the page's address."""
    processes = []

    def run(documents):
        write_labelled(tmp_path / "texts.jsonl", documents)
        command = [
            sys.executable,
            "-m",
            "spacy_namesake",
            "review",
            own_pipeline,
            tmp_path / "texts.jsonl",
        ]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return processes[-1], processes[-1].stdout.readline().split()[-1]

    yield run
    for process in processes:
        process.kill()
        process.communicate()


def test_every_key_and_no_answer_is_lost(browser, start, marked, own_pipeline, saved):
    from playwright.sync_api import expect

    with folders.editing(own_pipeline) as linker:
        linker.add(entities=[Entity(MARKUP, "Quill", description=MARKUP, url="javascript:run()")])
    documents = [marked(f"😀 {MARKUP} Jo {{Quill}} played on day {n}.", MARKUP) for n in range(18)]
    process, address = start(documents)
    page, faults, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)

    def answers():
        documents = read_labelled(own_pipeline.with_name("pipeline.answers.jsonl")).documents
        return [(d.name(m), m.entity) for d in documents for m in d.mentions if m.entity]

    def press(*keys, tab=page):
        """The last key moves the page on."""
        number = tab.locator("#question").get_attribute("data-number")
        for key in keys:
            tab.keyboard.press(key)
        expect(tab.locator("#question")).not_to_have_attribute("data-number", number)

    expect(page.locator("#passage mark")).to_have_text("Quill")
    expect(page.locator(".card .about")).to_have_text(MARKUP)
    expect(page.locator(".evidence p").first).to_be_visible()
    assert MARKUP in page.inner_text("#passage") and not page.locator("img, .card a").count()

    press("1")
    assert answers() == [("Quill", MARKUP)]
    press("0")
    press("u")
    press("s")
    assert len(answers()) == 1

    press("b", "ArrowLeft", "0")
    assert ("Jo Quill", NIL) in answers()

    page.keyboard.press("/")
    page.keyboard.type("fredd merc")
    press("Enter")
    assert answers()[-1] == ("Quill", "freddie-mercury")

    page.keyboard.press("n")
    for words, key in (("Jo Quill", "Tab"), ("A drummer", "Tab"), ("freddie-mercury", "Enter")):
        page.keyboard.type(words)
        page.keyboard.press(key)
    expect(page.locator("#new .fault")).to_contain_text("is taken")
    press("ControlOrMeta+a", "Delete", "Enter")
    assert answers()[-1] == ("Quill", "jo-quill")

    page.keyboard.press("g")
    expect(page.locator("#alike li").last).to_be_in_viewport(ratio=1)
    press(*["Space", "ArrowDown"] * 7, "0")
    assert len(answers()) == 4 + 8

    other = browser.new_page()
    other.goto(address)
    expect(other.locator("#answered")).to_have_text("12")
    press("0", tab=other)
    page.reload()
    expect(page.locator("#answered")).to_have_text("13")

    process.kill()
    process.wait()
    page.keyboard.press("0")
    expect(page.locator("#error")).to_contain_text("has stopped")
    assert len(answers()) == 13 and not faults and page.title() == "Namesake review"
    assert all(url.startswith(address) for url in requests)

    process, address = start(documents)
    page.goto(address)
    expect(page.locator("#answered")).to_have_text("13")
    for _ in range(3):
        press("0")
    page.keyboard.press("0")
    expect(page.locator("#finished")).to_be_visible()
    process.terminate()
    assert process.wait(60) == 0
    linker = saved()
    corrected = with_answered_bounds(linker.kb, documents)
    assert sum(d.name(d.mentions[0]) == "Jo Quill" for d in corrected) == 1
    assert sum(links[0].reason == "answered" for links in linker.link(corrected)) == 17
    assert linker.entities(["jo-quill"])[0].description == "A drummer"


def test_the_page_follows_an_edit_and_shows_a_fault(browser, start, marked, own_pipeline, saved):
    from playwright.sync_api import expect

    process, address = start([marked(f"{{Mercury}} rose on day {n}.", str(n)) for n in range(4)])
    page = browser.new_page()
    page.goto(address)
    page.locator(".card").first.wait_for()
    page.keyboard.press("n")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Nan")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("All saved")

    expect(page.locator("#question")).to_contain_text("freddie-mercury")
    with folders.editing(own_pipeline) as linker:
        linker.remove("freddie-mercury")
    expect(page.locator("#question")).not_to_contain_text("freddie-mercury", timeout=30_000)

    file = own_pipeline.with_name("pipeline.answers.jsonl")
    whole = file.read_text("utf8")
    file.write_text(whole[:-9], "utf8")
    expect(page.locator("#status")).to_contain_text("Cannot follow", timeout=30_000)
    file.write_text(whole, "utf8")
    expect(page.locator("#status")).to_have_text("All saved", timeout=30_000)

    process.terminate()
    assert process.wait(60) == 0
    assert "nan-1" in saved().kb and "freddie-mercury" not in saved().kb
