import logging
import statistics


def middle(values):
    logging.getLogger(__name__).debug("the middle of %d values", len(values))
    return statistics.median(values)
