import shlex
from pathlib import Path
from typing import Annotated

import typer

from tresaudit.cli.options import Format
from tresaudit.cli.output import reader_may_leave
from tresaudit.common.text import printable

_TWO_GPUS_BOOKED_AS_ONE = 48


def demo(
    store: Annotated[Path, typer.Option(metavar="DIR", help="Write the stores and reports here.")] = Path(
        "tresaudit-demo"
    ),
) -> None:
    """Audit records of a real Slurm and a simulated month, and write their reports. It needs no Slurm or config.

    \b
    Examples:
      tresaudit demo
      tresaudit demo --store /tmp/demo
    """
    from tresaudit.cli.prose import say
    from tresaudit.cli.results import print_audit
    from tresaudit.store.layout import REPORT
    from tresaudit.tasks.demo import SIMULATED_CONFIG, demonstrating, simulate_month

    month = store / "simulated"
    with demonstrating(store) as done, reader_may_leave():
        print_audit(done, Format.table)
        say()
        say("These records are unedited, from a correctly configured test cluster: Slurm itself made the errors.")
        print(f"\nReport: {printable(str(store.absolute() / REPORT))}\n", flush=True)
    jobs = simulate_month(month)
    with reader_may_leave():
        say(f"What such errors cost at a real site's scale, in a simulated month of {jobs:,} made-up jobs:")
        print(f"\nSimulated report: {printable(str(month.absolute() / REPORT))}\n\nTry next:")
        print(f"  tresaudit show {_TWO_GPUS_BOOKED_AS_ONE} --store {_quoted(store)}")
        print(f"  tresaudit query usage-by-account --store {_quoted(month)}")
        print(f"  tresaudit bill --store {_quoted(month)} --config {_quoted(SIMULATED_CONFIG)}")
        print("  tresaudit audit --sacct -S now-7days --html week.html    # on your own cluster")


def _quoted(path: Path) -> str:
    return printable(shlex.quote(str(path)))
