"""What a script does to its streams and its ending."""

import atexit
import io
import sys
import threading
import time

for kind in (KeyboardInterrupt, MemoryError):
    try:
        raise kind("by hand")
    except kind as error:
        print(repr(error))

sys.stdin = io.StringIO("one\ntwo\n")
print(input("? "), next(sys.stdin))
try:
    input()
except EOFError as error:
    print(error)

sys.stdout = io.StringIO()
print("unseen")
sys.stdout = sys.__stdout__


def late():
    time.sleep(0.01)
    print("a thread that nobody joins")


atexit.register(print, "last")
threading.Thread(target=late).start()
