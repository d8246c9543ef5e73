"""A course's own folder of classic tests, run on our engine for the classic points.

files.py            the syntax that CONFIG, .test and .solution files share
base.py             what every test class has
tables.py           the tables of a .solution file
agent_tests.py      the tests that compare an agent's tables on a Gridworld, and the planning tests
learning_tests.py   the Q-learning tests
experience.py       the steps from which the Q-learning tests teach an agent
analysis_tests.py   the tests of the answers in analysis.py
game_tests.py       the tests that play Pacman
harness.py          the only part that runs beside the student's code
folder.py           the table of test classes, the questions, and their points
assignment.py       the manifest and the checks through which the engine runs a folder
report.py           the output of autograder.py
importing.py        for staff: a folder made into a lasting assignment, with a reference

The classic grader's quirks are kept wherever points depend on them, and are marked "Quirk".
"""
