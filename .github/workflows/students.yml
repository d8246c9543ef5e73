name: The student's path

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bare-python:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, windows-11-arm, macos-latest, macos-15-intel]
        python: ["3.10", "3.x"]
        exclude:
          - { os: windows-11-arm, python: "3.10" } # Python for it starts at 3.11
        include:
          - { os: windows-11-arm, python: "3.11" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: ${{ matrix.python }}
      # `run` makes the clone's own environment, so the Python itself stays bare.
      - name: Set up the clone, and go the student's whole path in a download
        run: python grader.py run -m pytest -n 0 -m slow -rs tests/student/test_bare_pythons.py
        env:
          BARE_PYTHONS: ${{ steps.python.outputs.python-path }}
      - name: Try the history, updates, the editor and pasted commands
        run: >-
          python grader.py run -m pytest -rs tests/student/test_history.py
          tests/student/test_update.py tests/student/test_editor.py tests/student/test_commands.py
