import pytest

from skillyard_protos.values import from_struct, from_value, to_struct, to_value


@pytest.mark.parametrize(
    "value", [0, -3, 2**53 - 1, 0.1, 1e300, True, None, "", "3号机", [], {}, [1, {"a": [None]}]]
)
def test_a_value_comes_back_with_its_type(value):
    assert repr(from_value(to_value(value))) == repr(value)


def test_whole_numbers_come_out_as_int_and_keys_sorted():
    assert repr(from_struct(to_struct({"b": 80.0, "a": 1.5}))) == "{'a': 1.5, 'b': 80}"
