"""The clock for bounds on work, which a busy machine must not cut short."""

import time

thread_time = getattr(time, "thread_time", time.monotonic)  # A browser has only the wall clock.
