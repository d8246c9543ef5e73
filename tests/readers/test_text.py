import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model.manifest import Table
from autograder.support.errors import UsageError
from autograder.support.files import decode_text, read_toml
from rlcourse.worlds.maps import read_map

NAMES = ["José", "Müller", "Çelik", "Søren", "Zoë", "O\u2019Vale", "É", "Šimon Groß", "€5", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("before", ["", "name,id\n", "# coding: latin-1\n", "#" * 300_000], ids=len)
def test_short_names_keep_their_accents(encoding, before):
    for name in NAMES:
        assert decode_text((before + name).encode(encoding)) == before + name


@settings(derandomize=True, max_examples=200, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff")))
def test_any_unicode_text_is_read_exactly(text):
    marked = "\ufeff" + text
    for content in (text.encode(), *map(marked.encode, ["utf-8", "utf-16-le", "utf-16-be"])):
        assert decode_text(content) == text


def test_every_line_ending_becomes_a_newline():
    assert decode_text(b"a\r\nb\rc\n") == "a\nb\nc\n"


def test_bytes_that_are_not_text_still_have_a_reading():
    assert decode_text(b"\x89PNG\x81\0") == "\x89PNG\x81\0"


class Extension(Table):
    student: str | int
    days: float


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_toml_files_and_maps_as_windows_saves_them(tmp_path, encoding):
    path = tmp_path / "saved"
    path.write_text('student = "Zoë"\ndays = 2\n\n', encoding, newline="\r\n")
    assert read_toml(path, Extension) == Extension("Zoë", 2)
    assert read_map(path) == ['student = "Zoë"', "days = 2"]


def test_toml_with_pasted_spaces_and_a_number_in_quotes(tmp_path):
    path = tmp_path / "typed"
    path.write_text('student\xa0=\xa0"007"\ndays = "1.5"', "utf-8")
    assert read_toml(path, Extension) == Extension("007", 1.5)


@pytest.mark.parametrize(
    ("days", "message"),
    [
        ('"1,5"', "at `days`"),
        ("true", "at `days`"),
        ("1 " + "#" * 2**24, "limit of 10 MB"),
        ("[" * 5000 + "]" * 5000, "nested"),
    ],
    ids=["comma", "true", "huge", "deep"],
)
def test_doubtful_toml_is_refused(tmp_path, days, message):
    path = tmp_path / "typed"
    path.write_text(f"student = 7\ndays = {days}")
    with pytest.raises(UsageError, match=message):
        read_toml(path, Extension)
