import sys

import pytest
from library_tables import PAGE, tables


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the page lists the names that the oldest Python has")
def test_the_manual_lists_what_the_library_has():
    assert PAGE.read_text(encoding="utf-8").endswith(tables()), "run tests/library_tables.py"
