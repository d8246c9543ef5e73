"""The module names that a student's own file cannot take, which are the same on every machine.

What happens to be installed plays no part, so code is graded alike at home and by the staff.
"""

import sys

# The dependencies in pyproject.toml, as they are imported. A download lists only some of them.
DEPENDENCIES = frozenset({
    "PIL", "charset_normalizer", "dateparser", "dateutil", "filelock", "gymnasium", "jinja2",
    "loky", "markdown_it", "matplotlib", "msgspec", "numpy", "openpyxl", "piqp", "psutil",
    "py_landlock", "pygments", "pyseccomp", "pytest", "pytest_timeout", "rich", "scipy", "tomlkit",
    "tzdata", "yaml",
})  # fmt: skip

# The standard library has gained or lost these since Python 3.10.
_IN_SOME_VERSIONS = frozenset({
    "aifc", "annotationlib", "asynchat", "asyncore", "audioop", "binhex", "cgi", "cgitb", "chunk",
    "compression", "crypt", "distutils", "imghdr", "imp", "lib2to3", "mailcap", "msilib", "nis",
    "nntplib", "ossaudiodev", "pipes", "profiling", "smtpd", "sndhdr", "spwd", "sre_compile",
    "sre_constants", "sre_parse", "sunau", "telnetlib", "tomllib", "uu", "xdrlib",
})  # fmt: skip

LIBRARY_NAMES = (sys.stdlib_module_names - _IN_SOME_VERSIONS) | DEPENDENCIES | {"autograder"}
