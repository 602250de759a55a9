"""A real server whose encoder meets a sticky CUDA error."""

import pytest

from loadtest.random_encoder import write_random_encoder
from skillyard import SkillyardError
from skillyard_protos.v1.router_pb2 import HandleRequest
from tests import processes
from tests.kiln import kiln_up

FAULTY = """#!{python}
import torch
from skillyard_server.cli.entry import main
from skillyard_server.models.encoder import SentenceEncoder
from skillyard_server.models.local import LocalModels

def broken(*_):
    raise RuntimeError("CUDA error: an illegal memory access was encountered")

passage, load = SentenceEncoder.passage, LocalModels.load

def tokenised(encoder, text, **options):
    if "坏" in text:
        encoder.backbone = torch.cuda.synchronize = broken
    return passage(encoder, text, **options)

def loaded(settings):
    models = load(settings)
    models.on_gpu = True
    return models

SentenceEncoder.passage, LocalModels.load = tokenised, loaded
main()
"""


@pytest.mark.full
def test_the_server_stops_with_the_cause_so_that_it_is_restarted(tmp_path, monkeypatch):
    program = tmp_path / "faulty"
    program.write_text(FAULTY.format(python=processes.SKILLYARD.with_name("python")), "utf-8")
    program.chmod(0o700)
    monkeypatch.setattr(processes, "SKILLYARD", program)
    write_random_encoder(tmp_path / "encoder", "tiny")
    with kiln_up(tmp_path, "--profile=cpu", "--encoder", tmp_path / "encoder") as kiln:
        children = kiln.running.children
        assert kiln.call(HandleRequest(text="烘箱湿度多少", route_only=True)).commands
        with pytest.raises(SkillyardError, match="illegal memory access"):
            kiln.call(HandleRequest(text="烘箱坏了", route_only=True))
        assert kiln.running.process.wait(60) == 1
    last = kiln.running.log.read_text().splitlines()[-1]
    assert last.startswith("skillyard: the GPU needs a new process after this: CUDA error")
    assert children
    assert all(map(processes.has_ended, children))
