"""The program and its commands. Each module in `commands` holds one, as a function of the module's name."""

import pkgutil
from importlib import import_module
from typing import Annotated

import typer

from tresaudit.cli import commands
from tresaudit.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tresaudit {__version__}")
        raise typer.Exit


@app.callback()
def program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Check whether a Slurm cluster's accounting records can be trusted. Start with: tresaudit demo"""


for _module in pkgutil.iter_modules(commands.__path__):
    app.command()(getattr(import_module(f"{commands.__name__}.{_module.name}"), _module.name))
