"""What the page's worker answers, here under this Python."""

import json

import pytest

from aocdsl.playground.service import Service

LANGUAGE = """
//@ param names: list[str] = ["a,b"]
//@ param table: object = {1: 2}
start: WORD
//@ on start(word): emit(word)
//@ result both = names, table
//@ result broken = 1 // len(names)
%import common.WORD
"""


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "word.lark").write_text(LANGUAGE)
    output = []
    service = Service(json.dumps({"main": "word.lark", "plugins": [], "backends": {}, "trust": True}), output.append)

    def ask(action, **fields):
        usual = {"language": LANGUAGE, "program": "hi", "settings": {}, "input": ""}
        usual |= {"is_language_from_link": False, "is_program_from_link": False}
        return json.loads(service.answer(json.dumps({"action": action} | usual | fields))) | {"output": "".join(output)}

    return ask


def test_params_come_back_from_their_fields_unchanged(ask):
    settings = {each["name"]: each["initial"] for each in ask("program")["form"]["params"]}
    assert ask("run", settings=settings)["results"][0] == ["both", "(['a,b'], {1: 2})"]
    assert "param names takes a literal" in ask("run", settings={"names": "[a"})["errors"][0]


def test_a_result_that_fails_leaves_the_others(ask):
    answer = ask("run", settings={"names": "[]"})
    assert answer["results"] == [["both", "([], {1: 2})"]] and "no broken" in answer["errors"][0]


def test_a_flood_of_bytes_arrives_whole(ask):
    language = LANGUAGE.replace("emit(word)", "[emit(bytes([byte])) for byte in 'é█'.encode() * 3000]")
    assert ask("run", language=language)["output"] == "é█" * 3000


def test_code_that_needs_trust_runs_only_when_asked_and_never_from_a_link(ask, tmp_path):
    language = f"{LANGUAGE}//@ before start(word): open('mark', 'w').close()\n"
    assert ask("program", language=language)["problems"] == ask("language", language=language)["problems"] == []
    for action in ("run", "test"):
        assert "a link cannot bring" in ask(action, language=language, is_language_from_link=True)["errors"][0]
    assert ask("run", language=language, is_program_from_link=True)["needsTrust"]
    assert ask("run", is_program_from_link=True)["results"]
    assert not (tmp_path / "mark").exists()
    assert ask("run", language=language)["errors"] == [] and (tmp_path / "mark").exists()
