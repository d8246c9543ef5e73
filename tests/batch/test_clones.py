"""A folder of git clones, matched by a column of the roster."""

import pytest
from support.classes import outcomes


def clones(work):
    files = {}
    for name, text in work.items():
        files |= {f"{name}/student/sums.py": text, f"{name}/.git/HEAD": "ref: refs/heads/main"}
    return files


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("Folder", "hw-1-{}"),
        ("github_username", "{}"),
        ("Repository URL", "https://git.example.edu/course/HW-1-{}.git"),
    ],
)
def test_a_clone_belongs_to_those_whose_cell_names_it(batch, code, title, cell):
    students = {"Ana Lee": "ana-lee", "Bo Lee": "lee", "Cy": "red-2", "Di": "red-2", "Eve": "eve"}
    roster = f"name,id,{title}\n"
    for number, (name, folder) in enumerate(students.items()):
        roster += f"{name},{number + 1},{cell.format(folder)}\n"
    work = {"hw-1-ana-lee": code.ten, "hw-1-red-2": code.six, "hw-1-not-eve": code.ten}
    grades = batch(clones(work), roster=roster)
    totals = {who: row["total"] for who, row in grades.items() if row["held"] == "no"}
    assert totals == {"1": "10", "2": "", "3": "6", "4": "6", "5": ""}
    assert "not on the class list" in grades["hw-1-not-eve"]["attention"]


def test_a_git_login_is_never_taken_for_a_campus_login(batch, code):
    roster = "name,id,login,git login\nAna,1,ana,slee\nSam Lee,2,slee,sam99\nCy,3,cy,cy\n"
    grades = batch(clones({"hw-slee": code.six, "hw-cy": code.ten}), roster=roster)
    assert outcomes(grades) == {"1": ("graded", "6"), "2": ("missing", ""), "3": ("graded", "10")}


def test_a_folder_that_is_one_students_git_login_and_anothers_login_is_held(batch, code):
    roster = "name,id,login,git login\nAna,1,ana,slee\nSam Lee,2,slee,sam99\n"
    grades = batch({"slee/sums.py": code.six}, roster=roster)
    assert "could be Ana (1) or Sam Lee (2)" in grades["slee"]["attention"]
    assert (grades["1"]["total"], grades["2"]["total"]) == ("", "")


def test_a_teams_clone_is_matched_by_the_group_column(batch, code):
    roster = "name,id,group\nAna,1,Red Fox\nBen,2,Red Fox\nCy,3,Fox\n"
    grades = batch(clones({"hw-red-fox": code.six, "hw-fox": code.ten}), roster=roster)
    assert [row["total"] for row in grades.values()] == ["6", "6", "10"]


def test_a_clone_with_a_folder_for_each_member_is_no_section(batch, code):
    files = {"hw-red/.git/HEAD": "", "hw-red/ana/sums.py": code.ten, "hw-red/ben/sums.py": code.six}
    files |= {"hw-fox/.git/HEAD": "", "hw-fox/cy/sums.py": code.ten, "hw-fox/di/sums.py": code.six}
    assert set(batch(files)) == {"hw-red", "hw-fox"}
