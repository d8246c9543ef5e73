"""What ranks high in a class in which most answers are short and ordinary."""

import random

import pytest
from support.copies import ANSWERS, QUESTIONS, SKELETON, disguise, fill, ranked, with_question
from support.ordinary import ordinary_answer

from autograder.staff.similar.groups import find_cases


@pytest.fixture(scope="module")
def ordinary():
    rng = random.Random(1)
    return {f"s{number}": fill(ordinary_answer(rng)) for number in range(60)}


def place_of(pairs, a, b):
    return [(pair.a.label, pair.b.label) for pair in pairs].index((a, b))


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("author", ["dee", "ida", "kit", "nia"])
def test_a_copy_of_one_question_is_in_the_top_percent(ordinary, author, question):
    copy = with_question(ordinary_answer(random.Random(author)), question, ANSWERS[author])
    pairs = ranked(ordinary | {"author": fill(ANSWERS[author]), "copy": fill(copy)})
    place = place_of(pairs, "author", "copy")
    assert place < len(pairs) / 100
    assert pairs[place].question == question


def test_ordinary_answers_do_not_look_like_copies_but_a_disguised_copy_of_one_does(ordinary):
    first, second, *_ = ranked(ordinary | {"copy": disguise(ordinary["s5"], random.Random(0))})
    assert (first.a.label, first.b.label) == ("s5", "copy")
    assert first.score >= 0.75
    assert second.score < 0.6


def test_a_helper_belongs_to_the_first_question_that_uses_it():
    blocks = list(ANSWERS["ada"])
    blocks[3] = blocks[5] = "return best(self, state)"
    helpers = "def best(a, s): return inner(a)\ndef inner(a): return 1\ndef spare(): return 2\n"
    functions = SKELETON.read({"file.py": fill(blocks) + helpers}).functions
    questions = {function.name: function.question for function in functions}
    assert [questions[name] for name in ("best", "inner", "spare")] == ["q1", "q1", ""]


def test_whoever_resembles_a_group_is_listed_once(ordinary):
    texts = ordinary | {f"copy{number}": fill(ANSWERS["lou"]) for number in range(20)}
    group, *others = find_cases(ranked(texts))
    assert {source.label for source in group.members} == texts.keys() - ordinary.keys()
    assert len(others) == 61 * 60 / 2
