"""The HTML replay, in a real browser."""

import pytest
from playwright.sync_api import expect

from aocdsl.cli import main

WORDS = """
//@ state words = Ring(["", "", ""])
start: (say | nothing)*
say: "say" "(" WORD ")"
nothing: "pass"
WORD: /[^()]+/
//@ on say(word): words.rotate(1); words[0] = word
//@ on nothing(): pass
%ignore /\\s+/
"""


@pytest.fixture
def replay(browser, tmp_path):
    """Open a program's replay. It may neither complain nor ask for anything outside itself."""
    page, troubles, file = browser.new_page(), [], tmp_path / "replay.html"
    page.on("pageerror", troubles.append)
    page.on("console", troubles.append)
    page.on("request", lambda request: request.url.startswith(("data:", file.as_uri())) or troubles.append(request))

    def replay(program):
        language, source = tmp_path / "words.lark", tmp_path / "a&amp;b.txt"
        language.write_text(WORDS)
        source.write_text(program, encoding="utf-8")
        assert main(["run", str(language), str(source), "--engine", "vm", "--render", str(file)]) == 0
        page.goto(file.as_uri())
        return page

    yield replay
    page.close()
    assert troubles == []


def test_keys_buttons_and_the_slider_move_through_the_run(replay):
    page = replay("say(🎄) pass\nsay( two )")
    status, mark, picture = page.locator("#status"), page.locator("mark"), page.locator("#picture")
    expect(status).to_have_text("step 0 of 3")
    expect(picture).not_to_contain_text("🎄")
    page.keyboard.press("ArrowRight")
    expect(mark).to_have_text("say(🎄)")
    expect(picture).to_contain_text("🎄")
    page.get_by_role("button", name="Next").click()
    expect(mark).to_have_text("pass")
    page.keyboard.press("End")
    expect(status).to_have_text("step 3 of 3: say at line 2, column 1")
    expect(mark).to_have_text("say( two )")
    page.get_by_role("slider").fill("2")
    expect(picture).not_to_contain_text("two")
    page.keyboard.press("ArrowLeft")
    expect(status).to_contain_text("step 1 of 3")
    page.keyboard.press("Space")
    expect(status).to_contain_text("step 3 of 3")
    expect(page.locator("#play")).to_have_text("Play")


def test_program_text_stays_text(replay):
    program = "say(</script><h2>a</h2>) say(<h2>$data) say(<!--)"
    page = replay(program)
    page.keyboard.press("End")
    expect(page.locator("#program")).to_have_text(program)
    expect(page.locator("#picture")).to_contain_text("<!--")
    expect(page.locator("h2")).to_have_count(0)
    expect(page).to_have_title("words: a&amp;b.txt")


def test_a_long_run_is_sampled_and_still_marked(replay):
    page = replay("".join(f"say({number})\n" for number in range(1, 7001)))
    expect(page.locator("footer")).to_contain_text("one frame every 8 steps")
    page.get_by_role("slider").fill("500")
    expect(page.locator("mark")).to_have_text("say(4000)")
    page.keyboard.press("End")
    expect(page.locator("mark")).to_have_text("say(7000)")
