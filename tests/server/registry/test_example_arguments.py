import pytest

from skillyard import SkillyardError
from skillyard_skills.pack import load_pack

SAID = "1号烘箱给我九十度"


def with_example(kiln, arguments):
    example = f"{{text: {SAID}, arguments: {arguments}}}"
    return kiln.change("set_target", "examples: [", f"examples: [{example}, ")


def test_they_are_checked_published_and_exported(kiln, tmp_path):
    with pytest.raises(SkillyardError, match=f"examples: {SAID}: oven: expected one of O-1"):
        kiln.publish(with_example(kiln, "{oven: O-9}"))
    kiln.publish(with_example(kiln, "{oven: O-1, target: 90}"))
    kiln.cli("export", tmp_path / "copy")
    exported = load_pack(tmp_path / "copy").entries["set_target"]
    assert exported.example_arguments == {SAID: {"oven": "O-1", "target": 90}}
