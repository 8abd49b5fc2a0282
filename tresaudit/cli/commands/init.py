from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from tresaudit.cli.options import ScontrolOption
from tresaudit.cli.output import warn
from tresaudit.common.files import write_whole
from tresaudit.errors import TresauditError


def init(
    path: Annotated[Path, typer.Argument(metavar="[FILE]", help="A file or its folder; - is standard output.")] = Path(
        "tresaudit.toml"
    ),
    scontrol: ScontrolOption = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it is there.")] = False,
) -> None:
    """Write a commented tresaudit.toml from the live cluster.

    \b
    Examples:
      tresaudit init
      tresaudit init /etc/tresaudit/tresaudit.toml
      tresaudit init - --scontrol cluster.txt
    """
    from tresaudit.common.programs import Unavailable
    from tresaudit.site.inventory import Inventory
    from tresaudit.tasks.init import config_text, find_cluster

    is_output = str(path) == "-"
    if not is_output and path.is_dir():
        path /= "tresaudit.toml"
    if not (is_output or force) and (path.exists() or path.is_symlink()):
        raise TresauditError(f"{path} is already there; give another name, or --force to replace it")
    inventory = find_cluster(scontrol or [])
    if isinstance(inventory, Unavailable):
        warn(f"The settings describe no cluster, because {inventory.reason}. --scontrol takes saved output.")
        inventory = Inventory()
    text = config_text(inventory, date.today())
    if is_output:
        print(text, end="")
    else:
        write_whole(path, text.encode())
        warn(f"Wrote {path}. Give it with --config, or move it to ~/.config/tresaudit/ or /etc/tresaudit/.")
