import random
import shutil
import zipfile

import pytest
from support.browser import browser, page  # noqa: F401
from support.classes import lay_out, override
from support.commands import ROOT
from support.copies import ANSWERS, disguise, fill, hand_in, with_question
from support.courses import clone_course, solution_text
from support.lab_runs import read_csv
from support.ordinary import ordinary_answer
from support.systems import Canvas, Student

from autograder.commands import batch
from autograder.commands.similar import main
from autograder.model.course import Course
from autograder.staff.similar import ranking
from autograder.support.errors import UsageError

ORIGINALS = {name: fill(blocks) for name, blocks in ANSWERS.items()}
SLUGS = {1: "ovaleana_1", 2: "itoben_2"}
SCRIPT = "<script>document.title = 'run'</script>"


def copy_of(text):
    return disguise(text, random.Random(0))


def similar(source, out, *options):
    assert main([str(source), "--out", str(out), *map(str, options)], Course(ROOT)) == 0
    return read_csv(out / "similarity.csv")


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    students = folder / "class"
    for name in list(ORIGINALS)[:-1]:
        partner = {"bo": "I worked with Bo Two", "cy": "cy two"}.get(name)
        hand_in(students / name, ORIGINALS[name], partner)
    hand_in(students / "bo two", ORIGINALS["bo"], partner="bo")
    hand_in(students / "cy two", ORIGINALS["cy"])
    marked = copy_of(ORIGINALS["fay"]).replace("None\n", f"None  # {SCRIPT}\n")
    hand_in(students / "=1+1", marked)
    hand_in(students / "heir", copy_of(ORIGINALS["pia"]))
    solution = (ROOT / "solutions" / "qlearningAgents.py").read_text(encoding="utf-8")
    hand_in(students / "spy", copy_of(solution))
    hand_in(students / "old", "print 'hello'\n")
    for name in ("idle", "idle too"):
        hand_in(students / name, fill(["pass"] * 7 + ["return reward + 1"]))
    hand_in(students / "blank", fill(["pass"] * 8))
    (students / "empty").mkdir()
    (students / "notes.txt").touch()
    for name in ("pia", "pia again"):
        hand_in(folder / "2025" / name, ORIGINALS["pia"])
    return similar(students, folder, "--earlier", folder / "2025"), folder


def test_copies_come_first_and_are_told_apart(compared):
    rows, folder = compared
    assert {(row["a"], row["b"], row["note"]) for row in rows[:6]} == {
        ("'=1+1", "fay", ""),
        ("bo", "bo two", "declared partners"),
        ("cy", "cy two", "partners, declared by one"),
        ("heir", f"{folder / '2025'}/pia", "earlier work"),
        ("heir", f"{folder / '2025'}/pia again", "earlier work"),
        ("spy", "solutions/", "the solution"),
    }
    scores = [float(row["score"]) for row in rows]
    assert scores == sorted(scores, reverse=True)
    assert scores[5] > 0.95
    assert scores[6] < 0.6
    [idle] = [row for row in rows if (row["a"], row["b"]) == ("idle", "idle too")]
    assert float(idle["score"]) < 0.4  # alike too, but with nothing to show for it
    assert not any("2025" in row["a"] for row in rows)


def test_the_page_shows_the_evidence_and_what_was_left_out(compared, page):  # noqa: F811
    page.goto((compared[1] / "similarity.html").as_uri())
    first = page.locator("#pairs > .pair", has_text="=1+1 and fay")
    first.locator("summary").first.click()
    assert "The same structure: QLearningAgent.getPolicy" in first.inner_text()
    left, right = (first.locator(".listing").nth(side) for side in (0, 1))
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert "ties.append(a)" in " ".join(right.locator(".rare").all_inner_texts())
    assert SCRIPT in first.inner_text()
    assert page.locator("script").count() == 0
    assert "bo and bo two" not in page.locator("#pairs").inner_text()
    page.locator("#partners summary").first.click()
    assert "maxValue = q" in page.locator("#partners").inner_text()
    assert "Python 2" in page.locator("#repaired").inner_text()
    omitted = page.locator("#omitted").inner_text()
    assert all(text in omitted for text in ("empty", "blank", "notes.txt"))


