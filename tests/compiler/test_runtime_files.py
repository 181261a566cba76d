"""The C runtime as C: each file compiles alone and without a warning, and a language's C suits other compilers."""

import shutil
import subprocess
from pathlib import Path

import pytest

from aocdsl.compiler.link.runtime import FOLDER, common, for_part, whole

FILES = sorted(Path(FOLDER).glob("*.[hc]"))
MINGW = "x86_64-w64-mingw32-gcc"
STRICT = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-x", "c", "-"]


def complaints(compiler, code, *options):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    done = subprocess.run([compiler, *options, *STRICT], input=code, capture_output=True, text=True)
    return done.returncode and done.stderr


@pytest.mark.parametrize("header", FILES, ids=lambda path: path.name)
def test_a_file_compiles_alone(header):
    assert not complaints("cc", f'#include "{header}"', "-fsyntax-only")


@pytest.mark.parametrize("compiler", ["gcc", "clang", MINGW])
@pytest.mark.parametrize("build", ["-DAOCDSL_CHECKED", "-DAOCDSL_LARGE"])
def test_the_whole_runtime_compiles(compiler, build, tmp_path):
    code = "".join(f'#include "{header}"\n' for header in FILES)
    assert not complaints(compiler, code, build, "-S", "-o", tmp_path / "runtime.s")


def test_the_pasted_runtime_needs_no_other_file():
    code = whole(["tables.h", "tree.h"])
    assert '#include "' not in code and not complaints("cc", code, "-fsyntax-only", "-w")


@pytest.mark.parametrize("build", ["-O0", "-DAOCDSL_CHECKED"])
def test_no_two_parts_of_the_runtime_define_the_same_function(build, tmp_path):
    """Or they would not link."""
    defined = []
    for code in (*common(), for_part(["control.h"]), for_part(["calls.h"])):
        subprocess.run(["cc", "-c", "-w", build, "-o", tmp_path / "o", "-xc", "-"], input=code, text=True, check=True)
        listing = subprocess.check_output(["nm", "-g", tmp_path / "o"])
        defined.append({line.split()[-1] for line in listing.splitlines() if b" T " in line})
    assert all(defined[:-2]) and sum(map(len, defined)) == len(set().union(*defined))
