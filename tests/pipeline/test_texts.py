import spacy

from spacy_namesake.pipeline import folders
from spacy_namesake.pipeline.texts import stream_texts
from spacy_namesake.pipeline.tokenizing import guard_tokenizer
from spacy_namesake.records import Document, Mention

TEXT = "Freddie Mercury sang today."


def test_texts_of_every_kind_get_their_mentions_and_no_labels(pipeline_folder):
    nlp, linker = folders.load(pipeline_folder("fast"))
    doc = nlp.make_doc(TEXT)
    doc.ents = [doc.char_span(8, 15, "PER", kb_id="a"), doc.char_span(21, 26, "DATE")]
    doc.user_data["date"] = 1985
    given = [TEXT, nlp.make_doc(TEXT), doc, Document("d", TEXT, [Mention(0, 7, "a")])]
    assert [(d.id, d.date, d.mentions) for d in stream_texts(iter(given), nlp, linker)] == [
        ("1", "", (Mention(0, 15),)),
        ("2", "", (Mention(0, 15),)),
        ("3", "1985", (Mention(8, 15, label="PER"),)),
        ("d", "", (Mention(0, 7),)),
    ]


def test_a_long_run_of_affixes_is_one_token():
    nlp = spacy.blank("en")
    guard_tokenizer(nlp)
    nlp.tokenizer.from_bytes(nlp.tokenizer.to_bytes())
    for run in ("=" * 100, "*_" * 50, "'s" * 50):
        assert [token.text for token in nlp(f"{run}Roy{run} (won)")] == [
            run,
            "Roy",
            run,
            "(",
            "won",
            ")",
        ]
