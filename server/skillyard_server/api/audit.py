"""AuditService. It reads the journal itself, so it needs no executor."""

from cryptography.exceptions import InvalidTag
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from skillyard.errors import error_for
from skillyard_protos.v1.audit_pb2 import SearchAuditRequest, SearchAuditResponse
from skillyard_server.api.service import Service
from skillyard_server.routing.access import Requester
from skillyard_server.storage.database import StorageError
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.journal.audit import Audit
from skillyard_skills.journal.opening import JournalError


class AuditService(Service):
    def search_audit(self, request: SearchAuditRequest, _: Requester) -> SearchAuditResponse:
        if not self.site.journal.exists():
            return SearchAuditResponse()
        try:
            with self.site.journal.opened() as journal:
                return Audit(journal, self.site.folder.name).search(request)
        except RefusedError as error:
            raise error_for(error.refusal) from None
        except (JournalError, DBAPIError, PoolTimeoutError, InvalidTag) as error:
            cause = str(getattr(error, "orig", error)) or "a record is damaged"
            raise StorageError(f"the audit cannot be read: {cause}") from error
