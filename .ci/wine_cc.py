"""A `CC` for Python under Wine, which runs Linux's MinGW. Wine can start a Linux program, but cannot wait for it."""

import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def on_linux(word):
    if not re.match(r"[A-Z]:[\\/]", word):
        return word
    return f"{os.environ['WINEPREFIX']}/dosdevices/{word[0].lower()}:{word[2:].replace(os.sep, '/')}"


product = Path(sys.argv[sys.argv.index("-o") + 1])
script, log, status = (product.with_suffix(suffix) for suffix in (".sh", ".log", ".status"))
command = shlex.join(["x86_64-w64-mingw32-gcc", *map(on_linux, sys.argv[1:])])
ending = f"2>{shlex.quote(on_linux(str(log)))}; echo $? >{shlex.quote(on_linux(str(status)))}"
script.write_bytes(f"PATH=/usr/bin TMPDIR=/tmp {command} {ending}".encode())
with suppress(OSError):
    subprocess.Popen([r"Z:\bin\sh", on_linux(str(script))])
while not (status.exists() and status.read_text()):
    time.sleep(0.05)
sys.stderr.write(log.read_text())
sys.exit(int(status.read_text()))
