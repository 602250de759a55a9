"""semantic-router behind FastAPI, as its user would run it: `... ENCODER_FOLDER ROUTES_JSON`."""

import json
import logging
import socket
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI  # type: ignore[import-not-found]
from semantic_router import IndexedRouter, Route  # type: ignore[import-not-found]
from semantic_router.encoders import HuggingFaceEncoder  # type: ignore[import-not-found]


def main() -> None:
    logging.getLogger("semantic_router").setLevel(logging.ERROR)
    folder, routes = sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes())
    router = IndexedRouter(
        HuggingFaceEncoder(name=folder, device="cpu"),
        [Route(name=name, utterances=texts) for name, texts in routes.items()],
    )

    async def route(text: str) -> dict[str, str | None]:
        return {"skill": (await router.acall(text)).name}

    app = FastAPI()
    app.get("/route")(route)
    listener = socket.create_server(("127.0.0.1", 0))
    # An accepted socket inherits this. Without it, each answer would wait for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"127.0.0.1:{listener.getsockname()[1]}", flush=True)
    config = uvicorn.Config(app, log_level="warning", timeout_keep_alive=600)
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main()
