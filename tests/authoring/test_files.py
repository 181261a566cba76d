from aocdsl.authoring.files import language_files


def test_wildcards_that_the_shell_has_left_are_expanded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.lark", "a.lark", "[a].lark"):
        (tmp_path / name).touch()
    assert language_files(["?.lark", "[a]*", "*.txt", "hex"]) == ["a.lark", "b.lark", "[a].lark", "*.txt", "hex"]
