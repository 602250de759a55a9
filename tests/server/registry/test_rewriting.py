"""`skills disable` and `export` edit YAML in whatever style it was written."""

import json
import re
from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard_server.registry.edits import with_status
from skillyard_server.registry.export import exported
from skillyard_server.registry.rewriting import with_field
from skillyard_skills.pack import load_pack, revised
from skillyard_skills.pack.document import fields_of
from tests.kiln import KILN

FILE = "cards/query_power.yaml"
CARD = (KILN / FILE).read_text("utf-8")
KEPT = "# Ask Li.\nhours: [08:00-20:00]  # by day\ngroup: no\nmistakes: [3.10, 010, 'a', null]\n"
STYLES = {
    "plain": CARD + KEPT,
    "JSON": json.dumps(fields_of(CARD), ensure_ascii=False, indent=2),
    "indented": "".join(f"  {line}\n" for line in CARD.splitlines()),
    "between markers": f"%YAML 1.1\n---\n{CARD}...\n",
    "a quoted key": f'"status": enabled\n{CARD}',
    "a value on the next line": f"status:\n  enabled\n{CARD}",
    "the word inside a text": CARD + 'group: "a\nstatus: b"\n',
    "a tag": CARD + "group: !!int abc\n",
    "an indented comment": "mistakes:\n    # note:\n- a\n" + CARD,
    "no last line end": CARD + "group: |\n  a",
}


@pytest.fixture(scope="module")
def pack():
    return load_pack(KILN)


def holding(pack, text):
    return revised(pack, {**pack.files, FILE: text})


@pytest.mark.parametrize("text", STYLES.values(), ids=STYLES)
def test_a_card_in_any_style_is_switched_and_switched_back(pack, text):
    off = with_status(holding(pack, text), "query_power", disabled=True)
    assert fields_of(off) == fields_of(text) | {"status": "disabled"}
    off = holding(pack, off)
    assert with_status(off, "query_power", disabled=False, earlier=[text, CARD]) == text
    on = with_status(off, "query_power", disabled=False)
    assert fields_of(on) == fields_of(text) | {"status": "enabled"}


def test_comments_and_spellings_stay(pack):
    off = with_status(holding(pack, CARD + KEPT), "query_power", disabled=True)
    assert off == CARD + KEPT + "status: disabled\n"


OFF = "status: disabled"
# Each is a text, with « and » round what goes and ‹ and › round what comes.
EDITS = {
    "flow": "# a\n{ # b\n  id: a‹,›  # c\n  # d\n‹  status: disabled\n›} # e\n",
    "flow, a last comma": "{\n id: a, # b\n x: [1, # c\n  2], # d\n‹ status: disabled,\n›}",
    "flow, a comma in a comment": "{\n id: a‹,› # b, c\n‹ status: disabled\n›}",
    "flow on one line": "{id: a, x: {y: z}‹, status: disabled› }  # a\n",
    "flow, replaced": "{id: a, # b\n status: '«enabled»‹disabled›', # c\n x: y}",
    "flow, no value": "{id: a, status‹: disabled› # b\n}",
    "flow, a tag last": "{‹status: disabled, ›id: a, x: !!str }",
    "JSON": '{\n  "id": "a"‹,›\n‹  "status": "disabled"\n›}\n',
    "Windows": "\ufeffid: a  # b\r\nx:   [1,\r\n  2]\r\n‹status: disabled\r\n›",
    "markers": "%YAML 1.1\n--- # a\n  id:    a\n  # b\n‹  status: disabled\n›... # c\n",
    "a block text last": "# a\n‹status: disabled\n›id: |\n  a",
    "a block text": "status: >-  # enabled\n  «enabled»‹disabled›\n\n# b\nid: a\n",
    "an explicit key": "? status  # a\n: «enabled»‹disabled›  # b\n? id\n: a\n",
    "an explicit key alone": "? status  # a\n‹: disabled\n›id: a\n",
    "no value": "status:‹ disabled›  # a\nid: a\n",
    "null": "status: «~»‹disabled›  # a\nid: a\n",
    "an alias": "x: &on enabled\nstatus: «*on»‹disabled›  # a\n",
    "an anchor": "status: &on «enabled»‹disabled›  # a\nx: «*on»‹enabled›  # b\n",
}


def _kept(edit, gone, marks):
    return re.sub(f"{gone[0]}[^{gone[1]}]*{gone[1]}|[{marks}]", "", edit)


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_every_other_character_stays(edit):
    assert with_field(_kept(edit, "‹›", "«»"), "status", OFF) == _kept(edit, "«»", "‹›")


def test_a_list_is_replaced_and_what_shared_it_is_not():
    text = "roles: &r  # a\n- x\n# b\nenvironments: *r  # c\nhours:\n- y\n# d\n"
    text = with_field(with_field(text, "roles", 'roles: ["z"]'), "hours", 'hours: ["null"]')
    assert text == "roles: [z]\n# b\nenvironments: [x]  # c\nhours:\n  ['null']\n# d\n"


def test_an_export_takes_the_new_bindings_and_keeps_the_rest(pack):
    old = "# The ovens.\nsynonyms: {no: 3.10}\n" + pack.files["pack.yaml"]
    new = pack.files["pack.yaml"].replace("handlers:open_door", "doors:open")
    folder = replace(pack, files={"pack.yaml": new})
    written = exported({"pack.yaml": old}, folder)["pack.yaml"]
    assert written == old.replace("handlers:open_door", "doors:open")


WORDS = st.lists(st.sampled_from([*"a中 \n:#-?,[]{}'\"&*!|>~%", "null", "1.0", "no"]), max_size=5)
TEXTS = WORDS.map("".join)
VALUES = st.recursive(
    TEXTS | st.none(), lambda v: st.lists(v, max_size=3) | st.dictionaries(TEXTS, v, max_size=3)
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.dictionaries(TEXTS | st.just("status"), VALUES, min_size=1, max_size=3),
    st.sampled_from([None, '"', "'", "|", ">"]),
    st.sampled_from([None, True, False]),
    st.integers(2, 6),
)
def test_no_other_field_changes_its_meaning(fields, quotes, flow, indent):
    style = dict(default_style=quotes, default_flow_style=flow, indent=indent, width=20)
    text = yaml.safe_dump(fields, allow_unicode=True, **style)
    written = with_field(f"# Ask Li.\n{text}", "status", OFF)
    assert fields_of(written) == fields_of(text) | {"status": "disabled"}
    assert written.startswith("# Ask Li.\n")
