"""Python does the sums, which it keeps exact with fractions."""

from collections import Counter as _Counter


def _in_order(data):
    return sorted(data) or ops.decline("there is no median of nothing")


def median(data):
    items = _in_order(data)
    middle = len(items) // 2
    return items[middle] if len(items) % 2 else (items[middle - 1] + items[middle]) / 2


def median_low(data):
    items = _in_order(data)
    return items[(len(items) - 1) // 2]


def median_high(data):
    items = _in_order(data)
    return items[len(items) // 2]


def multimode(data):
    counts = _Counter(iter(data))
    most = max(counts.values(), default=0)
    return [item for item, count in counts.items() if count == most]


def mode(data):
    return (multimode(data) or ops.decline("there is no mode of nothing"))[0]


def mean(data):
    return _host(_either(0, 0.0), "statistics.mean", list(data))


def fmean(data):
    return _host(0.0, "statistics.fmean", list(data))


def variance(data):
    return _host(_either(0, 0.0), "statistics.variance", list(data))


def pvariance(data):
    return _host(_either(0, 0.0), "statistics.pvariance", list(data))


def stdev(data):
    return _host(0.0, "statistics.stdev", list(data))


def pstdev(data):
    return _host(0.0, "statistics.pstdev", list(data))
