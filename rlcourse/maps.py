"""Finding and reading the text files that hold mazes, grids and maps."""

from pathlib import Path

from rlcourse.errors import InputError, choose

_PACKAGE = Path(__file__).parent
# A wheel carries the students' workspace inside the package; a checkout has it alongside.
WORKSPACE = _PACKAGE / "workspace" if (_PACKAGE / "workspace").is_dir() else _PACKAGE.parent
LAYOUTS = WORKSPACE / "layouts"

MAX_MAP_BYTES = 16_000_000


def find_map(kind: str, name: str, suffix: str) -> Path:
    """Find a map by path, or by name in ./layouts, the current folder or the course's layouts."""
    if Path(name).name != name:
        for path in (Path(name), Path(name + suffix)):
            if path.is_file():
                return path
        raise InputError(f"there is no {kind} file {name}")
    folders = (LAYOUTS, Path(), Path("layouts"))  # later ones win
    known = {path.stem: path for folder in folders for path in folder.glob(f"*{suffix}")}
    stem = name[: -len(suffix)] if name.lower().endswith(suffix) else name
    if stem not in known and Path(name).is_file():
        return Path(name)
    return known[choose(kind, stem, known)]


def read_map(path: Path) -> list[str]:
    """Return a map file's lines, less any blank ones at the end."""
    if path.stat().st_size > MAX_MAP_BYTES:
        raise InputError(f"{path} is larger than {MAX_MAP_BYTES // 1_000_000} MB")
    return path.read_text(encoding="utf-8-sig", errors="replace").rstrip().splitlines()
