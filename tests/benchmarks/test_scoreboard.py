import json
import shutil

import pytest

from benchmarks import pipelines, scoreboard
from benchmarks.review import perfect_judge
from spacy_namesake import (
    NIL,
    Link,
    Reason,
    Settings,
    build,
    evaluate,
    read_entities,
    read_labelled,
)

LISTED = [
    {"id": "quill", "name": "Zebulon Quillfeather", "type": "person"},
    {"id": "vant", "name": "Ottoline Vantongeren", "type": "person"},
]
# The first five ids are in one half by their CRC-32, and `n0` is in the other.
NEWS = {
    "n4": "They met Zebulon Quillfeather, and Zebulon Quillfeather spoke.",
    "n5": "They met Zebulon Quillfeather and Ottoline Vantongeren.",
    "n6": "They met Ottoline Vantongeren.",
    "n7": "They met nobody.",
    "n14": "They met nobody again.",
    "n0": "They met Ottoline Vantongeren again.",
}
VERDICTS = [
    ("n4", "quill", True),
    ("n5", "quill", False),
    ("n5", "vant", None),
    ("n7", "vant", True),
]
CASES = [
    ("They met «Zebulon Quillfeather».", "quill"),
    ("They met «Hieronymus Bosch».", None),
    ("They met «Ottoline Vantongeren».", "quill"),
    ("They met «Hieronymus Bosch».", "vant"),
]


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(scope="module")
def corpora(tmp_path_factory, assets):
    """The sample with and without its list, a list to screen news with, and name cases."""
    folder = tmp_path_factory.mktemp("shared") / "corpora"
    for name in ("plain", "listed"):
        shutil.copytree(assets, folder / name)
    fields = "id", "name", "aliases", "description", "type"
    entities = read_entities(assets / "entities.csv")
    write(folder / "listed/entities.jsonl", ({f: getattr(e, f) for f in fields} for e in entities))
    write(folder / "news.jsonl", ({"id": id, "text": text} for id, text in NEWS.items()))
    write(folder / "watched/entities.jsonl", LISTED)
    write(folder / "watched/pairs.jsonl", ({"id": d, "entity": e, "is": v} for d, e, v in VERDICTS))
    cases = [{"text": text, "entity": id} for text, id in CASES]
    write(folder.parent / "names/few.jsonl", [{"lang": "en", "entities": LISTED, "cases": cases}])
    return folder


@pytest.fixture
def rows(corpora, capsys):
    """`rows(options)` runs the scoreboard under `fast`, and gives the cells of its tables."""

    def run(options):
        scoreboard.main([str(corpora), "--configs", "fast", *options.split()])
        tables = [part for part in capsys.readouterr().out.split("\n\n") if part.startswith("|")]
        lines = [line for table in tables for line in table.splitlines()[2:]]
        return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]

    return run


@pytest.mark.parametrize("split", ["dev", "test"])
def test_accuracy_is_that_of_evaluate(rows, assets, split):
    data = {s: read_labelled(assets / f"{s}.jsonl").documents for s in ("train", "dev", "test")}
    linker, _ = build(data["train"], Settings.load("fast"), dev=data["dev"])
    judged = evaluate(linker, data[split]).judged
    sure = [j for j in judged if j.link.score >= 0.95]
    error, wrong = (
        f"{100 * sum(j.link.entity != j.mention.entity for j in some) / len(some):.1f}"
        for some in (judged, sure)
    )
    assert rows(f"--parts accuracy --corpora plain --split {split}") == [
        ["labels", "plain", "fast", error, f"{100 * len(sure) / len(judged):.1f}", wrong],
        ["labels", "mean of plain", "fast", error, "", ""],
    ]


def test_the_parts_start_from_one_build_and_do_not_see_each_others_edits(rows, monkeypatch):
    builds, built = [], pipelines.built
    monkeypatch.setattr(pipelines, "built", lambda *key: builds.append(key) or built(*key))
    added, learnt, judged, accuracy = rows("--parts edits review accuracy --settings texts")
    assert len(builds) == 1
    assert learnt[2] == judged[3] == accuracy[3]
    assert float(judged[-1]) < float(judged[3])
    assert int(added[2]) > 0 and float(added[3]) > 0 and float(added[4]) > 0


def test_screening_counts_each_pair_of_the_judged_half_once(rows):
    assert rows("--parts screening") == [
        [setting, "watched", "fast", "33.3", "50.0", "3", "1"] for setting in ("list", "raw")
    ]


def test_a_name_case_can_be_right_missed_or_wrong_in_both_modes(rows):
    assert rows("--parts names") == [["few.jsonl", "fast", "4", "2", "2", "2"]]


def test_the_perfect_judge_chooses_only_among_the_candidates():
    link = Link("a", 0.6, Reason.MATCHED, (("a", 0.6), ("b", 0.3)))
    assert [perfect_judge(gold, link) for gold in ("b", "c", NIL)] == ["b", NIL, NIL]


@pytest.mark.slow
def test_speed_is_over_that_of_spacy(rows):
    linking, mean, worst, screening = rows("--parts speed")
    for row in (linking, screening):
        ours, theirs, ratio = (float(cell.replace(",", "")) for cell in row[2:5])
        assert ratio == pytest.approx(ours / theirs, rel=0.01, abs=0.06)
    assert mean[4:6] == worst[4:6] == linking[4:6]


@pytest.mark.parametrize(
    ("options", "message"),
    [("--corpora plane", "no corpus 'plane'. It has listed, plain"), ("--configs fats", "'fats'")],
)
def test_a_slip_is_refused_before_any_build(rows, capsys, options, message):
    with pytest.raises(SystemExit):
        rows(options)
    assert message in capsys.readouterr().err
