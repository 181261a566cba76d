"""Edit a file in the language server, and print the least time that its diagnostics take to come."""

import json
import subprocess
import sys
import time
from pathlib import Path

path = Path(sys.argv[1])
server = subprocess.Popen([sys.executable, "-m", "aocdsl", "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def send(method, params, **more):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive():
    headers = dict(line.decode().split(": ") for line in iter(server.stdout.readline, b"\r\n"))
    return json.loads(server.stdout.read(int(headers["Content-Length"])))


def wait_for_diagnostics(version):
    while receive().get("params", {}).get("version") != version:
        pass


send("initialize", {"capabilities": {}}, id=1)
receive()
send("initialized", {})
document, text, times = {"uri": path.as_uri(), "version": 0}, path.read_text(), []
send("textDocument/didOpen", {"textDocument": document | {"languageId": "lark", "text": text}})
wait_for_diagnostics(0)
for version in range(1, 6):
    time.sleep(0.3)
    began, change = time.perf_counter(), {"text": f"{text}\n//@ def edited(): return {version}\n"}
    send("textDocument/didChange", {"textDocument": document | {"version": version}, "contentChanges": [change]})
    wait_for_diagnostics(version)
    times.append(time.perf_counter() - began)
send("shutdown", None, id=2)
send("exit", None)
server.communicate()
print(min(times))
