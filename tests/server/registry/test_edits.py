import json

from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard_server.registry.edits import changes_since, merged, with_status
from skillyard_server.registry.store import digests_of
from skillyard_skills.pack import load_pack, revised

FILES = st.dictionaries(st.sampled_from("abcd"), st.sampled_from(["", "x", "y"]))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(FILES, FILES, FILES)
def test_a_merge_drops_nobodys_change_unannounced(base, theirs, mine):
    result, conflicts = merged(theirs, changes_since(digests_of(base), mine))
    for path in "abcd":
        old, their, my = (files.get(path) for files in (base, theirs, mine))
        assert (path in conflicts) == (len({old, their, my}) == 3)
        assert result.get(path) == (my if their == old else their)


def test_a_tool_is_switched_like_a_card(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps([{"function": {"name": "a/b"}}, {"name": "c"}]))
    pack = load_pack(tmp_path / "tools.json")
    file = pack.entries["a/b"].file
    off = revised(pack, {**pack.files, file: with_status(pack, "a/b", disabled=True)})
    assert off.disabled == {"a/b"}
    assert with_status(off, "a/b", disabled=False) == pack.files[file]
