"""EntityService."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from skillyard.errors import ConflictError, InvalidRequestError, NotFoundError
from skillyard_protos.status import Cause
from skillyard_protos.v1 import entities_pb2 as pb
from skillyard_server.api.service import Service
from skillyard_server.registry.entity_changes import cleared, preview_of, row_message
from skillyard_server.registry.entity_files import take_file
from skillyard_server.registry.entity_store import EntityStore
from skillyard_server.routing.access import Requester
from skillyard_server.storage.paging import page_size
from skillyard_skills.entities.edits import patched, replaced
from skillyard_skills.entities.reading import read_table, table_of
from skillyard_skills.entities.table import Row, Table, TableError
from skillyard_skills.pack.entities import TableSource

_Rows = pb.ReplaceEntitiesRequest | pb.PatchEntitiesRequest


class EntityService(Service):
    @cached_property
    def _store(self) -> EntityStore:
        return EntityStore(self.registry)

    @cached_property
    def _editing(self) -> asyncio.Lock:
        return asyncio.Lock()

    def list_entity_tables(
        self, request: pb.ListEntityTablesRequest, _: Requester
    ) -> pb.ListEntityTablesResponse:
        listed = pb.ListEntityTablesResponse()
        for entity in self.folder.sources:
            refreshed, about = self._source(entity).refresh, self._store.about(entity)
            table = listed.tables.add(entity=entity, row_count=about.size, author=about.author)
            table.file_error = about.file_error
            if not refreshed and about.file and about.file_rows != about.digest:
                table.differs_from = self.folder.sources[entity].file or ""
            table.refresh_skill = refreshed.skill if refreshed else ""
            table.refresh_error = about.refresh_error if refreshed else ""
            if about.digest:
                table.update_time.FromMilliseconds(int(about.updated * 1000))
        return listed

    def list_entities(
        self, request: pb.ListEntitiesRequest, _: Requester
    ) -> pb.ListEntitiesResponse:
        self._source(request.entity)
        table, size = self._store.table(request.entity), page_size(request)
        start, _dot, digest = (request.page_token or f"0.{table.digest}").partition(".")
        if not (start.isdecimal() and len(start) < 9):
            raise InvalidRequestError("page_token is not one of ours")
        if digest != table.digest:
            raise ConflictError(f"the table of {request.entity} has changed; list it again")
        page, query = pb.ListEntitiesResponse(), request.query.strip().casefold()
        rows = islice(enumerate(table.rows.values()), int(start), None)
        found = ((at, row) for at, row in rows if _holds(row, query))
        page.rows.extend(row_message(row) for _, row in islice(found, size))
        if following := next(found, None):
            page.next_page_token = f"{following[0]}.{digest}"
        if not request.page_token:
            page.total_size = len(page.rows) + bool(following) + sum(1 for _ in found)
            page.columns.extend({name: 0 for row in table.rows.values() for name in row.attributes})
        return page

    async def replace_entities(
        self, request: pb.ReplaceEntitiesRequest, requester: Requester
    ) -> pb.ReplaceEntitiesResponse:
        def edit(rows: list[Row]) -> Callable[[Table], Table]:
            table = table_of((f"row {number}", row) for number, row in enumerate(rows, 1))
            return lambda old: replaced(old, table, force=request.force)

        return pb.ReplaceEntitiesResponse(change=await self._edit(request, requester, edit))

    async def patch_entities(
        self, request: pb.PatchEntitiesRequest, requester: Requester
    ) -> pb.PatchEntitiesResponse:
        def edit(rows: list[Row]) -> Callable[[Table], Table]:
            seen = request.base_rows
            return lambda table: patched(cleared(table, seen, rows), rows, request.remove_ids)

        return pb.PatchEntitiesResponse(change=await self._edit(request, requester, edit))

    async def refresh_entities(
        self, request: pb.RefreshEntitiesRequest, _: Requester
    ) -> pb.RefreshEntitiesResponse:
        if not (await asyncio.to_thread(self._source, request.entity)).refresh:
            raise InvalidRequestError(f"the pack names no skill under {request.entity}'s `refresh`")
        tables, pack = self.deployment.tables, self.deployment.engine.release.pack
        with _refusing(request.entity):
            update = await tables.refresh(pack, request.entity, force=request.force)
        await self.settle()
        return pb.RefreshEntitiesResponse(change=update.change)

    def upload_entity_file(
        self, request: pb.UploadEntityFileRequest, _: Requester
    ) -> pb.UploadEntityFileResponse:
        try:
            return pb.UploadEntityFileResponse(part=self._store.upload(request.content))
        except TableError as error:
            raise InvalidRequestError(str(error)) from error

    async def _edit(
        self,
        request: _Rows,
        requester: Requester,
        edit: Callable[[list[Row]], Callable[[Table], Table]],
    ) -> pb.EntityChange:
        with _refusing(request.entity):
            own = await asyncio.to_thread(lambda: edit(self._rows(request)))

            def checked(old: Table) -> Table:
                if request.HasField("base_digest") and request.base_digest != old.digest:
                    raise ConflictError(f"the table of {request.entity} has changed; list it again")
                return own(old)

            if request.validate_only:
                old = await asyncio.to_thread(self._store.table, request.entity)
                return await asyncio.to_thread(lambda: preview_of(old, checked(old)))
            async with self._editing:
                storing = self._store.update
                update = await asyncio.to_thread(storing, request.entity, requester.name, checked)
        if request.file_parts and request.HasField("base_digest"):
            await asyncio.to_thread(self._store.forget_upload, request.file_parts)
        await self.settle()
        return update.change

    def _rows(self, request: _Rows) -> list[Row]:
        source = self._source(request.entity)
        if request.rows and request.file_parts:
            raise InvalidRequestError("give rows or file_parts, and not both")
        patch = isinstance(request, pb.PatchEntitiesRequest)
        if request.file_parts:
            # After a preview or a conflict, the same file is offered again.
            keep = request.validate_only or request.HasField("base_digest")
            content = self._store.take_upload(request.file_parts, keep=keep)
            return list(read_table(content, source.columns, patch=patch).rows.values())
        return [
            Row(
                row.id.strip(),
                row.name.strip(),
                tuple(filter(None, map(str.strip, row.aliases))),
                {k.strip(): v.strip() for k, v in sorted(row.attributes.items()) if patch or v},
            )
            for row in request.rows
        ]

    def _source(self, entity: str) -> TableSource:
        """With no server to watch it, the table's file is looked at first."""
        folder = self.folder
        if entity not in folder.sources:
            known = ", ".join(folder.sources) or "none; an inline list changes by `publish`"
            raise NotFoundError(
                f"there is no table {entity!r}. The pack has {known}", Cause.NOT_FOUND
            )
        if not self._deployment:
            take_file(self._store, folder, entity, warn=False)
        return folder.sources[entity]


def _holds(row: Row, query: str) -> bool:
    cells = (row.id, row.name, *row.aliases, *row.attributes.values())
    return query in "\n".join(cells).casefold()


@contextlib.contextmanager
def _refusing(entity: str) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise InvalidRequestError(f"{error}. The table of {entity} is as it was") from error
