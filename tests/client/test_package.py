import re
import subprocess
import sys
from pathlib import Path

import skillyard
from skillyard.text.language import languages

DOCS = Path(__file__).parents[2] / "docs" / "sdk.md"


def test_the_export_list():
    assert skillyard.__all__ == [
        "AccessError",
        "AnswerLostError",
        "AsyncClient",
        "Backend",
        "Client",
        "Command",
        "ConfirmationError",
        "ConflictError",
        "DeadlineExceededError",
        "FakeBackend",
        "FakeSkill",
        "InvalidRequestError",
        "NotFoundError",
        "OverloadedError",
        "Result",
        "SkillyardError",
        "TemporaryError",
        "Tls",
        "UnavailableError",
    ]
    errors = [getattr(skillyard, name) for name in skillyard.__all__ if name.endswith("Error")]
    assert all(issubclass(error, skillyard.SkillyardError) for error in errors)


def test_the_import_is_light():
    command = [sys.executable, "-c", "import skillyard, sys; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert not loaded & {"torch", "numpy", "pydantic", "skillyard_skills", "skillyard_server"}


def test_the_languages_have_the_same_keys():
    zh, en = languages()["zh"], languages()["en"]
    assert (zh.patterns.keys(), zh.replies.keys()) == (en.patterns.keys(), en.replies.keys())


def test_the_documented_fake_backend_example_runs():
    section = DOCS.read_text("utf-8").partition("## Testing your code")[2]
    names = {}
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], names)
    assert names["backend"].calls == [("stop_device", {"device": "M-03"})]
