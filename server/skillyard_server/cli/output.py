"""Results on standard output."""

import json


def show(text: str) -> None:
    """A lone surrogate in a user's text has no UTF-8 form, and is shown as an escape."""
    print(text.encode(errors="backslashreplace").decode(), flush=True)


def show_json(value: object) -> None:
    show(json.dumps(value, ensure_ascii=False, indent=2))
