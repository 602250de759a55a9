import ast
import re
import subprocess
import sys
from pathlib import Path

import skillyard_batching

PACKAGE = Path(skillyard_batching.__file__).parent
PAGE = Path(__file__).parents[2] / "docs" / "batching.md"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


def test_the_export_list():
    assert skillyard_batching.__all__ == [
        "BatchQueue",
        "BatchingError",
        "DeadlineExceededError",
        "ItemTooLargeError",
        "Priority",
        "QueueClosedError",
        "QueueFullError",
        "QueueStats",
        "ResultCountError",
    ]


def test_the_errors_form_one_tree():
    for name in skillyard_batching.__all__:
        if name.endswith("Error"):
            assert issubclass(getattr(skillyard_batching, name), skillyard_batching.BatchingError)
    assert issubclass(skillyard_batching.DeadlineExceededError, TimeoutError)


def test_only_the_standard_library_is_imported():
    used = {name for path in PACKAGE.glob("*.py") for name in imports(path)}
    assert "asyncio" in used
    assert used <= sys.stdlib_module_names


def test_the_scheduler_has_no_loop_thread_or_clock_of_its_own():
    assert not {"asyncio", "concurrent", "threading", "time"} & set(
        imports(PACKAGE / "scheduler.py")
    )


def test_the_documented_example_runs_with_nothing_installed():
    page = PAGE.read_text(encoding="utf-8")
    code, output = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL).groups()
    done = subprocess.run(
        [sys.executable, "-S", "-W", "error", "-c", code],
        cwd=PACKAGE.parent,
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr, done.returncode) == (output, "", 0)
