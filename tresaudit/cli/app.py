"""The program and its commands. Each module in `commands` holds one, as a function of the module's name."""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from tresaudit.cli import commands
from tresaudit.version import __version__


def program(wanted: Sequence[str] = ()) -> typer.Typer:
    """With only the wanted command, if it is one: Typer takes long to prepare the options of all."""
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_main_options)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in wanted] or names:
        app.command()(getattr(import_module(f"{commands.__name__}.{name}"), name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tresaudit {__version__}")
        raise typer.Exit


def _main_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Check whether a Slurm cluster's accounting records can be trusted. Start with: tresaudit demo"""
