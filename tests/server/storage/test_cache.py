import os
import random

import numpy as np
import pytest

from skillyard_server.storage import cache as module
from skillyard_server.storage.cache import Cache, PackCache, key_of

ARRAYS = {"table": np.arange(600, dtype=np.float32).reshape(20, 30).T, "ids": np.arange(3)}


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


def assert_whole(found):
    assert found.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_what_was_made_is_not_made_again_and_is_private(cache):
    cache.made("key", lambda: ARRAYS)
    assert_whole(Cache(cache.folder).made("key", pytest.fail))
    assert [path.stat().st_mode & 0o077 for path in (cache.folder, *cache.folder.iterdir())] == [
        0,
        0,
    ]


@pytest.mark.parametrize("texts", [[], ["", "温度\n\0"]])
def test_texts(cache, texts):
    assert cache.texts("key", lambda: texts) == cache.texts("key", pytest.fail) == texts


def test_any_damage_is_noticed_and_mended(cache):
    cache.put("key", ARRAYS)
    file, chance = cache.folder / "key", random.Random(0)
    whole = file.read_bytes()
    for at in chance.sample(range(len(whole)), 20):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            file.write_bytes(damaged)
            assert cache.get("key") is None
    assert_whole(cache.made("key", lambda: ARRAYS))
    assert file.read_bytes() == whole


def test_an_entry_under_another_name_is_not_taken(cache):
    cache.put("key", ARRAYS)
    (cache.folder / "key").rename(cache.folder / "other")
    assert cache.get("other") is None


def test_a_folder_that_cannot_be_made_costs_only_time(cache, caplog):
    cache.folder.write_text("a file in its place")
    for key in ("one", "other"):
        assert_whole(cache.made(key, lambda: ARRAYS))
    assert caplog.text.count(f"{cache.folder} cannot be written (File exists)") == 1


def test_the_entry_that_was_used_longest_ago_makes_room(cache, monkeypatch):
    for age, key in enumerate(["second", "first"]):
        cache.put(key, ARRAYS)
        os.utime(cache.folder / key, (100 - age, 100 - age))
    monkeypatch.setattr(module, "MAX_BYTES", 2.5 * (cache.folder / "first").stat().st_size)
    cache.get("first")
    cache.put("third", ARRAYS)
    assert sorted(path.name for path in cache.folder.iterdir()) == ["first", "third"]


def test_a_key_takes_in_all_of_a_large_array():
    array = np.zeros(10_000)
    other = array.copy()
    other[5000] = 1
    assert (
        len({key_of(array), key_of(other), key_of(array.reshape(100, 100)), key_of(array, 1)}) == 4
    )


def test_a_parsed_pack_is_kept_until_the_code_that_read_it_changes(cache, monkeypatch):
    packs, parsed = PackCache(cache), {"cards": {"name: 温度": [{"name": "温度"}, 9]}}
    packs.put(["source"], parsed)
    assert (packs.get(["source"]), packs.get(["other"])) == (parsed, None)
    code_of = module.code_of
    monkeypatch.setattr(
        module, "code_of", lambda *names: code_of(*names) + "!" * ("skillyard_skills.pack" in names)
    )
    assert packs.get(["source"]) is None
