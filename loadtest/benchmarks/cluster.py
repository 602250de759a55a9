"""What a request costs each part of a cluster, in time on a core. It is all on this machine."""

import psutil

from loadtest.closed_load import CALLERS, handle_at, timed
from loadtest.reporting import parser_for, report
from loadtest.sentences import distinct_sentences
from loadtest.servers import skillyard_up
from loadtest.services import postgresql, ray_cluster, replicas

_WARM_UP, _REQUESTS = 300, 2000


def _seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def main() -> None:
    options = parser_for("cluster", __doc__).parse_args()
    sentences = distinct_sentences(_WARM_UP + _REQUESTS)
    with (
        postgresql() as (url, _),
        ray_cluster() as (env, head),
        skillyard_up("--profile=cpu", env=env | {"SKILLYARD_DATABASE": url}) as server,
    ):
        parts, handle = (
            {"Server": server.process, "Replica": replicas(head)[0]},
            handle_at(server.address),
        )
        timed(handle, sentences[:_WARM_UP], CALLERS)
        before = {name: _seconds(process) for name, process in parts.items()}
        qps = timed(handle, sentences[_WARM_UP:], CALLERS)[2]
        table = {
            name: {
                "Core ms a request": 1000 * (_seconds(process) - before[name]) / _REQUESTS,
                "Memory, GB": process.memory_info().rss / 1e9,
            }
            for name, process in parts.items()
        }
    report(options, table, qps=qps)


if __name__ == "__main__":
    main()
