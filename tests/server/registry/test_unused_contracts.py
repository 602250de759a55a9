import pytest

from skillyard_server.registry.contracts import unused_contracts
from skillyard_skills.pack import PackError, load_pack, revised
from tests.kiln import copy_of_kiln, edit


def test_an_rpc_may_be_bound_before_its_card_is_written(tmp_path):
    folder = copy_of_kiln(tmp_path / "pack")
    (folder / "cards" / "query_power.yaml").unlink()
    pack = load_pack(folder)
    (offered,) = (each for each in unused_contracts(pack, pack) if each.skill.id == "query_power")
    assert offered.skill.bound
    card = "id: query_power\nname: 电耗\ndescription: 查电耗\nrpc: QueryPower\neffect: read\n"
    assert revised(pack, {**pack.files, offered.path: card}).entries["query_power"].binding

    edit(folder / "pack.yaml", "  query_power:", "  query_powre:")
    with pytest.raises(PackError, match="no card has this id"):
        load_pack(folder)
