"""`aocdsl upgrade` changes what it must, and nothing else."""

import codecs

from helpers import aocdsl

OLD = """\
// A tally.

//@ state total = 0.0  # so far

start: n*  // any number
n: INT

//@ on n(x):
//@   # Keep the greater.
//@   total = max(total,
//@               x)  # é
//@   for i, _ in enumerate(range(x)): total += i

//@ result part1 = total
//@ always "it is a pair": [total, 0] != [-1, 0]

%import common (INT, WS)
%ignore WS
"""
NEW = OLD.replace("\n\n", "\n\n//@ edition 2\n\n", 1).replace(" x)  #", " float(x))  #")


def test_only_what_would_differ_is_changed(tmp_path):
    path = tmp_path / "tally.lark"
    path.write_bytes(OLD.encode())
    path.chmod(0o640)
    done = aocdsl("upgrade", path)
    assert (done.returncode, done.stdout) == (0, f"{path} is now in edition 2; 1 line changed to keep its results\n")
    assert path.read_bytes() == NEW.encode()
    assert path.stat().st_mode & 0o777 == 0o640
    assert list(tmp_path.iterdir()) == [path]


def test_line_ends_and_the_mark_are_kept(tmp_path):
    def windows(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").replace("INT\r\n", "INT\n").encode() + b"\r\n"

    (tmp_path / "a.lark").write_bytes(windows(OLD))
    (tmp_path / "b.lark").write_bytes(b"//@ edition 1\n" + OLD.rstrip().encode())
    assert aocdsl("upgrade", "a.lark", "b.lark", cwd=tmp_path).returncode == 0
    assert (tmp_path / "a.lark").read_bytes() == windows(NEW)
    assert (tmp_path / "b.lark").read_bytes() == b"//@ edition 2\n" + NEW.replace("//@ edition 2\n\n", "").encode()[:-1]


def test_files_that_need_no_upgrade_or_cannot_have_one_are_left_alone(tmp_path):
    texts = {"new.lark": NEW, "bad.lark": OLD.replace("= total\n", "= totl\n").replace("+= i", "+= j")}
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text.encode())
    done = aocdsl("upgrade", "bad.lark", "new.lark", "absent.lark", ".", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "new.lark is already in edition 2\n")
    for part in ("bad.lark:12:", "did you mean total?", "bad.lark is unchanged", "cannot read absent", ". is not one"):
        assert part in done.stderr
    assert {name: (tmp_path / name).read_bytes().decode() for name in texts} == texts
