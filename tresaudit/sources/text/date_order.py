"""Whether 01/03/2025 is in January or in March can be settled by any value in the file, however late it comes."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace

from tresaudit.errors import TresauditError
from tresaudit.slurm.times import DateOrder
from tresaudit.sources.text.blocks import Block
from tresaudit.sources.text.convert import DateOrderNeeded
from tresaudit.sources.text.framing import Framed, frame
from tresaudit.sources.text.layout import TextOptions


class DateOrderSearch:
    """Holds blocks back, from the first with such a date until the order is known."""

    def __init__(self, options: TextOptions) -> None:
        self.options = options
        self._proofs: dict[DateOrder, str] = {}
        self._held: deque[Block] = deque()

    def pass_on(self, block: Block, framing: Future[Framed]) -> Iterator[Framed]:
        try:
            framed = framing.result()
        except DateOrderNeeded as needed:
            self._learn(needed, block.source)
        else:
            if not self._held:
                yield framed
                return
        self._held.append(block)
        if self.options.date_order:
            yield from self.release()

    def release(self) -> Iterator[Framed]:
        """Without an order, the rows that need one are rejected."""
        while self._held:
            try:
                framed = frame(self._held[0], replace(self.options, waits_for_date_order=False))
            except DateOrderNeeded as needed:
                self._learn(needed, self._held[0].source)
            else:
                self._held.popleft()
                yield framed

    def _learn(self, needed: DateOrderNeeded, source: str) -> None:
        self._proofs |= needed.proofs
        if len(self._proofs) > 1:
            both = " and ".join(f"{order} ({text!r})" for order, text in sorted(self._proofs.items()))
            raise TresauditError(f"{source} has dates both {both}; export it again, or give --time-format")
        self.options = replace(self.options, date_order=next(iter(self._proofs), None))
