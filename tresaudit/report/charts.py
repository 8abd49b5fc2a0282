"""Bar charts as inline SVG. The page's styles colour them, and no text of users gets into one."""

from collections.abc import Mapping, Sequence
from math import ceil
from xml.etree import ElementTree

import pygal  # type: ignore[import-untyped]
from markupsafe import Markup

from tresaudit.report.numbers import amount, compact

_MOST_LABELS = 5


def bar_chart(
    title: str,
    labels: Sequence[str],
    partial: Sequence[bool],
    series: Mapping[str, Sequence[float]],
    whole: bool = False,
) -> Markup:
    """The series are stacked, and `partial` bars are outlined. `whole` keeps fractions off the axis."""
    chart = pygal.StackedBar(
        width=480,
        height=190,
        margin=6,
        margin_right=24,
        css=(),
        js=(),
        show_legend=False,
        style=pygal.style.Style(label_font_size=13, major_label_font_size=13),
        min_scale=2,
        max_scale=5,
        order_min=0 if whole else None,
        value_formatter=compact,
        x_labels=labels,
        x_labels_major_every=ceil(len(labels) / _MOST_LABELS),
        show_minor_x_labels=False,
        truncate_label=-1,
    )
    for name, values in series.items():
        chart.add(
            name, [{"value": v, "label": f"{at}: {amount(v)} {name}"} for at, v in zip(labels, values, strict=True)]
        )
    # pygal builds with lxml where that is installed.
    drawn = ElementTree.fromstring(pygal.etree.etree.tostring(chart.render_tree().find("g")))
    _keep_only_the_picture(drawn)
    for bar, is_partial in zip(drawn.iter("rect"), list(partial) * len(series), strict=True):
        if is_partial and float(bar.get("height", 0)):
            bar.set("data-partial", "")
    svg = ElementTree.Element("svg", {"viewBox": "0 0 480 190", "role": "img", "aria-label": title})
    svg.append(drawn)
    return Markup(ElementTree.tostring(svg, encoding="unicode"))


def _keep_only_the_picture(drawn: ElementTree.Element) -> None:
    """pygal's tooltips need its script from the network. A browser shows a `title` by itself."""
    for parent in list(drawn.iter()):
        for child in list(parent):
            kinds = child.get("class", "").split()
            if child.tag == "desc" and "label" in kinds:
                child.tag, child.attrib = "title", {}
            elif child.tag in ("desc", "title") or any(kind.endswith(("overlay", "background")) for kind in kinds):
                parent.remove(child)
