import pytest

from tests.skills import pack_files
from tests.skills.bureau import Bureau
from tests.skills.depot import Depot
from tests.skills.line import Line
from tests.skills.process import ExecutorProcess


@pytest.fixture(scope="session")
def bench_pack(tmp_path_factory):
    return pack_files.write(tmp_path_factory.mktemp("bench"), pack_files.bench())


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


@pytest.fixture
async def bureau(tmp_path):
    """Builds an executor with approvals and jobs. A second one shares the first one's journal."""
    built = []

    def build(options=None, **cards):
        built.append(Bureau(tmp_path, options, **cards))
        return built[-1]

    yield build
    for each in built:
        each.release()
        await each.executor.close()


@pytest.fixture
async def depot(tmp_path):
    """Builds an executor whose skills share one binding to another system."""
    built = []

    def build(binding, **options):
        built.append(Depot(tmp_path / str(len(built)), binding, **options))
        return built[-1]

    yield build
    for each in built:
        await each.executor.close()