def test_a_canvas_zip_with_a_roster_and_a_lone_earlier_solution(tmp_path):
    windows = "\ufeff" + ORIGINALS["ida"].replace("\n", "\r\n")
    with zipfile.ZipFile(tmp_path / "canvas.zip", "w") as archive:
        archive.writestr("leesam_11_901_qlearningAgents-1.py", ORIGINALS["ida"])
        archive.writestr("leesam_11_902_partner.txt", "aovale")
        archive.writestr("ovaleana_12_903_QLearningAgents (1).py", windows)
        archive.writestr("ovaleana_12_904_partner.txt", "Sam Lee")
        archive.writestr("leesam_13_905_qlearningAgents.py", ORIGINALS["kit"])
    roster = tmp_path / "roster.csv"
    roster.write_text("name,id,login\nSam Lee,11,slee\nAna Ovale,12,aovale\n")
    hand_in(tmp_path / "found", ORIGINALS["kit"])
    options = "--roster", roster, "--earlier", tmp_path / "found"
    rows = similar(tmp_path / "canvas.zip", tmp_path, *options)
    assert [(row["a"], row["b"]) for row in rows[:2]] == [
        ("leesam (11)", "ovaleana (12)"),
        ("leesam (13)", str(tmp_path / "found")),
    ]
    assert rows[0]["score"] == "1.0000"
    assert "partners" in rows[0]["note"]
    assert (rows[0]["a_name"], rows[0]["b_name"]) == ("Sam Lee (11)", "Ana Ovale (12)")


def test_code_that_was_handed_out_counts_for_nothing(tmp_path):
    for name in ("a", "b"):
        hand_in(tmp_path / "class" / name, ORIGINALS["ada"])
    assert similar(tmp_path / "class", tmp_path)[0]["score"] == "1.0000"
    assert similar(tmp_path / "class", tmp_path, "--skeleton", tmp_path / "class" / "a") == []
    with pytest.raises(UsageError, match="holds none of"):
        similar(tmp_path / "class", tmp_path, "--skeleton", tmp_path)


def test_scoring_in_pieces_gives_the_same_ranking(tmp_path, monkeypatch):
    for name in list(ORIGINALS)[:7]:
        hand_in(tmp_path / "class" / name, ORIGINALS[name])
    whole = similar(tmp_path / "class", tmp_path, "--show", 1)
    assert len(whole) == 8 * 7 // 2
    monkeypatch.setattr(ranking, "ROWS_AT_ONCE", 3)
    assert similar(tmp_path / "class", tmp_path, "--show", 1, "--pairs", 10) == whole[:10]


def test_notes_in_the_table_survive_a_rerun(tmp_path, capsys):
    for name in ("ada", "bo"):
        hand_in(tmp_path / "class" / name, ORIGINALS[name])
    out = tmp_path / "out"
    similar(tmp_path / "class", out)
    first = similar(tmp_path / "class", out, "--pairs", 1)
    assert not (out / "kept").exists()
    notes = (out / "similarity.csv").read_bytes() + b"met them on Monday\n"
    (out / "similarity.csv").write_bytes(notes)
    assert similar(tmp_path / "class", out, "--pairs", 1) == first
    [kept] = (out / "kept").iterdir()
    assert kept.read_bytes() == notes
    assert str(kept) in capsys.readouterr().out


def test_a_copy_is_found_in_an_own_module_and_in_any_encoding(tmp_path):
    for name in ("ada", "bo", "fay"):
        hand_in(tmp_path / "class" / name, ORIGINALS[name])
    lay_out(tmp_path / "class" / "kit", {"qlearningAgents.py": ORIGINALS["bo"].encode("utf-16")})
    files = {
        "qlearningAgents.py": "from mine import *\n",
        "mine.py": f"# coding: cp1252\nJosé = 1\n{ORIGINALS['fay']}".encode("cp1252"),
    }
    lay_out(tmp_path / "class" / "jo", files)
    best = [(row["a"], row["b"], row["score"]) for row in similar(tmp_path / "class", tmp_path)[:2]]
    assert best == [("bo", "kit", "1.0000"), ("fay", "jo", "1.0000")]


def test_the_solution_is_the_one_in_the_assignments_own_folder(sums, tmp_path):
    solution = solution_text(sums)
    lay_out(sums.course.solutions, {"sums/sums.py": solution, "sums.py": "other = len('x') + 1"})
    lay_out(tmp_path / "class", {"spy/sums.py": solution})
    assert main([str(tmp_path / "class"), "--out", str(tmp_path)], sums.course) == 0
    [row] = read_csv(tmp_path / "similarity.csv")
    assert row["b"] == "solutions/"
    assert "word for word" in (tmp_path / "similarity.html").read_text(encoding="utf-8")


def test_names_come_from_the_gradebook_that_batch_used(sums, tmp_path):
    files = {f"in/{name}_{9000 + n}_sums.py": solution_text(sums) for n, name in SLUGS.items()}
    export = "Student,ID,Section,Sums (5)\n" + '"Ovale, Ana",1,A,\n"Ito, Ben",2,A,\n'
    lay_out(tmp_path, files | {"export.csv": export})
    argv = [str(tmp_path / "in"), "--out", str(tmp_path / "out")]
    batch.main([*argv, "--unconfined", "--gradebook", str(tmp_path / "export.csv")], sums.course)
    main(argv, sums.course)
    row = read_csv(tmp_path / "out" / "similarity.csv")[0]
    assert (row["a"], row["a_name"]) == ("itoben (2)", "Ito, Ben (2)")


