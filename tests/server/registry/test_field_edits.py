import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard import ConflictError, InvalidRequestError
from skillyard_protos.v1.registry_pb2 import FieldEdit
from skillyard_protos.values import to_value
from skillyard_server.registry.field_edits import edited, with_edits
from skillyard_server.registry.splicing import with_fields
from skillyard_skills.pack import PLANT, load_pack, read_files, revised
from skillyard_skills.pack.document import fields_of

CARD = """\
# Top
id: a  # The id
examples:
# Old ones
- one  # First
- text: two
  arguments: {n: 2}  # Stated
# Later ones
- three
later:
tests: {positive: [p, q]}  # Tests
"""
STYLES = [
    CARD,
    "a: |\n  one\n  # Text\nb: >-\n  x\n  y\n\nc:\n  -  # A-b\n    one\n  - |+\n    two\n\nd: z\n",
    "{id: a,  # Id\n list: [\n  one,  # First\n  {text: t, k}\n ],\n blank: , last: z\n}\n",
    "id: &i a\nlist: &l\n  - one\n  - *i\nmap: &m {k: v}\nin:\n  p: *l\n  q: !!str x\n  r: *m\n",
]
WORDS = st.text("a1 :#-'\"\n\x85,[{*中", max_size=5) | st.sampled_from(
    ["null", "no", "010", "a: b"]
)
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3)
)


def edit(*path, skill="", **stated):
    return FieldEdit(skill=skill, path=path, **{k: to_value(v) for k, v in stated.items()})


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (edit("id", set="b"), "id: a", "id: b"),
        (edit("examples", append="four"), "- three\n", "- three\n- four\n"),
        (edit("examples", append="two"), "", ""),
        (edit("examples", append={"arguments": {"n": 3}, "text": "two"}), "n: 2", "n: 3"),
        (
            edit("examples", append={"arguments": {"n": 1}, "text": "one"}),
            "- one",
            "- {text: one, arguments: {n: 1}}",
        ),
        (edit("examples", remove="three"), "- three\n", ""),
        (edit("examples", remove="one"), "- one  # First\n", ""),
        (edit("tests", "positive", append="r, s"), "[p, q]", "[p, q, 'r, s']"),
        (edit("tests", "positive", remove="q"), "[p, q]", "[p]"),
        (edit("tests", "negative", append="n"), "q]}", "q], negative: [n]}"),
        (edit("later", append="x"), "later:", "later: [x]"),
        (edit("later", set=None), "later:\n", ""),
        (edit("replies", "zh", "done", set=None), "", ""),
        (
            edit("replies", "zh", "done", set="好"),
            "Tests\n",
            "Tests\nreplies:\n  zh:\n    done: 好\n",
        ),
    ],
)
def test_an_edit_changes_only_its_own_place(change, old, new):
    assert edited("cards/a.yaml", CARD, [change]) == CARD.replace(old, new)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["id", "examples", "tests", "later", "new"]), VALUES, VALUES)
def test_any_value_is_read_back_and_other_comments_stay(key, first, second):
    text = CARD
    for value in (first, second):
        text = with_fields(text, meant := fields_of(text) | {key: value})
        assert fields_of(text) == meant
    assert key == "examples" or re.findall("# (?:Top|Old|First|Stated|Later)", text) == re.findall(
        "# (?:Top|Old|First|Stated|Later)", CARD
    )


def test_an_alias_keeps_the_value_that_it_had():
    text = edited("a.yaml", "a: &x [one]\nb: *x  # Same\n", [edit("a", append="two")])
    assert fields_of(text) == {"a": ["one", "two"], "b": ["one"]}
    assert "# Same" in text


def test_an_alias_elsewhere_costs_no_comment():
    text = (
        "synonyms:\n  a: b  # Why\nbindings:\n  one: &same {k: v}\n  two: *same\nlast: z  # End\n"
    )
    added = edited("pack.yaml", text, [edit("synonyms", "c", set="d")])
    assert added == text.replace("Why\n", "Why\n  c: d\n")
    assert edited("pack.yaml", text, [edit("last", set=None)]) == text.partition("last")[0]


def changed_somewhere(draw, value):
    places = [*value] if isinstance(value, dict) else range(len(value))
    at = draw(st.sampled_from(places))
    if value[at] and not isinstance(value[at], str) and draw(st.booleans()):
        changed_somewhere(draw, value[at])
    elif (action := draw(st.sampled_from(["remove", "set", "add"]))) == "remove":
        del value[at]
    elif action == "set":
        value[at] = draw(VALUES)
    elif isinstance(value, dict):
        value[draw(WORDS)] = draw(VALUES)
    else:
        value.insert(at, draw(VALUES))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(STYLES), st.sampled_from(["\n", "\r\n"]), st.booleans(), st.data())
def test_any_change_to_any_style_is_read_back(style, newline, has_a_bom, data):
    text = "\ufeff" * has_a_bom + f"# Top\n{style}".replace("\n", newline)
    changed_somewhere(data.draw, meant := json.loads(json.dumps(fields_of(text))))
    written = with_fields(text, meant)
    assert fields_of(written) == meant
    assert "# Top" in written
    assert "\n" not in written.replace(newline, "")


def test_a_new_example_adds_to_each_plant_card_and_removes_nothing():
    for path, text in read_files(PLANT).items():
        added = edited(path, text, [edit("examples", append="新的一句")])
        assert re.sub(r"(, |\n *- |\nexamples: \[)新的一句(\](?=\n$))?", "", added) == text, path


def test_a_value_that_someone_else_changed_is_a_conflict():
    assert "id: b" in edited("a.yaml", CARD, [edit("id", set="b", base="a")])
    assert edited("a.yaml", CARD, [edit("id", set="a", base="earlier")]) == CARD
    for base in ("earlier", None):
        with pytest.raises(ConflictError, match="id"):
            edited("a.yaml", CARD, [edit("id", set="b", base=base)])


@pytest.mark.parametrize(
    "change", [edit(set="x"), edit("id"), edit("id", append="x"), edit("id", "inner", set="x")]
)
def test_an_edit_that_does_not_fit_is_refused(change):
    with pytest.raises(InvalidRequestError):
        edited("a.yaml", CARD, [change])


def test_a_tool_and_its_calendar_are_edited_like_a_card(tmp_path):
    tool = {"type": "function", "function": {"name": "a", "description": "old", "x-own": 1.5}}
    (tmp_path / "tools.json").write_text(json.dumps([tool]))
    pack = load_pack(tmp_path / "tools.json")
    edits = [edit("description", skill="a", set="new"), edit("examples", skill="a", append="do a")]
    new = revised(pack, with_edits(pack, [*edits, edit("shifts", "白班", set="08:00-20:00")]))
    tool["function"]["description"] = "new"
    assert json.loads(new.text_of("a")) == tool | {"examples": ["do a"]}
    assert [shift.name for shift in new.calendar.shifts] == ["白班"]
    with pytest.raises(InvalidRequestError, match="synonyms"):
        with_edits(pack, [edit("synonyms", "a", set="b")])
