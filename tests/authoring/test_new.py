import re

import pytest
from grammar_support import findings_in
from helpers import EXAMPLES

import aocdsl
from aocdsl.authoring.drafts import from_sample
from aocdsl.support.source import Source

# A sample, the alternatives that it should give, and another input like it with its number of items.
BUNDLED = {
    "screen": ("rect rotate_column rotate_row", "rect 12x3\n\nrotate column x=40 by 11", 2),
    "dance": ("item_p item_s item_x", "pz/q,s15,x0/11", 3),
    "graph": ("link", "7 <-> 7\n100 <-> 1, 2, 3, 4, 5, 6, 7, 8, 9", 2),
    "hex": ("word", "s,sw,n", 3),
    "firewall": ("entry", "98: 24", 1),
    "assembunny": ("cpy dec inc jnz tgl", "cpy -16 c\njnz 1 c\ninc d\ntgl 2", 4),
    "duet": ("add jgz mod mul rcv set snd", "snd 1\nmul z b\njgz 1 -3\nrcv q", 4),
}
OTHERS = {
    "forward 5\ndown 5\nforward 8\nup 3": ("down forward up", "up 100", 1),
    "R2, L3, R5": ("item_l item_r", "L190", 1),
    "R7,D3,U8\nU6,R6,D1,L5": ("item_d item_l item_r item_u", "L1,L2\nD3", 3),
    "turn on 0,0 to 9,9\ntoggle 0,0 to 9,0\nturn off 4,4 to 5,5": ("toggle turn", "turn off 1,2 to 30,40", 1),
    "mov r1, 5\nmov r2, r1\nadd r2, -1\nhalt": ("add halt mov", "add r7, r3", 1),
    "b inc 5 if a > 1\na inc 1 if b < 5\nc dec -9 if a >= 1": ("if", "zz dec 4 if q <= -2", 1),
    "ab (6)\ncd (5)\nef (7) -> ab, cd\ngh (4) -> ef, ab, cd": ("arrow record", "x (1) -> y", 1),
    "Oslo to Bern = 4\nOslo to Rome = 5\nBern to Rome = 1": ("to", "Riga to Oslo = 70", 1),
    "Card 1: 4 8 | 3 6 1\nCard 2: 1 2 6 | 6 3": ("card", "Card 30: 5 | 1 2 3 4", 1),
    "aa-b-z-12[ab]\nno-a-real-one-4[oa]": ("span", "q-7[x]", 1),
    "..#.\n#..#": ("symbols", "#\n.#", 2),
    "move 1.5 2\nmove -3 4.25\nwait 1": ("move wait", "move 0.5 -1.5", 1),
    'say "hé" 3\nsay "yo" 4\nback\\slash 1': ("back say", 'say "ß" 1', 1),
    "start 1\nline 2 3\nstart 2": ("line_line line_start", "line 7 7", 1),
    "1,2 -> 3,4\n5,6 -> 7,8": ("arrow", "0,0 -> 10,0", 1),
    "H => HO\nH => OH\nCa => CaF\nF => PMg": ("arrow", "Ca => BP", 1),
    # Each of the other inputs has a list that is longer than any in its sample.
    "1,2 -> 3,4\n1,1 -> 2,2 -> 3,3\n0,1 -> 0,2 -> 0,3 -> 0,4": ("numbers", " -> ".join(["7,7"] * 9), 1),
    "ab: cd\nef: gh ij\nkl: mn op qr": ("entry", "x: a b c d e f", 1),
    "ab[cd]ef\ngh[ij]kl[mn]op\nq[r]s[t]u[v]w": ("words", "a" + "[b]c" * 7, 1),
    "2 ab => 1 cd\n1 cd, 3 ef => 2 gh\n1 ab, 2 gh, 5 ij => 1 kl": ("arrow", "1 a, " * 6 + "2 b => 3 c", 1),
    "G1 X1 Y-2.5\nG1 E3\nG0 Y1 Z2 F9": ("line_g", "G1 F1 X-1 Y2 Z3 E4", 1),
}
CASES = {name: ((EXAMPLES / f"{name}.txt").read_text(), *case) for name, case in BUNDLED.items()}
CASES |= {sample.split("\n")[0]: (sample, *case) for sample, case in OTHERS.items()}


