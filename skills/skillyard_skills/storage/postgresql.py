"""PostgreSQL's URLs, and a connection that gives up on a server that has stopped answering."""

import math
import re
import time
from typing import Any, TypeVar
from urllib.parse import quote

import psycopg
import sqlalchemy as sql
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict, make_conninfo

Answer = TypeVar("Answer")

# A stray @ is refused: the rest of the password would be shown as a host's name or a database's.
_URL = re.compile(
    r"(\w+://(?:[^:/]*(?::(?![^@]*/[^@]*\?\w+=)[^@]*)?@)?)"  # The user and the password.
    r"([^/?@]*)"  # The hosts.
    r"((?:/[^?@]*)?(?:\?.*)?)"
)


def parameters_of(url: str) -> dict[str, Any] | None:
    """libpq's, or None for a faulty URL.

    Several hosts are `//a:1,b:2/` to libpq and `?host=a:1&host=b:2` to SQLAlchemy, and neither
    reads the other's. So libpq reads the hosts, and SQLAlchemy the rest.
    """
    if not (parts := _URL.fullmatch(url)):
        return None
    login, hosts, rest = parts.groups()
    try:
        address = sql.make_url(login + rest)
        query = address.normalized_query
        stated = address.translate_connect_args(username="user", database="dbname")
        stated |= {name: ",".join(values) for name, values in query.items()}
        if any(each.count(":") == 1 for each in query.get("host", ())):
            hosts = quote(stated.pop("host"), safe=":,")
        found: dict[str, Any] = conninfo_to_dict(make_conninfo(f"postgresql://{hosts}", **stated))
    except (psycopg.ProgrammingError, sql.exc.ArgumentError, ValueError):
        return None
    if not re.fullmatch("[0-9,]*", found.get("port", "")):
        return None
    # By default libpq takes the first host that answers, which may be a standby.
    several = "," in found.get("host", "") + found.get("hostaddr", "")
    return ({"target_session_attrs": "read-write"} if several else {}) | found


class Connection(psycopg.Connection[Any]):
    """A frozen server cannot enforce `statement_timeout`, and its kernel still answers TCP."""

    seconds = math.inf
    """For each exchange: a ping, a statement, a commit or a rollback."""

    def wait(self, gen: PQGen[Answer], *args: Any, **kwargs: Any) -> Answer:
        return super().wait(self._limited(gen), *args, **kwargs)

    def _limited(self, exchange: PQGen[Answer]) -> PQGen[Answer]:
        """psycopg resumes it several times a second, whether or not the socket is `ready`."""
        end = time.monotonic() + self.seconds
        try:
            wanted = next(exchange)
            while (ready := (yield wanted)) or time.monotonic() < end:
                wanted = exchange.send(ready)
        except StopIteration as finished:
            answer: Answer = finished.value
            return answer
        self.pgconn.finish()
        raise psycopg.OperationalError(f"PostgreSQL did not answer in {self.seconds:g} s")
