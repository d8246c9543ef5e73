import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.files import decode_text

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
