import shlex
from pathlib import Path
from typing import Annotated

import typer

from tresaudit.cli.options import Format
from tresaudit.cli.output import reader_may_leave
from tresaudit.common.text import printable

_TWO_GPUS_BOOKED_AS_ONE = 48


def demo(
    store: Annotated[Path, typer.Option(metavar="DIR", help="Write the store and the report here.")] = Path(
        "tresaudit-demo"
    ),
) -> None:
    """Audit bundled records from a real Slurm, and write the report. It needs no Slurm and reads no config.

    \b
    Examples:
      tresaudit demo
      tresaudit demo --store /tmp/demo
    """
    from tresaudit.cli.results import print_audit, say
    from tresaudit.outputs.publish import STORE_REPORT
    from tresaudit.tasks.demo import demonstrating

    folder = printable(shlex.quote(str(store)))
    with demonstrating(store) as done, reader_may_leave():
        print_audit(done, Format.table)
        say()
        say("These records are unedited, from a correctly configured test cluster: Slurm itself made the errors.")
        print(f"\nReport: {printable(str(store.absolute() / STORE_REPORT))}\n\nTry next:")
        print(f"  tresaudit show {_TWO_GPUS_BOOKED_AS_ONE} --store {folder}")
        print(f"  tresaudit query usage-by-account --store {folder}")
        print("  tresaudit audit --sacct -S now-7days --html week.html    # on your own cluster")
