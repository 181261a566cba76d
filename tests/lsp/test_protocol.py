"""The start and the end of a session, spoken by hand, since a client library would keep to the rules."""

import json
import re
import subprocess

import pytest
from helpers import COMMAND

NOT_INITIALIZED, INVALID_REQUEST = -32002, -32600
PARAMS = {
    "initialize": {"capabilities": {}},
    "textDocument/didOpen": {"textDocument": {"uri": "file:///a.lark", "languageId": "", "version": 0, "text": "?"}},
    "textDocument/hover": {"textDocument": {"uri": "file:///a.lark"}, "position": {"line": 0, "character": 0}},
}


def session(*methods, arguments=()):
    """The exit code, and for each request the code of its error."""
    sent = ""
    for number, method in enumerate(methods):
        message = {"jsonrpc": "2.0", "method": method, "params": PARAMS.get(method)}
        body = json.dumps(message if method in ("exit", "textDocument/didOpen") else message | {"id": number})
        sent += f"Content-Length: {len(body)}\r\n\r\n{body}"
    done = subprocess.run([*COMMAND, "lsp", *arguments], input=sent.encode(), capture_output=True, timeout=120)
    assert done.stderr == b""
    replies = map(json.loads, re.split(rb"Content-Length.*?\r\n\r\n", done.stdout, flags=re.S)[1:])
    return done.returncode, [reply.get("error", {}).get("code") for reply in replies]


def test_only_what_comes_between_initialize_and_shutdown_is_served():
    early = ["textDocument/didOpen", "textDocument/hover", "shutdown"]
    late = ["textDocument/didOpen", "textDocument/hover", "shutdown"]
    code, errors = session(*early, "initialize", "initialize", "shutdown", *late, "exit")
    assert errors == [NOT_INITIALIZED, NOT_INITIALIZED, None, INVALID_REQUEST, None, INVALID_REQUEST, INVALID_REQUEST]
    assert code == 0


@pytest.mark.parametrize(("methods", "arguments"), [([], []), (["initialize"], ["--language", "hex"])])
def test_exit_without_shutdown_is_a_failure(methods, arguments):
    assert session(*methods, "exit", arguments=arguments)[0] == 1