def test_a_group_takes_one_place_and_every_match_is_highlighted(tmp_path, page):  # noqa: F811
    rng = random.Random(2)
    texts = {f"s{number}": fill(ordinary_answer(rng)) for number in range(20)}
    texts |= {f"copy{number}": ORIGINALS["ida"] for number in range(12)}
    texts |= {"s0 again": texts["s0"], "kit": ORIGINALS["kit"]}
    texts["q4 only"] = fill(with_question(ordinary_answer(rng), "q4", ANSWERS["kit"]))
    for name, text in texts.items():
        hand_in(tmp_path / "class" / name, text)
    similar(tmp_path / "class", tmp_path, "--show", 3, "--pairs", 20)
    page.goto((tmp_path / "similarity.html").as_uri())
    group, ordinary, one_question = page.locator("#pairs > details").all()
    assert "A group of 12: copy0; copy1;" in group.inner_text()
    assert group.locator(".pair").count() == 11
    assert "s0 and s0 again" in ordinary.inner_text()
    assert ordinary.locator(".line:not(.rare, .common, .given)").count() == 0
    assert "Most alike in q4. Word for word: ApproximateQAgent.update" in one_question.inner_text()
    assert "fs.sortedKeys()" in " ".join(one_question.locator(".rare").all_text_contents())


@pytest.mark.slow
def test_a_class_of_400_as_a_teaching_assistant_reads_it(tmp_path, page):  # noqa: F811
    rng = random.Random(4)
    students = [Student(f"Given{n}", f"Family{n}", f"u{n}", 1000 + n) for n in range(400)]
    texts = [fill(ordinary_answer(rng)) for _ in students]
    texts[:60] = [copy_of(ORIGINALS["ida"]), ORIGINALS["ida"]] * 30
    texts[60:62] = ORIGINALS["kit"], fill(with_question(ordinary_answer(rng), "q4", ANSWERS["kit"]))
    texts[62:64] = ORIGINALS["lou"], ORIGINALS["lou"].replace("is None:", "is None")
    students[63] = students[63]._replace(first=SCRIPT)
    lms = Canvas(students, {"Q-learning": 45})
    names = [lms.upload(student, "", "qlearningAgents.py", None) for student in students]
    download = lay_out(tmp_path / "class", dict(zip(names, texts, strict=True)))
    export = lay_out(tmp_path, {"export.csv": lms.export()}) / "export.csv"
    similar(download, tmp_path, "--gradebook", export)
    page.goto((tmp_path / "similarity.html").as_uri())
    cases = page.locator("#pairs > details > summary").all_inner_texts()
    assert len(cases) == 50
    assert "A group of 60: Family0, Given0 (1000);" in cases[0]
    assert f"Family62, Given62 (1062) and Family63, {SCRIPT} (1063)" in cases[1]
    assert any("Family61, Given61" in case and "Most alike in q4" in case for case in cases[2:5])
    assert page.locator("script").count() == 0


@pytest.mark.slow
def test_a_reviewed_folder_tells_which_copy_counts_and_who_is_in_a_group(tmp_path):
    first, second, third = list(ORIGINALS.values())[:3]
    files = {"ana": first, "ben": first, "cy": second, "cy/old": third, "di": copy_of(second)}
    lay_out(tmp_path / "in", {f"{who}/qlearningAgents.py": text for who, text in files.items()})
    lay_out(tmp_path, {"roster.csv": "name,group\nAna,Red\nBen,Red\nCy,\nDi,Blue"})
    pick = override('"Cy"', 'use = "cy/qlearningAgents.py"')
    out = lay_out(tmp_path / "out", {"overrides.toml": pick})
    course = clone_course(tmp_path / "course")
    shutil.rmtree(course.hidden)  # the grades do not matter here
    argv = [tmp_path / "in", "--out", out, "--roster", tmp_path / "roster.csv", "--unconfined"]
    batch.main([*map(str, argv), "-A", "qlearning"], course)
    notes = {(row["a"], row["b"]): row["note"] for row in similar(tmp_path / "in", out)}
    assert (notes["ana", "ben"], notes["cy", "di"]) == ("declared partners", "")


def test_a_copy_in_another_years_skeleton_is_still_word_for_word(tmp_path):
    for name in ("a", "b"):
        blocks = [f"'A hint for {name}.'\n{block}" for block in ANSWERS["kit"]]
        hand_in(tmp_path / "class" / name, fill(blocks))
    similar(tmp_path / "class", tmp_path, "--show", 1)
    html = (tmp_path / "similarity.html").read_text(encoding="utf-8")
    assert "word for word" in html
    assert "the same structure" not in html
