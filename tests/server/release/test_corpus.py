import pytest

from skillyard_server.release import corpus
from skillyard_skills.pack import load_pack
from tests.skills import pack_files


@pytest.mark.parametrize(
    "package", ["skillyard_protos", "skillyard_skills.entities", "skillyard_skills.pack"]
)
def test_masked_texts_are_made_again_when_code_that_masks_changes(tmp_path, monkeypatch, package):
    pack = load_pack(pack_files.write(tmp_path, pack_files.oven()))
    before, code_of = corpus._reading_key(pack), corpus.code_of
    monkeypatch.setattr(corpus, "code_of", lambda *all_: code_of(*all_) + "!" * (package in all_))
    assert corpus._reading_key(pack) != before
