import datetime

import openpyxl
import pytest

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import read_entities, read_labelled
from spacy_namesake.formats.tables import write_table
from spacy_namesake.records import Entity


def test_every_sheet_with_the_header_is_read_as_it_was_typed(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["How to fill this in"])
    people, places, old = map(book.create_sheet, ("People", "Places", "Old"))
    for row in (["Our people"], [], ["ID", "Name", "Born"], [7, "Roy", datetime.date(1936, 11, 3)]):
        people.append(row)
    people["A4"].number_format = "000"
    for sheet, row in ((places, ["Bern", 12.0]), (old, ["Gone", 13])):
        sheet.append(["name", "id"])
        sheet.append(row)
    old.sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")
    assert read_entities(path) == [Entity("007", "Roy", born="1936-11-03"), Entity("12", "Bern")]
    assert "the sheets ['Sheet'] lack the header" in caplog.text

    places.append(["Basel", None])
    book.save(path)
    with pytest.raises(NamesakeError, match=r"a\.xlsx:sheet 'Places', row 3: '' cannot be the id"):
        read_entities(path)


def test_strings_are_written_as_text(tmp_path):
    write_table(path := tmp_path / "a.xlsx", ["=A1", "b", "c"], [["=1+1", "#N/A", 2]])
    cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
    assert [cell.data_type for cell in cells] == ["s"] * 5 + ["n"]
    with pytest.raises(NamesakeError, match="Excel cannot hold a cell of over 32,767"):
        write_table(path, ["text"], [["x" * 40_000]])


@pytest.mark.parametrize(
    ("name", "message"), [("a.xlsx", "not a whole Excel workbook"), ("a.xls", r"Save it as \.xlsx")]
)
def test_other_files_are_explained(write, name, message):
    with pytest.raises(NamesakeError, match=message):
        read_labelled(write(name, b"\xd0\xcf\x11\xe0"))
