"""The commands and their flags."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from skillyard_server.cli import agents, sidecar
from skillyard_server.cli import ask as asking
from skillyard_server.cli import calibrate as calibrating
from skillyard_server.cli import chat as chatting
from skillyard_server.cli import evaluate as evaluating
from skillyard_server.cli import lint as linting
from skillyard_server.cli import new as scaffolding
from skillyard_server.cli import regress as regressing
from skillyard_server.cli import route as routing
from skillyard_server.cli import screen as screening
from skillyard_server.cli import up as serving
from skillyard_server.cli.flags import (
    AsJson,
    Calibrate,
    Chosen,
    Config,
    DataDir,
    Encoder,
    Explain,
    Learn,
    Model,
    Now,
    Profile,
    ProfileName,
    Roles,
    Skills,
    Target,
)
from skillyard_server.cli.operate import access, catalogue, doctor, feedback, publishing, traces
from skillyard_server.cli.process import run
from skillyard_server.cli.source import Source

_OPERATING, _INTEGRATING = "Operating a server", "Fitting into other systems"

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
    metrics_port: Annotated[int | None, Option(help="Serve Prometheus metrics there.")] = None,
    console_port: Annotated[int | None, Option(help="Default: the port plus 1000.")] = None,
    socket: Annotated[Path | None, Option(help="A Unix socket, in place of the port.")] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the models on that Ray cluster.")
    ] = None,
    replicas: Annotated[int | None, Option(help="How many copies of them.")] = None,
    config: Config = None,
    host: Annotated[
        str | None, Option(help="The address to listen on. Default: 127.0.0.1.")
    ] = None,
    allow_anonymous: Annotated[
        bool, Option("--allow-anonymous", help="Listen beyond loopback with no tokens.")
    ] = False,
    tls_cert: Annotated[Path | None, Option(help="The server's certificate, in PEM.")] = None,
    tls_key: Annotated[Path | None, Option(help="Its key.")] = None,
    tls_client_ca: Annotated[Path | None, Option(help="Admit only clients that it signed.")] = None,
    override: Annotated[
        str, Option(metavar="REASON", help="Start even if new models fail the gate.")
    ] = "",
    calibrate: Calibrate = None,
    learn: Learn = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Run the server, the executor and the console until stopped."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    ports = dict(port=port, executor_port=executor_port, metrics_port=metrics_port)
    network = dict(console_port=console_port, host=host, allow_anonymous=allow_anonymous or None)
    tls = dict(tls_cert=tls_cert, tls_key=tls_key, tls_client_ca=tls_client_ca)
    more = dict(socket=socket, ray=ray, replicas=replicas, config=config)
    source = Source({**flags, **ports, **network, **tls, **more}, None, calibrate, learn)
    run(serving.up(source, override.strip()), stopping_is_normal=True)


@app.command()
def ask(
    text: Annotated[str, Argument(help="The sentence.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Confirm without being asked.")] = False,
    explain: Explain = False,
    skill: Chosen = None,
    role: Roles = None,
    target: Target = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Run the whole pipeline once. Asks before a write that needs confirming."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    run(asking.ask(Source(flags, target), text, skill, role or [], yes=yes, explain=explain))


@app.command()
def chat(
    explain: Explain = False,
    role: Roles = None,
    target: Target = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Hold a dialogue, one line a turn: choose, supply, confirm, correct or cancel."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    run(chatting.chat(Source(flags, target), role or [], explain=explain), stopping_is_normal=True)


@app.command()
def route(
    file: Annotated[Path, Argument(help="JSON Lines with `text`, and optionally `now`.")],
    calibrate: Calibrate = None,
    learn: Learn = None,
    skill: Chosen = None,
    role: Roles = None,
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
    source = Source(flags, target, calibrate, learn, remembers=skills is None)
    run(routing.route(source, file, skill, role or [], now))


@app.command()
def new(folder: Annotated[Path, Argument(help="A new or empty folder.")]) -> None:
    """Write a small working pack, to put your own skills in."""
    run(scaffolding.new(folder))


@app.command()
def calibrate(
    file: Annotated[Path, Argument(help="Labelled rows, best taken from real traffic.")],
    error_budget: Annotated[
        float | None,
        Option(min=0, max=1, help="Set the bounds so that at most this share of calls is wrong."),
    ] = None,
    learn: Annotated[bool, Option("--learn", help="Let the rows improve the ranking too.")] = False,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Fit the confidence to labelled rows, and store it for `up` and `ask`."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    source = Source(flags, learn=file) if learn else Source(flags, calibrate=file)
    run(calibrating.calibrate(source, error_budget))


@app.command("eval")
def evaluate(
    file: Annotated[
        Path | None,
        Argument(help="Labelled rows: JSON Lines, CSV or xlsx. Default: the cards' tests."),
    ] = None,
    as_json: AsJson = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page with plots.")
    ] = None,
    role: Roles = None,
    calibrate: Calibrate = None,
    learn: Learn = None,
    target: Target = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Measure routing on labelled sentences. Executes only a simulated pack's dialogues."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    source = Source(flags, target, calibrate, learn, remembers=skills is None)
    run(evaluating.evaluate(source, file, role or [], html, as_json=as_json))


@app.command()
def lint(
    as_json: AsJson = False,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Check the cards, and say what to change. Exits with 1 on an error, not on advice."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    run(linting.lint(Source(flags, remembers=False), as_json=as_json))


@app.command()
def screen(
    file: Annotated[
        Path | None, Argument(help="Labelled rows to use beside the cards' tests.")
    ] = None,
    as_json: AsJson = False,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Test whether the model tells the 50 most confusable pairs of skills apart."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    run(screening.screen(Source(dict(flags, rerank="pointwise")), file, as_json=as_json))


@app.command(rich_help_panel=_OPERATING)
def regress(
    file: Annotated[
        Path | None, Argument(help="Labelled rows to use beside the cards' tests.")
    ] = None,
    draft: Annotated[Path | None, Option(help="The edited pack folder or tools file.")] = None,
    draft_model: Annotated[str | None, Option(help="Try this language model.")] = None,
    draft_encoder: Annotated[str | None, Option(help="Try this encoder.")] = None,
    as_json: AsJson = False,
    target: Target = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Say what a draft would break. Exits with 1 on a regression, and 2 on an error."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    source, models = (
        Source(flags, target, remembers=False),
        dict(model=draft_model, encoder=draft_encoder),
    )
    run(regressing.regress(source, draft, file, models, as_json=as_json), error_status=2)


@app.command(rich_help_panel=_INTEGRATING)
def mcp(
    caller: Annotated[str, Option(help="The agent's name in traces and handlers.")] = "agent",
    role: Roles = None,
    target: Target = None,
    skills: Skills = None,
    profile: ProfileName = None,
    model: Model = None,
    encoder: Encoder = None,
    data_dir: DataDir = None,
) -> None:
    """Be an MCP server on standard input and output, with the tools find, run and confirm."""
    flags = dict(skills=skills, profile=profile, model=model, encoder=encoder, data_dir=data_dir)
    run(agents.mcp(Source(flags, target), caller, role or []), stopping_is_normal=True)


@app.command(rich_help_panel=_INTEGRATING)
def mount(
    file: Annotated[Path, Argument(help="The tools file to write or bring up to date.")],
    command: Annotated[
        list[str] | None, Argument(help="After --, what starts an MCP server.")
    ] = None,
    url: Annotated[str | None, Option(help="Or a running one's address.")] = None,
    header: Annotated[list[str] | None, Option(metavar="'NAME: VALUE'")] = None,
    name: Annotated[str, Option(help="The server's name in the file.")] = "",
) -> None:
    """Turn MCP servers' tools into skills. Exits with 1 if one had to be left out."""
    run(agents.mount(file, name, command or [], url, header or []))


