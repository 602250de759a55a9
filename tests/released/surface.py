"""Prints, as JSON, what users can name in the version that is on the path."""

import dataclasses
import inspect
import json

from typer.main import get_command

import skillyard
import skillyard_batching
import skillyard_skills
from skillyard_server.cli import main


def commands(command, words):
    yield words
    for parameter in command.params:
        if parameter.param_type_name == "option":
            yield from (f"{words} {flag}" for flag in parameter.opts + parameter.secondary_opts)
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{words} {name}")


def parameters(path, function):
    if inspect.isfunction(function):
        yield from (f"{path}.{name}" for name in inspect.signature(function).parameters)


def names(package):
    """Exports, their members and their parameters, such as `skillyard.Client.ask.now`."""
    for export in package.__all__:
        path, value = f"{package.__name__}.{export}", getattr(package, export)
        yield path
        yield from parameters(path, value.__init__)
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        for member in {*dir(value), *(field.name for field in fields)}:
            yield f"{path}.{member}"
            yield from parameters(f"{path}.{member}", getattr(value, member, None))


if __name__ == "__main__":
    packages = (skillyard, skillyard_batching, skillyard_skills)
    found = {
        "commands": list(
            commands(get_command(vars(main).get("app") or main.program()), "skillyard")
        ),
        "names": [name for package in packages for name in names(package)],
    }
    print(json.dumps(found))
