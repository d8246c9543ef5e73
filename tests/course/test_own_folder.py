"""A course that `start` made: what it takes from the project, and what stays its own."""

import shutil

import pytest
from support.classes import lay_out, read_grades
from support.commands import ROOT, run
from support.courses import edit, solution_text
from support.grading import skip_unless_confined

from autograder.authoring.editions import handout_text, solution_texts
from autograder.authoring.generate import write_stubs
from autograder.authoring.new import start_assignment
from autograder.authoring.stubs import make_stubs
from autograder.commands import batch, generate, start, verify
from autograder.judge.job import Job
from autograder.judge.seeds import course_seed, is_published
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment, read_settings
from autograder.model.course import Course
from autograder.staff.batch.defaults import assignment_to_grade
from autograder.staff.course.adopt import adopt
from autograder.staff.folder.record import Record
from autograder.staff.gradescope import Settings
from autograder.staff.gradescope.build import autograder_files
from autograder.staff.handed_out import remember_release
from autograder.staff.policy.files import read_term
from autograder.staff.publishing import leaks
from autograder.staff.publishing.release import Release
from autograder.submission.fingerprints import is_stub
from autograder.support.bundle import files_under
from autograder.support.errors import UsageError

OURS = "test_cases/public/reinforcement/editions/ours.toml"
PLANNING_ONLY = 'title = "Project 3"\n[questions]\ndiscount_grid = 7\n'
PARAMETERS = """
[[questions]]
name = "q3"
points = 4
same_as = "reinforcement.q3"

[library]
packages = ["rlcourse"]
prepare = "rlcourse.loader:install"
"""
SETTINGS = Settings(assignment="reinforcement", hidden_results="hidden", memory_mb=2000, minutes=9)


@pytest.fixture
def course(tmp_path):
    assert start.main([str(tmp_path / "our course"), "-A", "maze,reinforcement:short"], None) == 0
    return Course(tmp_path / "our course")


def names_in(course):
    return {path.relative_to(course.root).as_posix() for path in files_under(course.root)}


def grade(assignment, files, folder, **options):
    return grade_separately(Job(assignment, lay_out(folder, files), **options))


def test_it_holds_only_a_term_and_a_seed_and_starting_again_changes_nothing(course):
    assert names_in(course) == {"term.toml", "rlcourse.toml"}
    term = read_term(course.root / "term.toml")
    assert [entry.name for entry in term.assignments] == ["maze", "reinforcement:short"]
    before = {path: path.read_bytes() for path in course.root.iterdir()}
    start.main([str(course.root)], None)
    assert {path: path.read_bytes() for path in course.root.iterdir()} == before
    assert Course.around(course.root / "out" / "maze") == course


def test_the_settings_that_the_term_file_offers_all_work(course):
    path = course.root / "term.toml"
    lines = path.read_text().splitlines()
    path.write_text(
        "\n".join(x[2:] if ("=" in x and x[0] == "#") or "# [" in x else x for x in lines)
    )
    term = read_term(path)
    assert (term.slip_days, term.penalty.percent_per_day) == (3, 10)
    assert all(entry.deadline for entry in term.assignments)


def test_a_repository_with_a_gitignore_of_its_own_still_leaves_the_grades_out(tmp_path):
    start.main([str(lay_out(tmp_path, {".gitignore": "*.tmp"}))], None)
    assert {"*.tmp", "out/", "earlier/"} <= set((tmp_path / ".gitignore").read_text().split())


def test_it_is_never_made_inside_the_clone():
    with pytest.raises(UsageError, match="inside the clone"):
        start.main([str(ROOT / "ours")], None)
    assert not (ROOT / "ours").exists()


def test_its_editions_stand_beside_the_projects_and_win(course):
    lay_out(course.root, {OURS: PLANNING_ONLY, OURS.replace("ours", "short"): PLANNING_ONLY})
    points = {
        edition: Assignment.load(course, f"reinforcement:{edition}").manifest.points
        for edition in ("ours", "short", "short-21")
    }
    assert points == {"ours": 7, "short": 7, "short-21": 21}


