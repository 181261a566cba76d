"""The protocol's rules for the start and the end of a session, which pygls leaves to the server."""

from __future__ import annotations

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCRequest


class Lifecycle(LanguageServerProtocol):
    """Before `initialize` and after `shutdown`, a request gets an error, and any notification but `exit` is dropped."""

    exit_code = 0
    _has_begun = False

    def handle_message(self, message: RPCMessage) -> None:
        method = getattr(message, "method", None)
        if method == types.EXIT:
            self.exit_code = 0 if self._shutdown else 1
        elif refusal := self._refusal(method):
            if isinstance(message, RPCRequest):
                self._send_response(message.id, error=refusal.to_response_error())
            return
        elif method == types.INITIALIZE:
            self._has_begun = True
        super().handle_message(message)

    def _refusal(self, method: str | None) -> JsonRpcException | None:
        if self._shutdown:
            return JsonRpcInvalidRequest("the server has been shut down")
        if method == types.INITIALIZE:
            return JsonRpcInvalidRequest("the server has been initialized already") if self._has_begun else None
        return None if self._has_begun else JsonRpcServerNotInitialized()
