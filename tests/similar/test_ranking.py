"""What ranks high in a class in which most answers are short and ordinary."""

import random
import statistics

import pytest
from support.copies import ANSWERS, QUESTIONS, SKELETON, disguise, fill, ranked, with_question
from support.mixed_class import FAMILIES, mixed_class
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
    assert len(others) == len(ordinary)


@pytest.fixture(scope="module")
def mixed():
    """Three classes with families of copies and other years' skeletons, and their ranked pairs."""
    classes = [mixed_class(random.Random(seed)) for seed in (101, 102, 103)]
    return [(each, ranked(each.texts)) for each in classes]


@pytest.mark.slow
def test_a_copy_of_one_short_question_stands_out_in_a_mixed_class(mixed):
    standings = []
    for each, pairs in mixed:
        copies = [copy for copy in each.copies if copy.part in ("q2", "q4")]
        standings += [each.standing(copy, pairs) for copy in copies]
    assert statistics.median(standing.independent_above for standing in standings) <= 15
    assert statistics.median(standing.place for standing in standings) <= 55


def test_independent_work_in_a_mixed_class_scores_low(mixed):
    for each, pairs in mixed:
        assert max(pair.score for pair in pairs if each.is_independent(pair)) < 0.7


def test_a_family_takes_fewer_places_than_it_has_members(mixed):
    for each, pairs in mixed:
        origins = [{each.origins[s.label] for s in case.members} for case in find_cases(pairs)]
        assert origins.count({"family0"}) < FAMILIES[0]


def test_another_years_docstrings_are_no_evidence(ordinary):
    def score(docstring):
        texts = {}
        for name in ("ada", "bo"):
            texts[name] = fill([f'"""{docstring}"""\n{block}' for block in ANSWERS[name]])
        pairs = ranked(ordinary | texts)
        return pairs[place_of(pairs, "ada", "bo")].score

    assert score("\n".join(f"This is hint number {n}." for n in range(40))) == score("")


def test_files_that_cannot_be_parsed_are_compared_by_their_own_wording(ordinary):
    texts = {name: fill(ANSWERS[name]) + "-" * 9999 + "1" for name in ("ada", "bo", "kit")}
    assert "Only its wording" in SKELETON.read(texts).mistakes["kit"]
    pairs = ranked(ordinary | texts | {"author": fill(ANSWERS["kit"])})
    assert place_of(pairs, "kit", "author") == 0
    assert pairs[place_of(pairs, "ada", "bo")].score < 0.1
