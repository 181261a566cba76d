import statistics


def middle(values):
    return statistics.median(values)