@pytest.mark.parametrize(("sample", "aliases", "other", "count"), CASES.values(), ids=CASES)
def test_a_draft_is_clean_tested_and_runs_on_other_inputs(command, write, tmp_path, sample, aliases, other, count):
    assert command("new", "it", "--from", write("sample.txt", sample)).status == 0
    draft = (tmp_path / "it.lark").read_text(encoding="utf-8")
    assert sorted(re.findall(r"(?m)^[^/].* -> ([a-z]\w*)$", draft)) == aliases.split()
    assert findings_in(draft) == []
    assert re.fullmatch(
        r"it: 1 passed on vm; (\d+) of \1 alternatives reached\n", command("test", "--engine", "vm").out
    )
    assert aocdsl.loads(draft).run(other, engine="vm").results["part1"] == count


def test_arguments_are_named_by_the_sample():
    draft = from_sample(Source.of("rotate row y=0 by 4\nrotate column x=1 by 1\nrect 3x2", "sample"))
    assert "on rotate_row(y, by):" in draft.text


def test_lists_of_lists_reach_the_action_as_lists():
    sample = "Bag 1: 3 red, 4 tan; 1 red\nBag 2: 1 tan\nBag 3: 2 blue; 5 red, 1 tan, 2 blue"
    draft = from_sample(Source.of(sample, "sample")).text.replace("count += 1", "emit(str(parts))")
    run = aocdsl.loads(draft).run("Bag 9: 1 a, 2 b; 3 c", engine="vm")
    assert run.output == "[[(1, 'a'), (2, 'b')], [(3, 'c')]]"


@pytest.mark.parametrize(
    ("sample", "other", "values"),
    [
        ("[[1,2],3]\n[9,[8,7]]\n[[[1,2],[3,4]],9]", "[[[[[7]]]],[]]", "[[[[[7]]]], []]"),
        ("[1,[2,[3]]]", "[[4],5]\n[6]", "[[4], 5][6]"),
        ("[1,2],[3,4],[5,[6]]", "[[[7]]],[8]", "[[[7]]][8]"),
        ("(add 1 (mul 2 3))\n(neg (neg -3))", "(a (b (c -1)) 2)", "['a', ['b', ['c', -1]], 2]"),
        ("{1, [a, (2 * b)]}\n{3}", "{{(x * 1)}, 2}", "[[['x', '*', 1]], 2]"),
        ("push [1,[2]]\npush [[3],4,[5,[6]]]\npush []", "push [[[[1]]],2]", "[[[[1]]], 2]"),
    ],
)
def test_brackets_that_nest_get_a_recursive_rule(sample, other, values):
    draft = from_sample(Source.of(sample, "sample")).text
    assert findings_in(draft) == []
    assert aocdsl.loads(draft.replace("count += 1", "emit(str(group))")).run(other, engine="vm").output == values


def test_a_comma_in_brackets_does_not_end_an_item():
    draft = from_sample(Source.of("(1,2), (3,4), (5,6)", "sample"))
    assert 'item: "(" INT "," INT ")"' in draft.text


def test_a_rare_shape_at_the_end_of_a_long_sample_is_found():
    assert from_sample(Source.of("up 1\n" * 3500 + "stop", "sample")).summary.endswith("up, stop")


@pytest.mark.parametrize(
    "sample",
    [
        "It was dark, and the rain fell.\nNobody knew why!\nWe left; no more was said.",
        "{{<a!>,{}>},{{x}},<{>}",
        "(()(()(",
    ],
)
def test_where_there_is_no_structure_it_says_so_and_the_draft_still_runs(command, write, sample):
    done = command("new", "it", "--from", write("sample.txt", sample))
    assert (done.status, done.out.startswith("found no structure")) == (0, True)
    assert aocdsl.load("it.lark").run(sample, engine="vm").results["part1"] == sample.count("\n") + 1


def test_without_a_sample_there_is_a_small_whole_language(command):
    assert command("new", "it.lark").status == 0
    assert command("check", "it.lark").out == "it: compiles to native code\nit: no problems\n"
    assert command("test", "it.lark").out == "it: 1 passed on vm and native; 3 of 3 alternatives reached\n"


def test_nothing_is_written_over(command, write, tmp_path):
    write("it.lark", "mine")
    (tmp_path / "link.lark").symlink_to(tmp_path / "elsewhere")
    assert [command("new", name).status for name in ("it", "link")] == [2, 2]
    assert (tmp_path / "it.lark").read_text() == "mine"
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["it", "--from", "blank.txt"], "is empty"),
        (["it", "--from", "missing.txt"], "cannot read"),
        (["missing/it"], "cannot write"),
        ([""], "needs a name"),
    ],
)
def test_a_refusal_leaves_no_file(command, write, tmp_path, arguments, said):
    write("blank.txt", " \n")
    done = command("new", *arguments)
    assert (done.status, said in done.err) == (2, True)
    assert not list(tmp_path.glob("*.lark"))
