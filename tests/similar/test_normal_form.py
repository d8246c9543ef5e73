import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import ROOT
from support.copies import ANSWERS, DISGUISES, SKELETON, disguise, fill

from autograder.authoring.stubs import make_stub
from autograder.staff.similar.skeleton import features_of


def features(text):
    return features_of(SKELETON.read({"file.py": text}).functions)[0]


def function(body):
    return features("import random\ndef f(a, b):\n    " + body.replace("\n", "\n    "))


@pytest.mark.parametrize("disguises", [*((each,) for each in DISGUISES), DISGUISES])
def test_a_disguise_changes_no_feature(disguises):
    changed = 0
    for name, blocks in ANSWERS.items():
        original = fill(blocks)
        copy = disguise(original, random.Random(name), disguises)
        changed += copy != disguise(original, None, ())
        assert features(copy) == features(original), name
    assert changed > len(ANSWERS) / 3


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("if a: return g(1)\nreturn g(2)", "if not a: return g(2)\nelse: return g(1)"),
        ("return g(1) if a < b else g(2)", "return g(2) if a >= b else g(1)"),
        ("a[0] += b * 2", "a[0] = 2.0 * b + a[0]"),
        ("return a - b + 1", "return 1 + -b + a"),
        ("t = g(a)\nh(t)\nt = g(b)\nreturn t", "h(g(a))\nreturn g(b)"),
        ("return g(a, b)", "n = 0\nn += 1\nif False: h(a)\nreturn g(a, b)\nh(b)"),
        ("return random.choice(a + b)", "from random import choice as c\nreturn c(a + b)"),
        ("return g(x=a, y=b)", "return g(y=b, x=a)"),
    ],
)
def test_other_spellings_of_one_thing(one, other):
    assert function(one) == function(other) != set()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return a - b", "return b - a"),
        ("return a < b", "return b < a"),
        ("return max(a, b)", "return min(a, b)"),
        ("return g(a.keys())", "return g(a.values())"),
        ("t = 0\nfor x in a: t += x\nreturn t", "t = 1\nfor x in a: t += x\nreturn t"),
    ],
)
def test_different_things_stay_different(one, other):
    assert function(one) != function(other)


def test_the_stub_has_no_features_even_when_disguised():
    stub = make_stub(ROOT / "solutions" / "qlearningAgents.py")
    assert not features(disguise(stub, random.Random(0), DISGUISES[1:]))


def test_doubling_a_temporary_again_and_again_stays_small():
    assert 0 < len(function("a = a + a\nb = g(b, b)\n" * 200 + "return a, b")) < 2000


def test_all_kinds_of_syntax_are_read():
    for name in ("expressions.py", "functions.py", "skeleton.py"):
        assert features((ROOT / "autograder/staff/similar" / name).read_text(encoding="utf-8"))
    assert function(
        "with g(a) as c, h():\n  try: yield from c\n  except E as e: raise F from e\n"
        "  finally: del a\nwhile (n := {**b, 1: f'{a!r:>{b}}'}):\n  class K: x = a[1:, ::2]\n"
        f"async def g(*r, k=1):\n  async for x in await r: return 0x{'f' * 5000}"
    )


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("if best is None:", "if best is None", "expected ':'"),
        ("return chosen", "print 'chose', chosen\n        return chosen", "Python 2"),
        ("[max(groups)])", "[max(groups)]", "never closed"),
        ("        dot = 0", "\tdot = 0", "tabs"),
        ("        return dot", "       return dot", "unindent"),
        ("        return dot", "<<<<<<< HEAD\n        return dot\n=======\n>>>>>>> main", "syntax"),
        ("    def final", "    def unwritten(self):\n        # later\n\n    def final", "indented"),
    ],
)
def test_a_syntax_error_hides_nothing(old, new, reason):
    original = fill(ANSWERS["lou"])
    broken = original.replace(old, new)
    assert reason in SKELETON.read({"file.py": broken}).mistakes["file.py"]
    assert features(broken) == features(original)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.randoms(use_true_random=False))
def test_a_file_with_any_character_changed_is_still_mostly_read(rng):
    original = fill(ANSWERS["fay"])
    at = rng.randrange(len(original))
    damaged = original[:at] + rng.choice(["", "(", ")", "'", ":", "\n", "$"]) + original[at + 1 :]
    assert len(features(damaged) & features(original)) > len(features(original)) / 2


def test_a_file_that_python_cannot_read_keeps_its_wording():
    functions, mistakes = SKELETON.read({"file.py": "x = " + "1 + " * 5000 + "1"})
    structure, wording = features_of(functions)
    assert "Only its wording" in mistakes["file.py"]
    assert (len(structure), len(wording)) == (0, 1)


@pytest.mark.parametrize(("arguments", "is_same"), [("state", True), ("state, 1", False)])
def test_a_helper_that_does_all_of_a_methods_work_stands_for_it(arguments, is_same):
    def update_that_calls(name):
        text = (
            "class QLearningAgent:\n"
            f"  def getValue(self, state):\n    'Hint.'\n    return self.top({arguments})\n"
            "  def top(self, state, n=0): return n\n"
            f"  def update(self, state): return 2 * self.{name}(state)\n"
        )
        return SKELETON.read({"file.py": text}).functions[-1].structure

    assert (update_that_calls("top") == update_that_calls("getValue")) == is_same
