"""Makes a command of a coroutine. The flags that say where answers come from are defined once."""

import functools
import inspect
from collections.abc import Callable, Coroutine
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, cast

import uvloop
from typer import Option

from skillyard_server.app.context import Context
from skillyard_server.cli.process import run
from skillyard_server.cli.terminal import status
from skillyard_server.storage.cache import NO_CACHE, PackCache, user_cache
from skillyard_skills.pack.cache import caching_in

# It returns the exit status, and None for 0.
Work = Callable[..., Coroutine[Any, Any, int | None]]


class _Profile(StrEnum):
    cpu = "cpu"
    gpu = "gpu"


def _flag(kind: Any, meaning: str, *names: str, **more: Any) -> Any:
    return Annotated[kind | None, Option(*names, help=meaning, **more)]


# The first three are fields of `Context`, and the rest are settings.
_FLAGS = {
    "target": _flag(str, "Use a running server.", metavar="HOST:PORT"),
    "calibrate": _flag(Path, "Labelled rows (JSON Lines, CSV or xlsx) that fit the confidence."),
    "learn": _flag(Path, "Labelled rows that also improve the ranking."),
    "skills": _flag(Path, "A pack folder or a tools file."),
    "data_dir": _flag(Path, "Where state is kept. Default: your data folder."),
    "config": _flag(Path, "A YAML file of settings."),
    "profile": _flag(_Profile, "Default: gpu if one fits the model.", case_sensitive=False),
    "model": _flag(str, "The language model: a hub name, a folder, or its name at --model-url."),
    "model_url": _flag(str, "An OpenAI-compatible server that runs --model.", metavar="URL"),
    "encoder": _flag(str, "The encoder: a hub name or a folder."),
    "port": _flag(int, "Default: 50051. 0 takes any free port."),
    "executor_port": _flag(int, "Default: any free port."),
    "console_port": _flag(int, "Default: the port plus 1000."),
    "metrics_port": _flag(int, "Serve Prometheus metrics there."),
    "socket": _flag(Path, "A Unix socket, in place of the port."),
    "host": _flag(str, "The address to listen on. Default: 127.0.0.1."),
    "allow_anonymous": _flag(
        bool, "Let callers with no token use the skills that need no role.", "--allow-anonymous"
    ),
    "shadow": _flag(bool, "Decide and read, but never write.", "--shadow"),
    "tls_cert": _flag(Path, "The server's certificate, in PEM."),
    "tls_key": _flag(Path, "Its key."),
    "tls_client_ca": _flag(Path, "Admit only clients whose certificates it signed."),
    "workers": _flag(int, "How many processes read sentences, at most one a core. Default: 1."),
    "ray": _flag(str, "Run the models on that Ray cluster.", metavar="ADDRESS"),
    "replicas": _flag(int, "How many copies of them."),
}
PACK = ("skills", "data_dir", "config")
MODELS = ("profile", "model", "model_url", "encoder")
ROWS = ("calibrate", "learn")
SERVER = tuple(name for name in _FLAGS if name != "target")


def command(
    *flags: str, stopping_is_normal: bool = False, error_status: int = 1
) -> Callable[[Work], Callable[..., None]]:
    """The coroutine's first argument is the `Context` that `flags` make. typer reads the others."""

    def decorate(work: Work) -> Callable[..., None]:
        @functools.wraps(work)
        def invoked(**own: Any) -> None:
            given = {name: own.pop(name) for name in flags}
            fields = {name: given.pop(name, None) for name in ("target", *ROWS)}
            working = work(Context(given, **fields, progress=status.progress), **own)
            # A command that loads no encoder has no other need of the cache's folder.
            with caching_in(PackCache(user_cache() if "encoder" in flags else NO_CACHE)):
                uvloop.run(
                    run(working, stopping_is_normal=stopping_is_normal, error_status=error_status)
                )

        return with_flags(invoked, work, {name: (_FLAGS[name], None) for name in flags}, skipped=1)

    return decorate


def with_flags(
    wrapper: Any, wrapped: Any, flags: dict[str, tuple[Any, Any]], skipped: int
) -> Callable[..., Any]:
    """Gives `wrapper` the parameters of `wrapped` after the `skipped` ones, and then `flags`."""
    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = list(inspect.signature(wrapped).parameters.values())[skipped:]
    parameters += [
        inspect.Parameter(n, kind, annotation=a, default=d) for n, (a, d) in flags.items()
    ]
    wrapper.__signature__ = inspect.Signature(parameters)
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return cast("Callable[..., Any]", wrapper)
