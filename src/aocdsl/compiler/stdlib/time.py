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


def time():
    return _read(0.0, "time")


def monotonic():
    return _read(0.0, "monotonic")


def perf_counter():
    return _read(0.0, "perf_counter")


def process_time():
    return _read(0.0, "process_time")


def time_ns():
    return _read(0, "time_ns")


def monotonic_ns():
    return _read(0, "monotonic_ns")


def perf_counter_ns():
    return _read(0, "perf_counter_ns")
