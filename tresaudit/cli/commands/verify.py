from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import RequiredStoreOption
from tresaudit.cli.output import reader_may_leave
from tresaudit.common.text import counted, printable
from tresaudit.loading.inputs import Inputs


@takes_inputs(without=["timezone", "as_of", "threads", "memory_mib"])
def verify(
    inputs: Inputs,
    store: RequiredStoreOption,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Set damaged files aside, and write the index again.")
    ] = False,
) -> None:
    """Check every file of a store against its checksum.

    Exits 0 if the store is whole, and 1 if a file is damaged or its rows have yet to be read again.

    \b
    Examples:
      tresaudit verify --store DIR
      tresaudit verify --store DIR --rebuild
    """
    from tresaudit.tasks.verify import rebuild_store, verify_store

    lines = rebuild_store(store) if rebuild else []
    verdict = verify_store(store)
    lines += [f"{name} {fault}." for name, fault in verdict.damage.items()]
    lines += [f"Rows of {name} were lost: {remedy}." for name, remedy in verdict.lost.items()]
    if verdict.damage:
        lines.append(f"Restore the store from a backup, or run `tresaudit verify --store {store} --rebuild`.")
    elif not verdict.lost:
        lines.append(f"{store} is whole: {counted(verdict.files, 'file')}.")
        lines += [] if verdict.has_checksums else ["They can be read, but have no checksums until the next audit."]
    with reader_may_leave():
        print(*map(printable, lines), sep="\n")
    raise typer.Exit(bool(verdict.damage or verdict.lost))
