"""The doors that the REPL adds."""

import os
import sys

import pytest
from trust.marker import MARKING, RISKY, refusal, write
from trust.scripts import language

from aocdsl import Session, interact


@pytest.mark.parametrize("call", [Session, interact])
def test_a_session_refuses_unless_it_is_given_trust(call, monkeypatch):
    assert refusal(call, "risky.lark").line == 1
    with open(os.devnull) as nothing:
        monkeypatch.setattr(sys, "stdin", nothing)
        assert call("risky.lark", trust=True).evaluate("open is not None")


def test_reloading_judges_the_file_again():
    write({"a.lark": language("result done = 0")})
    wary, trusting = Session("a.lark"), Session("a.lark", trust=True)
    write({"a.lark": RISKY})
    refusal(wary.feed, ":reload")
    trusting.feed(":reload")
    assert trusting.evaluate("done") == 1


@pytest.mark.parametrize("name", ["a.lark", "calc"])
def test_an_expression_in_a_session_is_judged_too(name):
    write({"a.lark": language("import typing")})
    session = Session(name)
    refusal(session.feed, f":eval {MARKING}")
    refusal(session.evaluate, "().__class__.__bases__")
    assert session.evaluate("len('abc')") == 3


def test_an_expression_uses_only_the_checked_versions_of_what_needs_checks():
    write({"a.lark": language("import sys")})
    assert Session("a.lark").evaluate("getattr(sys.stderr.buffer, 'raw', None)") is None
    refusal(Session("calc").evaluate, "getattr('{0.__class__}', 'format')(1)")
    refusal(Session("brainfuck").evaluate, "sys.stderr.buffer")