@app.command(rich_help_panel=_INTEGRATING)
def tools(
    openai: Annotated[bool, Option("--openai/--mcp", help="Which form.")] = False,
    target: Target = None,
    skills: Skills = None,
    data_dir: DataDir = None,
) -> None:
    """Print the skills as tool definitions."""
    source = Source(dict(skills=skills, data_dir=data_dir), target, remembers=skills is None)
    run(agents.tools(source, openai=openai))


@app.command(rich_help_panel=_INTEGRATING)
def fetch(
    folder: Annotated[Path, Argument(help="Where to put them.")],
    profile: Annotated[Profile, Option(case_sensitive=False)] = Profile.cpu,
    model: Model = None,
    encoder: Encoder = None,
) -> None:
    """Gather the models into a folder, for a machine with no network."""
    run(sidecar.fetch(Source(dict(profile=profile, model=model, encoder=encoder)), folder))


@app.command(rich_help_panel=_INTEGRATING)
def health(
    live: Annotated[bool, Option("--live", help="Ask only whether it answers at all.")] = False,
    wait: Annotated[float, Option(metavar="SECONDS", min=0, help="Keep asking that long.")] = 0,
    target: Target = None,
    config: Config = None,
) -> None:
    """Exit with 0 if the server is ready."""
    run(sidecar.health(Source(dict(config=config), target), wait, live=live))


for _command in (
    publishing.publish,
    publishing.rollback,
    publishing.releases,
    publishing.diff,
    publishing.history,
    publishing.export,
    publishing.learn,
    traces.drift,
    doctor.doctor,
    access.backup,
    access.restore,
):
    app.command(rich_help_panel=_OPERATING)(_command)
for _name, _group in {
    "skills": catalogue.skills,
    "canary": catalogue.canary,
    "traces": traces.traces,
    "feedback": feedback.feedback,
    "token": access.token,
}.items():
    app.add_typer(_group, name=_name, rich_help_panel=_OPERATING)
