"""Marking the mentions of the name under the cursor, which ‸ stands for."""

import pytest
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_each_mention_of_a_state_is_marked_but_not_an_argument_of_the_same_name(editor):
    file = editor.open('//@ state co‸unt = 0\nstart: "x"\n//@ on start(): count += 1\n//@ def f(count): return count\n')
    params = types.DocumentHighlightParams(file.id, file.cursor)
    found = await editor.client.text_document_document_highlight_async(params)
    assert [(each.range.start.line, file.under(each.range)) for each in found] == [(0, "count"), (2, "count")]
