#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
# To try it elsewhere, set GRADESCOPE_ROOT to a folder that stands for / and PYTHON to a Python.
set -euo pipefail
umask 022
root=${GRADESCOPE_ROOT:-}
python=${PYTHON:-python3}
source=$root/autograder/source
installed=$root/opt/grader

if ! "$python" -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3 python3-venv libseccomp2
fi

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    echo "The grader needs Python 3.10 or later. Choose Ubuntu 22.04 or later as the base image." >&2
    exit 1
fi

# An environment of its own, since Gradescope's harness depends on the system's Python.
[ -x "$installed/venv/bin/python" ] || "$python" -m venv "$installed/venv"
grader=$installed/venv/bin/python
"$grader" -m pip install --no-cache-dir ${GRADESCOPE_ROOT:+--no-compile} -r "$source/requirements.txt"

# Student code runs as another user, who can read the library but not its withheld modules.
rm -rf "$installed/library"
cp -R "$source/library" "$installed/library"
chmod -R u=rwX,go=rX "$installed/library"
while read -r module; do
    chmod go= "$installed/library/$module"
done < "$source/withheld.txt"
packages=$("$grader" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
echo "$installed/library" > "$packages/course.pth"
chmod go= "$source"

# If grading cannot work here, the build fails now, before any student meets it.
"$grader" -I -m autograder.staff.gradescope "$root/autograder" --trial
