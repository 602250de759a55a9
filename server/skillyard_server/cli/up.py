"""`skillyard up`"""

import asyncio
import logging

from skillyard_protos.v1.catalog_pb2 import GetReleaseRequest
from skillyard_server.cli.source import Source
from skillyard_server.rpc.server import Server


async def up(source: Source) -> int:
    log = logging.getLogger("skillyard")
    log.setLevel(logging.INFO)
    starting = source.engine(executing=True)
    server = Server(source.settings.port)
    port = source.settings.metrics_port
    metrics = "" if port is None else f", metrics on {server.metrics.export(port)}"
    await server.start()
    try:
        async with starting as engine:
            warm = engine.inference.stats
            await server.serve(engine)
            executor = (await engine.get_release(GetReleaseRequest(), 0)).executor_address
            others = f"executor on {executor}{metrics}"
            print(f"Skillyard is ready on {server.address} ({others})", flush=True)
            try:
                await asyncio.Event().wait()
            finally:
                await server.stop()  # Before the queues and the executor, so that requests drain.
                for name, stats in engine.inference.stats.items():
                    items, batches = (
                        stats.items - warm[name].items,
                        stats.batches - warm[name].batches,
                    )
                    log.info("%s queue: %d requests in %d batches", name, items, batches)
    finally:
        await server.stop()
    return 0
