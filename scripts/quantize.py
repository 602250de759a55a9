"""Makes a 4-bit GPTQ checkpoint of a language model with GPTQModel."""

import argparse
import contextlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from huggingface_hub import snapshot_download

_SCRIPTS = Path(__file__).resolve().parent
_DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_FILES = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_LAST_LINES = 20


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/quantize", description=__doc__)
    parser.add_argument("model", nargs="?", default=_DEFAULT_MODEL, help="a hub name or a folder")
    parser.add_argument("out", nargs="?", type=Path, help="default: build/NAME-GPTQ")
    arguments = parser.parse_args()
    name: str = arguments.model
    out = (arguments.out or _SCRIPTS.parent / "build" / f"{Path(name).name}-GPTQ").resolve()
    if out.exists():
        sys.exit(f"{out} exists already. Remove it, or name another folder.")
    try:
        source = Path(
            name if Path(name).is_dir() else snapshot_download(name, allow_patterns=_FILES)
        )
    except Exception as error:  # The hub client's errors have no common base.
        cause = str(error).strip().partition("\n")[0]
        sys.exit(f"model {name}: no such folder, and it could not be downloaded ({cause})")

    # GPTQModel leaves logs where it runs, and an interrupted run must not leave half a checkpoint.
    source = source.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch, contextlib.chdir(scratch):
        print(f"Quantising {name}. This takes a minute or more.", file=sys.stderr)
        with only_errors():
            quantize(source, Path(scratch, "checkpoint"))
        Path(scratch, "checkpoint").rename(out)
    print(f"Wrote {out}")


@contextlib.contextmanager
def only_errors() -> Iterator[None]:
    """Keep back all that is printed, except errors, and the last lines before an exception."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        # By descriptor, because GPTQModel's logger and its native code go around `sys.stdout`.
        originals = {stream: os.dup(stream.fileno()) for stream in (sys.stdout, sys.stderr)}
        for stream in originals:
            os.dup2(log.fileno(), stream.fileno())
        shown = _LAST_LINES
        try:
            yield
            shown = 0
        finally:
            for stream, original in originals.items():
                stream.flush()
                os.dup2(original, stream.fileno())
                os.close(original)
            log.seek(0)
            lines = [text for line in log if (text := _TERMINAL_CODE.sub("", line).strip())]
            for number, line in enumerate(lines):
                if line.startswith(("ERROR", "CRIT")) or number >= len(lines) - shown:
                    print(line, file=sys.stderr)


def quantize(source: Path, out: Path) -> None:
    from transformers import AutoConfig

    gptqmodel = import_gptqmodel()
    config = AutoConfig.from_pretrained(source)
    widths = (config.hidden_size, config.intermediate_size)
    group_size = next((size for size in (128, 64) if not any(w % size for w in widths)), 32)
    settings = gptqmodel.QuantizeConfig(
        bits=4,
        group_size=group_size,
        sym=False,
        desc_act=True,
        offload_to_disk=False,
        pack_impl="original",  # The default first spends a minute compiling an extension.
    )
    model = gptqmodel.GPTQModel.load(str(source), settings)
    model.quantize(calibration_texts(), batch_size=1)
    model.save(str(out))


def import_gptqmodel() -> Any:
    """It takes many seconds to import, which --help and a bad argument should not wait for."""
    import gptqmodel

    # Its pool has a worker for every two cores, and fails to start with fewer than two workers.
    with mock.patch("os.cpu_count", return_value=max(4, os.cpu_count() or 1)):
        gptqmodel.get_device_thread_pool()
    return gptqmodel


def calibration_texts() -> list[str]:
    """Model-written cards like those served. A line of the file is name|description|requests..."""
    lines = (_SCRIPTS / "quantize_calibration.txt").read_text(encoding="utf-8").splitlines()
    cards = []
    for name, description, *requests in (line.split("|") for line in lines):
        listed = "".join(f"- {request}\n" for request in requests)
        cards.append(f"Skill: {name}\nDescription: {description}\nRequests:\n{listed}")
    return ["\n".join(cards[first : first + 2]) for first in range(0, len(cards), 2)]


if __name__ == "__main__":
    main()
