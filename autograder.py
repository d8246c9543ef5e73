"""Grade your work as the classic autograder.py does. Run with --help for the options."""

import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

if __name__ == "__main__":
    # With a plain `import`, tools would think that the package `autograder` imports the course.
    import_module("rlcourse.cli.main").launch("autograder", __file__)
else:
    # Where the package `autograder` is installed and not beside this file, Python finds this file
    # first. The import was meant for the package, so the package takes this module's place.
    specs = [PathFinder.find_spec(__name__, [folder]) for folder in sys.path]
    packages = [spec for spec in specs if spec and spec.loader and spec.submodule_search_locations]
    if not packages:
        raise ModuleNotFoundError("No package named 'autograder'", name=__name__)
    sys.modules[__name__] = package = module_from_spec(packages[0])
    packages[0].loader.exec_module(package)
