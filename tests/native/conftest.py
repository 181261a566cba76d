from collections import Counter


def pytest_terminal_summary(terminalreporter):
    """The counts of a campaign of random programs."""
    verdicts = Counter()
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        verdicts.update(dict(getattr(report, "user_properties", ())).get("verdicts", {}))
    for verdict, count in verdicts.most_common():
        terminalreporter.write_line(f"{count:8} {verdict}")
