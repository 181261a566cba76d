"""A plugin that does not compile, and imports a module beside it."""

from averages import middle


class LooseGauge:
    def __init__(self, limit):
        self.readings = []

    def record(self, value):
        self.readings.append(value)

    def mean(self):
        return middle(self.readings)

    def snapshot(self):
        return tuple(self.readings)

    def restore(self, snapshot):
        self.readings = list(snapshot)
