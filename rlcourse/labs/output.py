"""Where an experiment's results go: tables to the terminal and to CSV, and figures beside them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.launch.first_run import provide
from autograder.support.files import to_csv, write_atomically
from rlcourse.labs.plots import Panel

Row = Sequence[object]


class Output:
    """The folder given by `--out`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)  # fail now, not after a long run
        provide(["matplotlib"])  # to install it restarts the command, so that too comes first
        self.folder = folder
        self._written: list[str] = []

    def table(self, name: str, title: str, header: Sequence[str], rows: Iterable[Row]) -> None:
        """Print a table, and write it to NAME.csv."""
        rows = list(rows)
        print_table(title, header, rows)
        self.data(name, header, rows)

    def data(self, name: str, header: Sequence[str], rows: Iterable[Row]) -> None:
        """Write NAME.csv."""
        write_atomically(self.path(f"{name}.csv"), to_csv([header, *rows]).encode())

    def figure(
        self,
        name: str,
        *rows: Sequence[Panel],
        title: str = "",
        panel_size: tuple[float, float] = (4.8, 4.6),
    ) -> None:
        """Draw rows of panels to NAME.png. `panel_size` is a width and a height, in inches."""
        from rlcourse.labs.drawing import save_figure  # matplotlib is slow to import

        save_figure(self.path(f"{name}.png"), rows, title, panel_size)

    def path(self, filename: str) -> Path:
        """Return where a file of the experiment goes."""
        self._written.append(filename)
        return self.folder / filename

    def summary(self) -> str:
        return f"Wrote to {self.folder}: {', '.join(dict.fromkeys(self._written))}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Row]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, heading in enumerate(header):
        table.add_column(Text(heading), justify="right" if column else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console()
    console.width = console.width if console.is_terminal else 120
    console.print(Text(title, "bold"), table, sep="")


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
