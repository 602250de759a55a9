"""Finds the clauses of the messages that the console can meet, each with `{}` for its values.

`python -m tests.server.console.messages` lists what to add to the catalogue, and what to remove.
The console's `messages.js` says how an entry is written.
"""

import ast
import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
CATALOGUES = ROOT / "server/skillyard_server/console/static/languages/messages"
SOURCES = {
    "server/skillyard_server": """
        api app/owner.py console/app.py console/bodies.py evaluation/lint evaluation/regress
        feedback labels registry release results routing sessions storage traces models/queue.py""",
    "skills/skillyard_skills": "access bindings entities executor journal pack",
    "client/skillyard": "dialogue pipeline steps text transport/grpc_backend.py",
    "protos/skillyard_protos": ".",
    "batching/skillyard_batching": "attempt.py errors.py",
}
# What only a terminal or a log shows.
UNSEEN = re.compile(
    r"_pb2|__main__|migrations|(findings|rendering|backup|export|scaffold|serving|copies|opening)\.py"
)
_NOT_SAID = re.compile(r"(log|logger|re)\.\w+$", re.IGNORECASE)
_PROSE = re.compile(r"[a-z]{2}[,:;]? | [a-z]{2}")
_CODE = re.compile(r"\n| = |\||\b(SELECT|UPDATE|PRAGMA|NULL)\b")
_CLAUSE = re.compile(
    r"""((?:"[^"]*"|\B'[^']*'|`[^`]*`|\((?:[^()]|\([^()]*\))*\)|.)*?)(?:[:;.] |\.?$)"""
)


def _templates(node):
    match node:
        case ast.Expr(value=ast.Constant()):
            return
        case ast.Call(func=function) if _NOT_SAID.search(ast.unparse(function)):
            return
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=parts):
            yield "".join(
                getattr(p, "value", "") if type(p) is ast.Constant else "{}" for p in parts
            )
            for part in parts:
                yield from _templates(part.value) if type(part) is ast.FormattedValue else ()
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _templates(child)


def clauses(text):
    """A piece that is joined to another text gets a `{}` at that end."""
    text = "{}" * text.startswith((" ", ",")) + text + "{}" * text.endswith(" ")
    return [clause for clause in _CLAUSE.findall(text) if _PROSE.search(clause)]


def in_source():
    """Each clause, with the first file that says it."""
    found = {}
    for package, places in SOURCES.items():
        for place in (ROOT / package / name for name in places.split()):
            for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
                if UNSEEN.search(name := str(path.relative_to(ROOT))):
                    continue
                for text in _templates(ast.parse(path.read_bytes())):
                    for clause in () if _CODE.search(text) else clauses(text):
                        found.setdefault(clause, name)
    return found


def catalogue(name):
    return json.loads((CATALOGUES / f"{name}.json").read_bytes())


def differences():
    said, known = in_source(), catalogue("source")
    missing = [f"add ({file}): {json.dumps(t)}" for t, file in said.items() if t not in known]
    return missing + [f"remove: {json.dumps(text)}" for text in known if text not in said]


if __name__ == "__main__":
    print("\n".join(differences()) or "The catalogue is up to date.")
