"""Readings are recorded, so that a run which starts again sees the same ones."""

_READINGS = [0]


def _read(example, clock):
    _next_reading()
    _READINGS[0] += 1
    return _host(example, "clock", _READINGS[0] - 1, clock)


def sleep(seconds, /):
    seconds = seconds if isinstance(seconds, float) else _index(seconds)
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    _next_reading()
    _READINGS[0] += 1
    _host(None, "sleep", _READINGS[0] - 1, seconds)


_define("def {0}(): return _read(0.0, '{0}')", "time", "monotonic", "perf_counter", "process_time")
_define("def {0}(): return _read(0, '{0}')", "time_ns", "monotonic_ns", "perf_counter_ns")
