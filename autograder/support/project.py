"""The folder that this program lies in. The first run reads this before any package is there."""

import sys
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[1]
ROOT = ENGINE.parent
PRIVATE_ENVIRONMENT = ROOT / ".venv"


def in_private_environment() -> bool:
    return Path(sys.prefix).resolve() == PRIVATE_ENVIRONMENT.resolve()
