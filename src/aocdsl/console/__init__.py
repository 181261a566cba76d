"""Terminal output that the front ends share: results, JSON and a line of progress."""
