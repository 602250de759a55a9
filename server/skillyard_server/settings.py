"""Every setting. Flags win over SKILLYARD_* variables, and those over a file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import ConfigDict, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from skillyard.client import DEFAULT_PORT
from skillyard.steps.gate import DEFAULT_THRESHOLDS
from skillyard.text.normalize import MAX_TEXT_LENGTH
from skillyard.transport.channels import Tls
from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_skills.executor.control import CONFIRMATION_SECONDS
from skillyard_skills.executor.serving import LOOPBACK, ServerTls, address_of
from skillyard_skills.journal.copies import JournalPlace
from skillyard_skills.journal.opening import JOURNAL_FILE
from skillyard_skills.pack import PLANT, PackError
from skillyard_skills.pack.document import Document

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(gt=0)]
Port = Annotated[int, Field(ge=0, le=65535)]

# How a release's record spells it when neither was chosen, whatever the default `rerank` is.
_UNCHOSEN = {"model": None, "rerank": "pointwise"}


def _is_service_link(name: str, value: object) -> bool:
    """For a Service named skillyard or skillyard-console, Kubernetes gives every pod beside it
    SKILLYARD_PORT or SKILLYARD_CONSOLE_PORT=tcp://10.0.0.11:50051. That is no setting."""
    return name.endswith("port") and bool(re.match("(tcp|udp|sctp)://", str(value)))


