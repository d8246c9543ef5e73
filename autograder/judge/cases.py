"""The codes with which a student runs one hidden case again at home.

A check's generators are made from a key, and their state gives that key back. So the key of a
hidden check is a one-way digest of the seed and the rule, and a code tells nothing of the others.

Only a seed that this module makes works so. Any other is itself the key, as in earlier releases,
so that it still draws the same data. Its cases have no codes.
"""

import hashlib
import hmac
import re
import secrets
from pathlib import Path

from autograder.support.errors import UsageError
from autograder.support.files import comparable

SEED_PREFIX = "v2-"

_SEED = re.compile(SEED_PREFIX + "[0-9a-f]{32}")  # a shorter one could be guessed from a code
_CODE = re.compile("([0-9a-f]{16})-[0-9a-f]{4}")


def new_seed() -> str:
    return SEED_PREFIX + secrets.token_hex(16)


def derived_seed(secret: str, name: str) -> str:
    """Return a seed of the same kind that follows from a secret, and tells nothing of it."""
    return SEED_PREFIX + hmac.new(secret.encode(), name.encode(), "sha256").hexdigest()[:32]


def has_codes(seed: str) -> bool:
    return bool(_SEED.fullmatch(seed))


def key_for(seed: str, rule: str, redraw: int) -> str | None:
    """Return the key of a rule's hidden case, if the seed is one that has such keys."""
    if not has_codes(seed):
        return None
    return hmac.new(seed.encode(), f"{redraw}/{rule}".encode(), "sha256").hexdigest()[:16]


def code_for(key: str, rule: str, checks_file: Path) -> str:
    """Return what follows --case. Its last digits tie the key to this version of the check."""
    signed = "\n".join([key, rule, *comparable(checks_file.read_bytes()).splitlines()])
    return f"{key}-{hashlib.sha256(signed.encode(errors='replace')).hexdigest()[:4]}"


def key_in(code: str, rule: str, checks_file: Path) -> str:
    """Return a code's key. A wrong one would run another case, which might pass, so refuse it."""
    match = _CODE.fullmatch(code.strip().lower())
    if not match or match[0] != code_for(match[1], rule, checks_file):
        raise UsageError(
            f"{code} is not a case of {rule}. Copy the whole command from your feedback. If you"
            " did, the check has changed since your download: take the newest one with `update`"
        )
    return match[1]
