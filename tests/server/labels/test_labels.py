import pytest
from openpyxl import Workbook

from skillyard_server.labels import Label, RowsError, read_labels

SKILLS = ["start", "stop", "7"]
LABELS = [Label("启动3号机", "start"), Label("讲个笑话", None)]
ROWS = [["text", "skill"], ["启动3号机", "start"], ["讲个笑话", None]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="rows.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labels(tmp_path / name, SKILLS, 30)

    return read


@pytest.fixture
def read_book(tmp_path):
    def read_book(book):
        book.save(tmp_path / "rows.xlsx")
        return read_labels(tmp_path / "rows.xlsx", SKILLS, 30)

    return read_book


def workbook(*sheets):
    book = Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return book


TABLES = {
    "commas": "text,skill\n启动3号机,start\n讲个笑话,\n",
    "semicolons": "text;skill\n启动3号机;start\n讲个笑话;",
    "tabs": "text\tskill\n启动3号机\tstart\n讲个笑话\t\n",
    "bars": "text | skill\n启动3号机 | start\n讲个笑话 |\n",
    "Chinese commas and header": "句子，技能ID（必填）\n启动3号机，start\n讲个笑话，\n",
    "BOM and CRLF": "\ufefftext,skill\r\n启动3号机,start\r\n讲个笑话,\r\n",
    "empty rows": "\ntext,skill\n,\n启动3号机,start\n\n讲个笑话,\n , \n",
    "title": '5" valves, March\nsep=;\n\ntext;skill\n启动3号机;start\n讲个笑话;\n',
    "letter case": " TEXT ,Skill_ID\n启动3号机,Start\n讲个笑话,NULL\n",
    "other columns": "no,skill,label,text\n1,start,x,启动3号机\n2,,y,讲个笑话,,\n",
    "two files joined": "text,skill\n启动3号机,start\n\ufefftext,skill\n讲个笑话,\n",
    "JSON Lines under another name": (
        '{"text": "启动3号机", "skill": "start"}\n\n{"Text": "讲个笑话", "skill": null}'
    ),
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES)
def test_tables_as_people_save_them(read, content):
    assert read(content) == LABELS


def test_quotes_keep_separators_and_line_breaks(read):
    assert read('text,skill\n"a, ""b""\nc",stop\n') == [Label('a, "b"\nc', "stop")]


FAULTS = {
    "unknown label": ('title\ntext,skill\n"a\nb",stop\nc,strat', r"line 5: .*'strat' \(try start"),
    "many unknown labels": ("text,skill\n" + "a,x\n" * 8, "line 6: [^;]*; and 3 more$"),
    "no header": ("启动3号机,start", "no header row"),
    "two candidates for a column": ("query,sentence,skill\na,b,stop", "'query' and 'sentence'"),
    "bare separator in a sentence": ("skill,text\nstop,wait, stop", "line 2: .*double quotes"),
    "a footer is no sentence": ("text,skill\na,stop\n1 row", "line 3: '1 row' has too few cells"),
    "open quote": ('text,skill\n"a,stop\nb,stop\n', "line 2: not valid CSV"),
    "label alone": ("text,skill\n,stop", "line 2: the text is blank"),
    "long text": ("text,skill\n" + "长" * 31 + ",stop", "line 2: .*the limit is 30"),
    "header alone": ("text,skill\n", "holds no rows"),
    "empty": ("", "holds no rows"),
    "GBK": ("句子,技能\n".encode("gbk"), "save it as UTF-8"),
}


@pytest.mark.parametrize(("content", "message"), FAULTS.values(), ids=FAULTS)
def test_a_bad_table_names_the_cause(read, content, message):
    with pytest.raises(RowsError, match=f"rows.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rows.xlsx", "not a readable workbook"),
        ("rows.xls", "save it as xlsx"),
        ("rows.jsonl", "line 1: not one JSON object"),
    ],
)
def test_a_file_that_is_not_what_its_name_says(read, name, message):
    with pytest.raises(RowsError, match=message):
        read("text,skill\na,stop", name)


@pytest.mark.parametrize("name", ["gone.csv", "gone.xlsx"])
def test_a_missing_file(tmp_path, name):
    with pytest.raises(RowsError, match=f"{name}: No such file"):
        read_labels(tmp_path / name, SKILLS, 30)


def test_a_workbook_with_a_cover_a_title_and_a_margin(read_book):
    table = [["三月"], [], *([None, *row] for row in ROWS), []]
    assert read_book(workbook([["说明"]], table)) == LABELS


def test_numbers_in_cells_are_text(read_book):
    assert read_book(workbook([ROWS[0], [120, 7]])) == [Label("120", "7")]


def test_a_merged_label_belongs_to_each_of_its_rows(read_book):
    book = workbook([ROWS[0], ["a", "stop"], ["b"], ["c"]])
    book.active.merge_cells("B2:B3")
    assert [label.skill for label in read_book(book)] == ["stop", "stop", None]


def test_two_labelled_sheets_are_ambiguous_until_one_is_hidden(read_book):
    book = workbook(ROWS, [ROWS[0], ["a", "stop"]])
    with pytest.raises(RowsError, match="'Sheet' and 'Sheet1'"):
        read_book(book)
    book["Sheet1"].sheet_state = "hidden"
    assert read_book(book) == LABELS


@pytest.mark.parametrize(
    ("label", "message"),
    [
        pytest.param("halt", "row 4: there is no skill 'halt'", id="unknown label"),
        pytest.param("=B2", "row 4: the formula in B4", id="formula never worked out"),
        pytest.param("#N/A", "row 4: the formula in B4", id="failed formula"),
    ],
)
def test_a_bad_cell_is_named(read_book, label, message):
    with pytest.raises(RowsError, match=message):
        read_book(workbook([*ROWS, ["a", label]]))
