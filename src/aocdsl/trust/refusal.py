"""The error that confined code gets when it trips a check."""


def refusal(deed: str) -> PermissionError:
    return PermissionError(f"only a trusted file may {deed}; pass --trust if you trust this one")
