"""The commands and their flags."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from skillyard_server.cli import ask as asking
from skillyard_server.cli import route as routing
from skillyard_server.cli import up as serving
from skillyard_server.cli.flags import (
    Calibrate,
    Chosen,
    DataDir,
    Encoder,
    Learn,
    Model,
    Now,
    ProfileName,
    Skills,
    Target,
)
from skillyard_server.cli.process import run
from skillyard_server.cli.source import Source

app = typer.Typer(
    help="Turns a sentence into one typed RPC, or asks, or declines.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def up(
    port: Annotated[int | None, Option(help="Default: 50051. 0 takes any free port.")] = None,
    executor_port: Annotated[int | None, Option(help="Default: any free port.")] = None,
    calibrate: Calibrate = None,
    learn: Learn = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Run the server and the executor, on loopback, until stopped."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    source = Source(dict(flags, port=port, executor_port=executor_port), None, calibrate, learn)
    run(serving.up(source), stopping_is_normal=True)


@app.command()
def ask(
    text: Annotated[str, Argument(help="The sentence.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Confirm without being asked.")] = False,
    explain: Annotated[
        bool, Option("--explain", help="Show each step's outcome and time.")
    ] = False,
    skill: Chosen = None,
    target: Target = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Run the whole pipeline once. Asks before a write that needs confirming."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    run(asking.ask(Source(flags, target), text, skill, yes=yes, explain=explain))


@app.command()
def route(
    file: Annotated[Path, Argument(help="JSON Lines with `text`, and optionally `now`.")],
    calibrate: Calibrate = None,
    learn: Learn = None,
    skill: Chosen = None,
    now: Now = None,
    target: Target = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Print one JSON line of decisions for each row. Never executes."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    run(routing.route(Source(flags, target, calibrate, learn), file, skill, now))


def main() -> None:
    app(prog_name="skillyard")
