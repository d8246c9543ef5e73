"""Finding and reading the text files that hold mazes, grids and maps."""

from pathlib import Path

from autograder.support.errors import UsageError, choose
from autograder.support.files import decode_text

_PACKAGE = Path(__file__).parents[1]
# The folder with the launchers, the maps and the assignments. A wheel has it inside the package.
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parent
LAYOUTS = PROJECT / "layouts"

MAX_MAP_BYTES = 16_000_000
MAX_SCENARIO_BYTES = 1_000_000


def find_map(kind: str, name: str, suffix: str) -> Path:
    """Find a map by path, or by name in ./layouts, the current folder or the course's layouts."""
    if Path(name).name != name:
        for path in (Path(name), Path(name + suffix)):
            if path.is_file():
                return path
        raise UsageError(f"there is no {kind} file {name}")
    folders = (LAYOUTS, Path(), Path("layouts"))  # later ones win
    known = {path.stem: path for folder in folders for path in folder.glob(f"*{suffix}")}
    stem = name[: -len(suffix)] if name.lower().endswith(suffix) else name
    if stem not in known and Path(name).is_file():
        return Path(name)
    return known[choose(kind, stem, sorted(known, key=str.casefold))]


def find_scenario(name: str, folder: Path) -> Path:
    """Find a TOML scenario by path, or by name in `folder`."""
    path = Path(name)
    if not path.is_file():
        if path.name != name:
            raise UsageError(f"there is no scenario file {name}")
        known = {each.stem: each for each in folder.glob("*.toml")}
        path = known[choose("scenario", name.removesuffix(".toml"), sorted(known))]
    refuse_if_larger(path, MAX_SCENARIO_BYTES)
    return path


def read_map(path: Path) -> list[str]:
    """Return a map file's lines, less any blank ones at the end."""
    refuse_if_larger(path, MAX_MAP_BYTES)
    return decode_text(path.read_bytes()).rstrip().splitlines()


def refuse_if_larger(path: Path, max_bytes: int) -> None:
    if path.stat().st_size > max_bytes:
        raise UsageError(f"{path} is larger than {max_bytes // 1_000_000} MB")