def test_it_can_choose_the_edition_that_a_plain_name_means(course):
    lay_out(course.root, {OURS: PLANNING_ONLY})
    edit(course.settings, "# NAME", "Reinforcement")
    usual = Assignment.load(course, "reinforcement")
    assert (usual.label, usual.manifest.points) == ("reinforcement", 7)
    assert usual.in_edition("full").label == "reinforcement:full"
    edit(course.settings, "Reinforcement", "reinforcment")
    with pytest.raises(UsageError, match=r"unknown assignment in rlcourse\.toml 'reinforcment'"):
        Assignment.load(course, "reinforcement")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_additions_go_below_the_title_and_at_the_end(course, encoding):
    added = "Due at the café.\r\n\r\n## Getting help\r\n\r\nAsk.\r\n"
    lay_out(course.root, {"test_cases/public/maze/additions.md": added.encode(encoding)})
    title, body = handout_text(Assignment.load(Course(ROOT), "maze")).split("\n\n", 1)
    whole = f"{title}\n\nDue at the café.\n\n{body}\n## Getting help\n\nAsk.\n"
    assert handout_text(Assignment.load(course, "maze")) == whole


@pytest.mark.parametrize(
    "name", ["public/maze/test_q2_agent.py", "public/maze/handout.md", "hidden/maze/hidden.toml"]
)
def test_a_file_that_would_not_count_is_refused(course, name):
    lay_out(course.root, {f"test_cases/{name}": ""})
    with pytest.raises(UsageError, match=r"would not be used.*rlcourse adopt maze"):
        Assignment.load(course, "maze")


def test_every_copy_of_it_has_the_same_private_seeds(course, tmp_path):
    copy = Course(shutil.copytree(course.root, tmp_path / "copy"))
    start.main([str(tmp_path / "other")], None)
    ours, theirs, others = (
        [course_seed(each) for each in Assignment.load_all(one)]
        for one in (course, copy, Course(tmp_path / "other"))
    )
    assert ours == theirs
    assert len({*ours, *others}) == 2 * len(ours)
    assert not any(map(is_published, ours))


def test_what_is_published_has_the_additions_and_no_seed(course):
    folder = "test_cases/public/reinforcement"
    added = {f"{folder}/additions.md": "See [the rooms](rooms.txt).", f"{folder}/rooms.txt": "101"}
    lay_out(course.root, {OURS: PLANNING_ONLY, **added})
    ours = Assignment.load(course, "reinforcement:ours")
    files = Release(ours).files
    assert f"[the rooms]({folder}/rooms.txt)".encode() in files["README.md"]
    assert {f"{folder}/rooms.txt", f"{folder}/test_parameters.py", "gridworld.py"} <= set(files)
    assert not [name for name in files if "additions" in name or "rlcourse.toml" in name]

    seed = read_settings(course).seed.encode()
    for_gradescope = autograder_files(ours, SETTINGS)
    assert not [text for text in (*files.values(), *for_gradescope.values()) if seed in text]
    [found] = leaks.search({"notes.txt": seed}, list(leaks.hidden_material(ours)))
    assert "the course's private seed" in found


def test_same_as_reaches_the_projects_checks(course, tmp_path):
    start_assignment(course, "sums")
    mixed = "[questions]\nq1 = 6\nwalk = { points = 4, same_as = 'maze.q1' }\n"
    lay_out(course.root, {"test_cases/public/sums/editions/mixed.toml": mixed})
    ours = Assignment.load(course, "sums:mixed")
    result = grade(ours, solution_texts(ours), tmp_path / "code")
    assert [question.score for question in result.questions] == [6, 4]
    assert any(check.hidden for check in result.questions[1].checks)
    assert Assignment.load(course).name == Assignment.load(Course(ROOT)).name


def test_student_code_can_read_neither_the_seed_nor_the_clones_answers(course, tmp_path):
    skip_unless_confined()
    start_assignment(course, "sums")
    sums = Assignment.load(course, "sums")
    secrets = [course.settings, ROOT / "solutions/mazeLab.py", sums.seed_file]
    top = (
        f"for path in {list(map(str, secrets))!r}:\n"
        "    try: open(path)\n    except PermissionError: continue\n    raise SystemError(path)"
    )
    assert grade(sums, {"sums.py": solution_text(sums, top=top)}, tmp_path / "code").score == 10


def test_an_adopted_assignment_takes_the_place_of_the_projects(course):
    lay_out(course.root, {OURS: PLANNING_ONLY})
    borrowed = Assignment.load(course, "reinforcement:ours")
    remember_release(borrowed)
    before = borrowed.manifest, make_stubs(borrowed), course_seed(borrowed)
    adopt(borrowed)
    own = Assignment.load(course, "reinforcement:ours")
    assert (own.manifest, make_stubs(own), course_seed(own)) == before
    assert all(each.is_relative_to(course.root) for each in (own.public, own.hidden, own.solutions))
    assert own.check_folders[1] == ROOT / "test_cases/public/qlearning"
    with pytest.raises(UsageError, match="own already"):
        adopt(own)


