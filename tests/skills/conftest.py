import pytest

from tests.skills import packs
from tests.skills.process import ExecutorProcess


@pytest.fixture(scope="session")
def bench_pack(tmp_path_factory):
    return packs.write(tmp_path_factory.mktemp("bench"), packs.bench())


@pytest.fixture(scope="module")
def _shared_bench(bench_pack, tmp_path_factory):
    with ExecutorProcess(bench_pack, tmp_path_factory.mktemp("data")) as executor:
        yield executor


@pytest.fixture
def bench(_shared_bench):
    for name in ("runs", "go"):
        (_shared_bench.pack_dir / name).unlink(missing_ok=True)
    return _shared_bench
