"""What a user's YAML means, and how much of it is too much."""

import time
from pathlib import Path

import pytest

from skillyard_server.settings import Settings
from skillyard_skills.pack import PackError
from skillyard_skills.pack.document import check_aliases, fields_of
from skillyard_skills.pack.schema import CardFile, Manifest

CARD = "id: a\nname: a\ndescription: a\nrpc: A\n"


def card(text):
    return CardFile.parse(CARD + text, Path("a.yaml"))


@pytest.mark.parametrize("null", ["null", "Null", "NULL", "~"])
def test_null_is_a_value_left_out(null, tmp_path):
    keys = ("group", "effect", "fallback", "status", "roles", "timeout", "tests", "meta")
    assert card("".join(f"{key}: {null}\n" for key in keys)) == card("")
    assert card(f"replies: {{zh: {{done: {null}}}, en: {null}}}") == card("replies: {zh: {}}")
    examples = card(f"examples: [{null}, {{text: a, arguments: {{n: {null}, m: 1}}}}]").examples
    assert [each.arguments for each in examples] == [{"m": "1"}]
    manifest = f"name: a\nsynonyms: {{a: {null}}}\nentities: {{e: {{x: {null}, y: [{null}]}}}}"
    assert Manifest.parse(manifest, Path()) == Manifest(name="a", entities={"e": dict(x=[], y=[])})
    (tmp_path / "settings.yaml").write_text(f"model: {null}\nport: {null}")
    assert Settings(config=tmp_path / "settings.yaml").model is None


def test_a_null_never_lifts_a_limit():
    read = card("roles: [null]\nenvironments: [~]")
    assert read.roles == read.environments == ["null"]
    with pytest.raises(PackError, match=r"hours\.0"):
        card("hours: [null]")


def test_the_id_stands_in_for_a_null_name_and_description():
    read = CardFile.parse("id: a\nname: null\ndescription: ~\nrpc: A", Path())
    assert read == card("")


def test_every_other_scalar_is_text():
    text = "null: ['null', !!str null, nullable, no, 3.10, 010, 08:00-20:00, 2026-01-01]"
    assert fields_of(text) == {
        "null": ["null", "null", "nullable", "no", "3.10", "010", "08:00-20:00", "2026-01-01"]
    }


def test_two_escapes_make_one_character():
    assert card(r'group: "\ud840\udc00"').group == "\U00020000"


def test_aliases_work():
    read = card("exclusions: &others [x, y]\nmistakes: *others\ntests: {negative: *others}")
    assert read.mistakes == read.tests.negative == ["x", "y"]


def test_a_key_that_looks_like_an_alias_is_not_repeated(tmp_path):
    (tmp_path / "settings.yaml").write_text("model_key: *hunter2")
    with pytest.raises(PackError, match=r"line 1: .* in quotes") as caught:
        Settings(config=tmp_path / "settings.yaml")
    assert "hunter2" not in str(caught.value)


def test_small_files_share_the_room_for_aliases():
    text = f"a: &a {'x' * 2000}\nexamples: [{'*a, ' * 200}]"
    check_aliases({"a.yaml": text, "b.yaml": text}, Path())
    with pytest.raises(PackError, match=r"c\.yaml: its aliases make the pack longer"):
        check_aliases(dict.fromkeys(["a.yaml", "b.yaml", "c.yaml"], text), Path())


def chained(link, count):
    return "a0: &a0 [x]\n" + "".join(
        f"a{n + 1}: &a{n + 1} {link.replace('*', f'*a{n}')}\n" for n in range(count)
    )


TOO_MUCH = {
    "lists of lists": (chained("[*, *, *, *, *, *, *, *, *]", 30), "aliases make it longer"),
    "in keys": (chained("{? * : *, ? [*] : *}", 30), "aliases make it longer"),
    "one long text": (f"a: &a {'x' * 2000}\nexamples: [{'*a, ' * 2000}]", "aliases make it longer"),
    "a long file": (f"a: &a {'x' * 200_000}\nexamples: [{'*a, ' * 26}]", "aliases make it longer"),
    "a cycle": ("examples: &a [*a]", "inside what it names"),
    "deep brackets": ("examples: " + "[" * 100_000, "more than 64 deep"),
    "deep blocks": ("examples:\n" + "- " * 100_000, "more than 64 deep"),
    "deep by aliases": (chained("[*]", 500), "more than 64 deep"),
    "a list as a key": ("[a]: b", "a key must be text"),
    "half a character": (r'group: "\ud800"', "half a character"),
}


@pytest.mark.parametrize(("text", "cause"), TOO_MUCH.values(), ids=TOO_MUCH)
def test_too_much_is_refused_quickly(text, cause, tmp_path):
    began = time.process_time()
    with pytest.raises(PackError, match=rf"a\.yaml: line \d+: .*{cause}"):
        card(text)
    (tmp_path / "settings.yaml").write_text(text)
    with pytest.raises(PackError, match=cause):
        Settings(config=tmp_path / "settings.yaml")
    assert time.process_time() - began < 5