def test_generate_and_verify_leave_the_projects_assignments_alone(course, capsys):
    with pytest.raises(UsageError, match="no assignment or edition of its own"):
        verify.main([], course)
    generate.main(["-A", "maze"], course)
    assert "nothing to generate" in capsys.readouterr().out
    assert names_in(course) == {"term.toml", "rlcourse.toml"}


def test_the_stub_of_its_edition_is_told_from_work(course, tmp_path):
    lay_out(course.root, {OURS: PLANNING_ONLY})
    ours = Assignment.load(course, "reinforcement:ours")
    remember_release(ours)
    upload = {
        "ana/student/analysis.py": make_stubs(ours)["analysis.py"],
        "ana/answers/analysis.py": solution_texts(ours)["analysis.py"],
        "ben/analysis.py": make_stubs(ours)["analysis.py"],
    }
    argv = [lay_out(tmp_path / "in", upload), "--out", tmp_path / "out", "-A", ours.label]
    batch.main([*map(str, argv), "--unconfined"], course)
    assert read_grades(tmp_path / "out")["ana"]["total"] == "7"


def test_a_stub_that_was_handed_out_stays_known_after_a_change(course):
    """Or else it would be graded in place of the work that came with it."""
    borrowed = Assignment.load(course, "maze")
    remember_release(borrowed)
    stub = make_stubs(borrowed)["mazeLab.py"]
    adopt(borrowed)
    own = Assignment.load(course, "maze")
    (own.solutions / "mazeLab.py").write_text(f"# Hello\n{solution_texts(own)['mazeLab.py']}")
    assert write_stubs(own) and not write_stubs(own)
    for text in (stub, make_stubs(own)["mazeLab.py"]):
        assert is_stub(own.public, "mazeLab.py", text)


def test_a_class_is_graded_only_by_the_questions_that_it_was_given(course, tmp_path):
    def to_grade(name):
        return assignment_to_grade(course, name, tmp_path / "out", Record())

    lay_out(course.root, {OURS: PLANNING_ONLY})
    remember_release(to_grade("reinforcement:ours"))
    with pytest.raises(UsageError, match="got reinforcement:ours, not reinforcement:full"):
        to_grade("reinforcement")
    edit(course.root / OURS, "discount_grid", "bridge")
    with pytest.raises(UsageError, match="changed since it was handed out, in q1"):
        to_grade("reinforcement:ours")
    remember_release(Assignment.load(course, "reinforcement:ours"))
    assert to_grade("reinforcement:ours").manifest.questions[0].topic == "bridge"


@pytest.mark.parametrize("pattern", ["**/*.csv", "*.csv", "out/*/*.csv", "out/**/roster.csv"])
def test_no_pattern_ships_a_class(course, pattern):
    files = ["roster.csv", "out/p1/grades.csv", "out/p1/.batch/inputs/roster.csv"]
    lay_out(
        course.root, dict.fromkeys(files, "") | {OURS: f"ship = ['{pattern}']\n{PLANNING_ONLY}"}
    )
    with pytest.raises(UsageError, match=r"class lists|a class's work"):
        Release(Assignment.load(course, "reinforcement:ours"))


@pytest.mark.slow
def test_its_own_assignment_takes_a_question_with_its_solution(course):
    sums = start_assignment(course, "sums")[0].with_name("sums.py")
    public = course.public / "sums"
    edit(public / "assignment.toml", "points = 10", "points = 14\nship = ['layouts']")
    edit(public / "assignment.toml", '["sums.py"]', '["sums.py", "analysis.py"]')
    with (public / "assignment.toml").open("a") as file:
        file.write(PARAMETERS)
    (public / "handout.md").write_text("# Sums\n")
    assert generate.main([], course) == verify.main(["--seeds", "1"], course) == 0
    assert "def question3a" in (course.student / "analysis.py").read_text()
    assert list(course.solutions.iterdir()) == [sums]


def test_the_clones_launchers_serve_it_when_they_are_run_there(course):
    lay_out(course.root, {OURS: PLANNING_ONLY})
    done = run(ROOT / "grader.py", "-A", "reinforcement:ours", "--public-only", cwd=course.root)
    assert "Total: 0/7" in done.stdout
    done = run(ROOT / "gridworld.py", "-a", "q", "-k", "1", "-q", cwd=course.root)
    assert "Running solutions/qlearningAgents.py" in done.stdout
