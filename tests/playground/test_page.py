"""A built playground, in a real browser. Python takes seconds to start there, so one visit tries many things."""

import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from aocdsl.cli import main

WALK = """// Walks <b>east</b>.
//@ import os
//@ from strides import stride
//@ param speed = 1
//@ state track = Grid(9, 1)
//@ state x = 0
start: step*
step: "go" INT -> go | "say" ESCAPED_STRING -> say | "echo" -> echo | "spin" -> spin
//@ on go(n): x += stride(n, speed); track[x, 0] = True
//@ on say(text): print(text)
//@ on echo(): print(input())
//@ on spin():
//@   while True: print("round")
//@ result distance = x
//@ example "off the track":
//@   | go 9
//@   fails "9"
//@ example "a run" (speed=2):
//@   | go 3 echo
//@   < hello
//@   distance == 6
%import common (INT, WS, ESCAPED_STRING)
%ignore WS
"""
DEEP = """
//@ from functools import cache
//@ @cache
//@ def depth(n): return depth(n - 1) + 1 if n else 0
//@ @cache
//@ def shared(): return [1, 2]
start: "deep"
//@ on start():
//@   print("begun", shared())
//@   chain = None
//@   for n in range(20_000): chain = n, chain
//@   chain = None
//@   print(depth(9000))
//@ result once = shared().pop()
//@ result again = shared().pop()
"""
MARKUP = "😀</pre><img src=x onerror=alert(1)>"
SLOW = {"timeout": 120_000}


@pytest.fixture
def site(tmp_path, monkeypatch):
    if not shutil.which("npm"):
        pytest.skip("npm, which fetches Pyodide, is not on PATH")
    (tmp_path / "walk.lark").write_text(WALK)
    (tmp_path / "strides.py").write_text("def stride(n, speed):\n    return n * speed\n")
    (tmp_path / "plugin.py").write_text("class Odometer:\n    miles = 7\n")
    monkeypatch.chdir(tmp_path)
    assert main(["build", "walk.lark", "--html", "--trust", "--plugin", "plugin.py"]) == 0
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "dist")
    ) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/walk-html/"
        server.shutdown()


@pytest.fixture
def troubles():
    found = []
    yield found
    assert not found


@pytest.fixture
def page(browser, site, troubles):
    """It is on a phone's screen, and may neither complain nor ask another site for anything."""
    context = browser.new_context(viewport={"width": 360, "height": 700})
    context.on("request", lambda request: request.url.startswith((site, "blob:", "data:")) or troubles.append(request))
    page = context.new_page()
    page.on("pageerror", troubles.append)
    page.on("console", troubles.append)
    page.goto(site)
    yield page
    context.close()


def run(page):
    page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_have_text(re.compile("Done|Failed|Not run"), **SLOW)
    return page.inner_text("#output"), page.locator("dd").all_inner_texts(), page.inner_text("#errors")


def test_a_visit(page, site, troubles):
    program, language = page.locator("#program .editor textarea"), page.locator("#language .editor textarea")
    expect(page.locator("#about")).to_have_text("Walks <b>east</b>.", **SLOW)
    assert run(page) == ("hello\n", ["6"], "")
    expect(page.locator("#picture img")).to_have_js_property("naturalWidth", 640, **SLOW)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    program.fill(f'say "{MARKUP}" og 1')
    expect(page.locator("#program .editor .error")).to_have_text("og", **SLOW)
    expect(page.locator("#program .keyword")).to_have_text("say")
    expect(page.locator("#program .problems")).to_contain_text('Line 1: unexpected "og"')

    page.goto(site + "#" + urlencode({"program": f'say "{MARKUP}" go 1', "set.speed": 3}))
    expect(page.get_by_label("speed")).to_have_value("3", **SLOW)
    assert run(page) == ("", [], "")
    page.reload()
    expect(page.get_by_label("speed")).to_have_value("3", **SLOW)
    assert run(page) == ("", [], "")
    page.get_by_role("button", name="Trust this program").press("Enter")
    expect(page.locator("#output")).to_have_text(f'"{MARKUP}"', **SLOW)
    expect(page.locator("dd")).to_have_text("3", **SLOW)

    edited = f"{WALK}//@ result system = os.name\n"
    page.locator("#program-tab").press("ArrowRight")
    language.fill(edited)
    expect(page.locator("#language .action").first).to_have_text("go", **SLOW)
    assert run(page)[1] == ["3", "posix"]

    page.goto(site + "#" + urlencode({"program": "go 1", "language": edited}))
    expect(program).to_have_value("go 1", **SLOW)
    assert "a link cannot bring such code" in run(page)[2]

    language.fill('start: "go" "1"\n%ignore " "\n//@ state car = Odometer()\n//@ result miles = car.miles')
    assert run(page) == ("", ["7"], "")

    page.click("#reset")
    page.click("#program-tab")
    page.select_option("#examples", label="off the track")
    program.fill("spin")
    page.click("#run")
    expect(page.locator("#output")).to_contain_text("round\nround", **SLOW)
    page.keyboard.press("Escape")
    expect(page.locator("#status")).to_have_text("Stopped.", **SLOW)
    page.select_option("#examples", label="a run")
    assert run(page) == ("hello\n", ["6"], "")

    assert not troubles
    page.goto(site + "#" + urlencode({"program": "deep", "language": DEEP}))
    expect(program).to_have_value("deep", **SLOW)
    assert run(page) == ("begun [1, 2]\n9000\n", ["2", "2"], "")
    assert "fatal error" in troubles[0].text  # That of the first try, which overflowed the stack.
    troubles.clear()