def _base_of(url: str) -> str:
    """Without its credentials. No message here repeats any of it."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        whole = parts.scheme in ("http", "https") and bool(host) and parts.port != 0
    except ValueError:
        whole = False
    if not whole or re.search(r"[?#\s]", url) or not url.isprintable() or "@" in parts.path:
        raise ValueError(
            "it is a URL such as http://localhost:8000/v1, with no query; a key goes in model_key"
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"


class _File(Document):
    model_config = ConfigDict(extra="allow")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SKILLYARD_", frozen=True, env_ignore_empty=True, hide_input_in_errors=True
    )

    config: Path | None = None
    skills: Path = PLANT
    data_dir: Path = Field(default_factory=lambda: user_data_path("skillyard"))
    profile: Literal["cpu", "gpu"] | None = None
    model: str | None = None
    model_url: SecretStr | None = None  # Of an OpenAI-compatible server that runs `model`.
    model_key: SecretStr = SecretStr("")
    model_timeout: Annotated[float, Field(gt=0, le=3600)] = 10
    encoder: str | None = None
    models_dir: Path | None = None
    int8: bool | None = None  # By default, only for the encoder whose accuracy with it is known.
    port: Port = DEFAULT_PORT
    executor_port: Port = 0
    metrics_port: Port | None = None
    console_port: Port | None = None
    socket: Path | None = None
    host: str = LOOPBACK
    metrics_host: str = LOOPBACK
    console_names: str = ""  # Host names by which browsers reach it, joined by commas.
    console_url: str = ""  # Where people open it, for the links in a chat.
    allow_anonymous: bool = False
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None

    # For reaching a --target.
    token: SecretStr = SecretStr("")
    tls_ca: Path | None = None
    tls_client_cert: Path | None = None
    tls_client_key: Path | None = None
    plaintext: bool = False  # The token may go to another machine without TLS.

    database: SecretStr | None = None  # A PostgreSQL URL.
    journal_key: SecretStr = SecretStr("")  # The same for all who share that database.
    ray: str | None = None  # A Ray cluster's address.
    replicas: Count | None = None
    workers: Annotated[int, Field(gt=0, le=64)] = 1  # Processes that read sentences.

    traces: bool = True
    trace_limit: Count = 1_000_000
    trace_days: Annotated[float, Field(gt=0)] = 30
    otlp_endpoint: str | None = None

    shadow: bool = False  # Reads run, and nothing is written.
    environment: str = ""
    time_zone: ZoneInfo | None = None  # Such as Asia/Shanghai; by default the machine's.
    rerank: Literal["pointwise", "cascade", "listwise"] = "cascade"
    hierarchy: bool = False
    fill_arguments: Literal["all", "required", "none"] = "all"  # By the language model.

    execute_at: Share = DEFAULT_THRESHOLDS.execute
    act_at: Share = DEFAULT_THRESHOLDS.act
    clarify_at: Share = DEFAULT_THRESHOLDS.clarify
    margin: Share = DEFAULT_THRESHOLDS.margin
    max_text_length: Count = MAX_TEXT_LENGTH
    confirmation_seconds: Annotated[float, Field(gt=0, le=86400)] = CONFIRMATION_SECONDS

    memory_gb: Annotated[float, Field(gt=0)] | None = None
    kernels: bool = True
    batch_items: Count = 64
    batch_tokens: Count = 4096
    queue_length: Count = 1024
    patience: Annotated[float, Field(gt=0)] = 0.4
    sequences: Count = 8
    sequence_tokens: Count = 1024
    generated_tokens: Count = 256

    @model_validator(mode="before")
    @classmethod
    def _under_the_rest(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The file's settings. Its paths are relative to it."""
        given = {name: value for name, value in given.items() if not _is_service_link(name, value)}
        if not given.get("config"):
            return given
        file = Path(given["config"])
        try:
            stated = _File.read(file).model_dump()
        except OSError as error:
            raise PackError(file, error.strerror) from error
        for name, value in stated.items():
            kind = (field := cls.model_fields.get(name)) and field.annotation
            if isinstance(value, str) and kind in (Path, Path | None):
                stated[name] = file.parent / Path(value).expanduser()
        return stated | given

    @field_validator("profile", "rerank", "fill_arguments", mode="before")
    @classmethod
    def _in_any_case(cls, choice: object) -> object:
        return choice.lower() if isinstance(choice, str) else choice

    @field_validator("model_url")
    @classmethod
    def _a_base_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            _base_of(url.get_secret_value())
        return url or None

    @field_validator("model_key")
    @classmethod
    def _fit_for_a_header(cls, given: SecretStr) -> SecretStr:
        if not re.fullmatch("[!-~]*", key := given.get_secret_value().strip()):
            raise ValueError("a key is ASCII, with no spaces")
        return SecretStr(key)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.clarify_at <= self.act_at <= self.execute_at:
            raise ValueError("the bounds must rise from clarify_at through act_at to execute_at")
        if bool(self.tls_cert) != bool(self.tls_key) or (self.tls_client_ca and not self.tls_cert):
            raise ValueError("tls_cert and tls_key go together, and tls_client_ca needs both")
        if not (self.database_url or "postgresql://").startswith(("postgresql://", "postgres://")):
            raise ValueError("database is a URL that begins with postgresql://")
        if self.model_key and self.model_url and "@" in self.model_url.get_secret_value():
            raise ValueError("give model_key or a password in model_url, and not both")
        return self

    @property
    def database_url(self) -> str | None:
        return self.database.get_secret_value() if self.database else None

    @property
    def journal(self) -> JournalPlace:
        key = self.journal_key.get_secret_value()
        return JournalPlace(self.data_dir / JOURNAL_FILE, self.database_url, key)

    @property
    def tcp_port(self) -> int | None:
        """With a socket there is none, unless it was asked for too."""
        return None if self.socket and "port" not in self.model_fields_set else self.port

    @property
    def address(self) -> str:
        """Where a server with these settings is reached from its own machine."""
        host = "localhost" if self.host in ("0.0.0.0", "::") else self.host
        return f"unix:{self.socket.absolute()}" if self.socket else address_of(host, self.port)

    @property
    def model_address(self) -> str | None:
        """`model_url` as it may be shown and stored."""
        return _base_of(self.model_url.get_secret_value()) if self.model_url else None

    @property
    def models(self) -> dict[str, Any]:
        """The settings that change how a sentence is ranked. A release records them."""
        names = {"profile", "model", "encoder", "int8", "rerank", "hierarchy"}
        at_url = {"model_url": self.model_address} if self.model_url else {}
        unchosen = not self.model and "rerank" not in self.model_fields_set
        return self.model_dump(include=names) | at_url | (_UNCHOSEN if unchosen else {})

    def with_models(self, recorded: Mapping[str, Any]) -> Self:
        """With a release's `models`. Credentials that were given for one URL go to no other."""
        changes = dict(recorded)
        if _UNCHOSEN.items() <= changes.items():
            del changes["rerank"]
        if recorded and (address := changes.pop("model_url", None)) != self.model_address:
            changes["model_url"] = address and SecretStr(address)
            if self.model_url:
                changes["model_key"] = SecretStr("")
        return self.model_copy(update=changes)

    @property
    def server_tls(self) -> ServerTls | None:
        cert, key = self.tls_cert, self.tls_key
        return ServerTls(cert, key, self.tls_client_ca) if cert and key else None

    @property
    def credentials(self) -> dict[str, Any]:
        """As the SDK takes them."""
        files = (self.tls_ca, self.tls_client_cert, self.tls_client_key)
        tls = Tls(*files) if any(files) else False if self.plaintext else None
        return {"token": self.token.get_secret_value(), "tls": tls}

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(
            execute=self.execute_at, act=self.act_at, clarify=self.clarify_at, margin=self.margin
        )

    def over(self, calibrated: Thresholds) -> Thresholds:
        """Calibrated bounds, except where a bound was set by hand."""
        bounds = Thresholds()
        for field in bounds.DESCRIPTOR.fields:
            by_hand = {field.name, f"{field.name}_at"} & self.model_fields_set
            setattr(
                bounds, field.name, getattr(self.thresholds if by_hand else calibrated, field.name)
            )
        bounds.execute = max(bounds.execute, bounds.act)
        return bounds
