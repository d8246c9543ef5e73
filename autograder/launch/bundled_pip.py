"""A script for an environment that has no pip: `python bundled_pip.py install PACKAGES`.

ensurepip takes seconds to install pip. It is quicker to unpack the wheel that ensurepip would use,
and to let that pip install itself along with the packages.
"""

import ensurepip
import runpy
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory


def find_wheel() -> Path | None:
    """Return the pip that came with this Python. Debian and Fedora keep it apart from ensurepip."""
    system = sysconfig.get_config_var("WHEEL_PKG_DIR")
    for folder in filter(None, [system, Path(ensurepip.__file__).with_name("_bundled")]):
        if wheels := list(Path(folder).glob("pip-*.whl")):
            return max(wheels)
    return None


def main() -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if wheel := find_wheel():
            with zipfile.ZipFile(wheel) as archive:
                # Without its record, or else pip would think that it is installed already.
                archive.extractall(folder, [n for n in archive.namelist() if n.startswith("pip/")])
            sys.path.insert(0, folder)
            sys.argv.append(str(wheel))
        else:  # in a process of its own, since it clears the user's settings for pip
            subprocess.run([sys.executable, "-I", "-m", "ensurepip", "--default-pip"], check=True)
        runpy.run_module("pip", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
