"""A bug's facts in words, for the terminal and the manual alike."""

from tresaudit.bugs.catalogue import Bug, Spoils

SPOILS: dict[Spoils, str] = {
    "charge": "Wrong charges",
    "steps": "Wrong steps",
    "request": "Wrong requests",
    "usage": "Wrong measurements of use",
    "reports": "Wrong reports",
}


def facts_of(bug: Bug) -> dict[str, str]:
    facts = bug.facts
    commits = {"Introduced by": facts.introduced_by, "Fixed by": facts.fixed_by}
    evidence = f"Reproduced in {', '.join(facts.reproduced)}." if facts.reproduced else "Only read of."
    parts = {
        "Releases": f"{bug.releases}.",
        "Commits": " ".join(f"{verb} {' and '.join(ids)}." for verb, ids in commits.items() if ids),
        "Exposed": facts.exposed,
        "Charge": facts.charge,
        "Way round": facts.workaround,
        "Evidence": f"{evidence} {facts.caveat}".strip(),
    }
    return {label: text for label, text in parts.items() if text}
