"""Fills the wheel and the sdist. Students install them, so neither may hold an answer."""

import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StudentsCopy(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory()
        self._chosen: set[str] = set()
        if version == "editable":  # it points at the repository, and copies nothing
            pointer = Path(self._folder.name, "_rlcourse.pth")
            # Python on Windows does not start if this file has a letter that is not ASCII.
            escaped = f"import sys; sys.path.append({self.root!a})"
            pointer.write_text(self.root if self.root.isascii() else escaped)
            build_data["force_include_editable"][str(pointer)] = pointer.name
            self._chosen = {pointer.name}
            return
        sys.path.insert(0, self.root)
        from autograder.staff.publishing.distribution import sdist_files, wheel_files
        from autograder.support.bundle import write_folder

        files = wheel_files() if self.target_name == "wheel" else sdist_files()
        write_folder(Path(self._folder.name), files)
        build_data["force_include"] |= {str(Path(self._folder.name, n)): n for n in files}
        self._chosen = set(files)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Refuse a wheel to which the build tool has added files that nobody has searched."""
        self._folder.cleanup()
        if self.target_name != "wheel":
            return
        with zipfile.ZipFile(artifact_path) as wheel:
            names = {name for name in wheel.namelist() if ".dist-info/" not in name}
        if added := names - self._chosen:
            Path(artifact_path).unlink()
            raise ValueError(f"the wheel would leak {', '.join(sorted(added))}")
