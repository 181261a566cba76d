"""What a file that is not trusted may do with the objects that its params are given."""

import pytest

import aocdsl

LANGUAGE = """
//@ from operator import attrgetter
//@ param account: object = None
//@ class Own:
//@   def __init__(self): self._key = "own"
start: "go"
//@ on start():
{}
"""
BY_WORD = """
//@ param account: object = None
//@ class Own:
//@   def __init__(self): self._key = "own"
start: WORD
//@ on start(word):
//@   if word == "read": return account._key
//@   if word == "write": account._key = "mine"
//@   if word == "get": return getattr(account, "_key")
//@   if word == "patch": type(account).deposit = None
//@   account.deposit(5)
//@   account.note = Own()._key
//@   return account.balance
%import common.WORD
"""


class Account:
    def __init__(self):
        self.balance = 0
        vars(self)["_k" + "ey"] = "secret"

    def deposit(self, amount):
        self.balance += amount


def test_it_uses_only_their_public_members(engine):
    language, account = aocdsl.loads(BY_WORD), Account()
    for word in ("read", "write", "get", "patch"):
        with pytest.raises(aocdsl.RunError, match="trust"):
            language.run(word, {"account": account}, engine)
    assert language.run("pay", {"account": account}, engine).value == 5
    assert vars(account) == {"balance": 5, "_key": "secret", "note": "own"}


def test_a_trusted_file_uses_any():
    assert aocdsl.loads(BY_WORD, trust=True).run("read", {"account": Account()}, "vm").value == "secret"


@pytest.mark.parametrize(
    "code",
    [
        'return attrgetter("_key")(account)',
        'return "{0._key}".format(account)',
        'object.__setattr__(account, "_key", 1)',
        "match account:\n  case object(_key=key): return key",
        "match 1:\n  case account._key: return 1",
    ],
)
def test_a_private_name_that_no_check_would_see_needs_trust(code):
    text = LANGUAGE.format("\n".join(f"//@   {line}" for line in code.split("\n")))
    with pytest.raises(aocdsl.LanguageError, match="trust"):
        aocdsl.loads(text)
    aocdsl.loads(text.replace(": object = None", " = 0"))
