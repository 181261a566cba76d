"""Regexes that cannot run long are matched on the native thread, and all others where they can be interrupted."""

import pytest

from aocdsl.native.regex_cost import longest_quick_text


@pytest.mark.parametrize(
    "pattern",
    ["(a+)+$", "(a|aa)*b", r"(?:[^b]|\\.)*b", "(?:a?a?)*b", "x(?=(a*)*b)", "(a{1,5}){1,50}b", "a?" * 40 + "b"],
)
def test_no_text_is_safe_from_an_exponential_pattern(pattern):
    assert longest_quick_text(pattern, 0, "match") == 0


@pytest.mark.parametrize(
    ("pattern", "how", "least", "most"),
    [
        (r"\s*(\d+|\w+|.)", "match", 10**7, 10**8),
        (r"\d+", "search", 10**7, 10**8),
        (r'"(?:[^"\\]|\\.)*"', "match", 10**7, 10**8),
        (r"a*b", "search", 10**4, 10**5),
        (r"a*a*", "fullmatch", 10**4, 10**5),
        (r"a*a*a*a*a*b", "match", 50, 200),
    ],
)
def test_each_loop_that_can_be_retried_shortens_the_safe_text(pattern, how, least, most):
    assert least <= longest_quick_text(pattern, 0, how) <= most
