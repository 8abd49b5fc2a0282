"""A shell's prompts, which come along when output is pasted."""

import re

_PROMPT = re.compile(r"(?:[^|]*[$#%>] )(?:\w+=\S+ |sudo )*\S*sacct\b.*|(?:\[\S+@.*\]|\S+@\S+)[$#] ?|\$ ?")
_LONGEST_PROMPT = 2_000  # The pattern backtracks.


def is_prompt(line: str) -> bool:
    return len(line) <= _LONGEST_PROMPT and bool(_PROMPT.fullmatch(line))
