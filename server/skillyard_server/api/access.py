"""AccessService."""

import asyncio

from skillyard_protos.v1 import access_pb2 as pb
from skillyard_server.api.service import Service
from skillyard_server.registry.servers import after_storing
from skillyard_server.routing.access import Requester


class AccessService(Service):
    async def create_token(
        self, request: pb.CreateTokenRequest, requester: Requester
    ) -> pb.CreateTokenResponse:
        secret = await asyncio.to_thread(
            self.tokens.create,
            requester.name,
            request.name,
            request.roles,
            request.scope,
            request.credentials,
        )
        await self._settle_tokens()
        return pb.CreateTokenResponse(secret=secret)

    def list_tokens(self, request: pb.ListTokensRequest, _: Requester) -> pb.ListTokensResponse:
        return pb.ListTokensResponse(tokens=self.tokens.listed())

    async def revoke_token(
        self, request: pb.RevokeTokenRequest, requester: Requester
    ) -> pb.RevokeTokenResponse:
        await asyncio.to_thread(self.tokens.revoke, requester.name, request.name)
        await self._settle_tokens()
        return pb.RevokeTokenResponse()

    async def _settle_tokens(self) -> None:
        """Returns once they are in force everywhere. It waits for no release."""
        with after_storing():
            await asyncio.to_thread(self.site.copy_tokens)
            if self._deployment:
                await self._deployment.sync_tokens()
        await self.servers.caught_up(tokens_only=True)
