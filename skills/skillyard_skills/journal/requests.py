"""The first request and the first answer under each request id."""

import json
import secrets
from collections.abc import Callable

from skillyard_protos.status import Cause
from skillyard_protos.v1.executor_pb2 import RememberResponse
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.journal import statements as query
from skillyard_skills.journal.opening import Journal
from skillyard_skills.journal.tables import KEPT_SECONDS

MAX_ID_LENGTH = 256


class Requests:
    def __init__(self, journal: Journal, clock: Callable[[], float]) -> None:
        self._journal, self._clock = journal, clock

    def remember(
        self, caller: str, request_id: str, request: bytes, answer: bytes
    ) -> RememberResponse:
        if not 0 < len(request_id) <= MAX_ID_LENGTH:
            message = f"request_id must have 1 to {MAX_ID_LENGTH} characters"
            raise RefusedError(Cause.INVALID_REQUEST, message)
        seal, now = self._journal.seal(json.dumps([caller, request_id])), self._clock()
        with self._journal.store.writing() as db:
            db.execute(query.DELETE_OLD_REQUESTS, {"now": now})
            if (first := db.execute(query.REQUEST, {"key": seal.row}).first()) is None:
                seed = secrets.token_hex(16)
                plain = {"seed": seed.encode(), "request": request, "answer": answer}
                row = {name: seal.encrypt(value) for name, value in plain.items()}
                clear = {"request_hash": seal.row, "expires": now + KEPT_SECONDS}
                db.execute(query.ADD_REQUEST, {**clear, **row})
                return RememberResponse(seed=seed, request=request, answer=answer)
            if answer and not first.answer:
                answered = {"key": seal.row, "request": b"", "answer": seal.encrypt(answer)}
                db.execute(query.UPDATE_REQUEST, answered)
        return RememberResponse(
            request=seal.decrypt(first.request),
            answer=seal.decrypt(first.answer) or answer,
            seed=seal.decrypt(first.seed).decode(),
        )
