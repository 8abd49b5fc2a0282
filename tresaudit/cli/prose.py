"""Sentences on standard output, wrapped to the terminal."""

import shutil
import sys
import textwrap

from tresaudit.common.text import printable

COLOURS = {"error": "bold red", "warning": "bold yellow", "info": "cyan"}


def say(text: str = "", indent: int = 0, label: str = "", style: str = "", width: int | None = None) -> None:
    """Wraps, and never reads the text as markup."""
    width = width or min(shutil.get_terminal_size().columns, 110)
    lines = textwrap.wrap(
        label + printable(text),
        width,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 2),
        break_on_hyphens=False,
    )
    if not sys.stdout.isatty():
        print("\n".join(lines))
        return
    from rich.console import Console
    from rich.text import Text

    styled = Text("\n".join(lines))
    styled.stylize(style, indent, indent + len(label))
    Console().print(styled, soft_wrap=True)
