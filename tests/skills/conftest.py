import pytest

from tests.skills import packs
from tests.skills.line import Line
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


@pytest.fixture
async def line(tmp_path):
    """Builds the pumps' executor from the lines to add to its cards."""
    built = []

    def build(**cards):
        built.append(Line(tmp_path, **cards))
        return built[-1]

    yield build
    for each in built:
        each.release()
        await each.executor.close()
