"""The templates of the report and the statement, and how they spell values."""

import re
from datetime import datetime, tzinfo
from typing import Any

import jinja2
from markupsafe import Markup, escape

from tresaudit.common import resources
from tresaudit.common.text import counted, printable, shortened
from tresaudit.report import numbers
from tresaudit.report.usage import RESOURCES
from tresaudit.version import __version__

_LONGEST_TEXT = 600
_DICT_METHODS = frozenset(dir(dict))


class _Environment(jinja2.Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Rows are dictionaries, and Jinja would fail to find an attribute before it tried each key."""
        if type(obj) is dict and attribute in obj and attribute not in _DICT_METHODS:
            return obj[attribute]
        return super().getattr(obj, attribute)


def environment_for(zone: tzinfo) -> jinja2.Environment:
    def when(moment: datetime | None) -> str:
        return moment.astimezone(zone).strftime("%Y-%m-%d %H:%M") if moment else ""

    environment = _Environment(
        loader=jinja2.FileSystemLoader(resources.REPORTS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.filters |= {"amount": numbers.amount, "unit": numbers.hours_unit, "when": when, "counted": counted}
    environment.filters |= {"percent_of": numbers.percent, "short": shortened, "number": "{:,}".format}
    environment.filters |= {"prose": _prose, "signed": numbers.signed, "billed": numbers.billed}
    environment.globals |= {"version": __version__, "resources": RESOURCES}
    return environment


def _shown(value: Any) -> Any:
    if type(value) is str:
        return printable(shortened(value, _LONGEST_TEXT))
    return "" if value is None else value


def _prose(text: str) -> Markup:
    """A manual's text, with its `commands` as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))
