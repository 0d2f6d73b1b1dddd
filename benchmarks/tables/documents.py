"""Documents in varied wording and layout, with their answers, from the files in `wordings/`."""

import random
import re
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

WORDINGS = Path(__file__).with_name("wordings")
LAYOUTS = ("headings", "numbered", "prose", "prose", "form", "table")

_WORDS = {
    "first": "Ana Bilal Chen Dmitri Efua Farah Goran Hana Ivo Jun Kofi Lena Mateo Noor Priya Tom",
    "last": "Abara Berg Costa Dunn Eze Fontaine Gupta Holm Ito Jansen Kowal Lund Moreno Novak",
    "firm": "Alder Birchwood Cobalt Dunmore Eastgate Fairhill Granite Harbor Ironwood Juniper",
    "ending": "Properties_LLC Holdings_Ltd Partners Group Estates_Inc. Trust",
    "street": "Maple_Street Harbour_Road Elm_Avenue Mill_Lane Station_Road Kings_Court",
    "town": "Springfield Riverton Lakewood Ashford Milton Fairview",
    "state": "Ohio Oregon New_York Texas Vermont Ontario",
    "country": "Norway Kenya Brazil Japan Canada Spain",
    "job": "Data_Analyst Senior_Engineer Office_Manager Staff_Nurse Sales_Director",
    "cause": "an_expired_certificate a_full_disk a_faulty_migration a_misconfigured_firewall",
}
_SPELLED = {6: "six", 12: "twelve", 14: "fourteen", 30: "thirty", 60: "sixty", 90: "ninety"}


@dataclass
class Sample:
    name: str
    text: str
    # By item: what a right value holds, or None where the document is silent.
    answers: dict


def load(kind):
    return tomllib.loads((WORDINGS / f"{kind}.toml").read_text("utf-8"))


def generate(kind, count, seed=0):
    """A third of the documents lack any given item. Half of those have a trap in its place."""
    wordings, chance = load(kind), random.Random(f"{kind} {seed}")
    return [_sample(f"{kind}-{n:04}.md", wordings, chance) for n in range(count)]


def is_right(value, answer):
    """A value is right if it holds the answer, and is not much longer."""
    if value is None or answer is None:
        return value is answer
    given, wanted = (" ".join(re.findall(r"\w+", str(each).lower())) for each in (value, answer))
    return f" {wanted} " in f" {given} " and len(given.split()) <= len(wanted.split()) + 8


def _sample(name, wordings, chance):
    layout, values = chance.choice(LAYOUTS), _Values(chance)
    clauses = [tuple(each.split(": ", 1)) for each in wordings["fillers"] if chance.random() < 0.6]
    lines, answers = [], dict.fromkeys(wordings["items"])
    for key, item in wordings["items"].items():
        if "clauses" not in item:
            continue
        heading = chance.choice(item["headings"])
        if not item.get("always") and chance.random() < 1 / 3:
            if "traps" in item and chance.random() < 0.5:
                clauses.append(("General", chance.choice(item["traps"])))
        elif layout in ("form", "table") and chance.random() < 0.7:
            written, answers[key] = values.of(item["value"], item.get("short"))
            lines.append((chance.choice(item["labels"]), written))
        else:
            clause = chance.choice(item["clauses"])
            written, answers[key] = values.of(item["value"], [clause])
            if item["value"] == "clause":
                clause = answers[key] = values.fill(clause)
            clauses.append((heading, clause.replace("{v}", written)))
    chance.shuffle(clauses)
    clauses = [(heading, values.fill(text).replace("..", ".")) for heading, text in clauses]
    body = _laid_out(layout, lines, clauses, chance)
    return Sample(name, f"# {chance.choice(wordings['titles'])}\n\n{body}\n", answers)


def _laid_out(layout, lines, clauses, chance):
    if layout == "headings":
        return "\n\n".join(f"## {heading}\n\n{text}" for heading, text in clauses)
    if layout == "numbered":
        return "\n\n".join(f"{n}. {h.upper()}. {text}" for n, (h, text) in enumerate(clauses, 1))
    texts = [text for _, text in clauses]
    prose = "\n\n".join(" ".join(texts[at : at + 3]) for at in range(0, len(texts), 3))
    if layout == "table":
        rows = "".join(f"| {label} | {value} |\n" for label, value in lines)
        return f"| Item | Details |\n|---|---|\n{rows}\n{prose}"
    line = chance.choice(["- {}: {}\n", "**{}:** {}\n", "{}: {}\n\n"])
    return "".join(line.format(*each) for each in lines) + f"\n{prose}"


class _Values:
    """Random values in one document's style. No two are the same."""

    def __init__(self, chance):
        self._chance, self._used = chance, set()
        self._money = chance.choice(["${}", "${}", "${}.00", "£{}", "€{}", "{} euros", "USD {}"])
        self._date = chance.choice(["%-d %B %Y", "%B %-d, %Y", "%Y-%m-%d"])

    def fill(self, text):
        return re.sub(r"\{(\w+)\}", lambda found: self.of(found[1])[0], text)

    def of(self, kind, choices=None):
        """The value as it is written, and the part of it that an answer must hold."""
        for _ in range(20):
            written, core = self._any(kind, choices)
            if core not in self._used:
                break
        self._used.add(core)
        return written, core

    def _any(self, kind, choices):
        chance = self._chance
        amounts = {"small": (25, 195, 5), "money": (600, 4900, 25), "large": (40_000, 190_000, 500)}
        if kind in amounts:
            amount = f"{chance.randrange(*amounts[kind]):,}"
            return self._money.format(amount), amount
        if kind in ("days", "months"):
            count = chance.choice(
                [14, 21, 28, 30, 45, 60, 90] if kind == "days" else [6, 9, 12, 24]
            )
            is_spelled = count in _SPELLED and chance.random() < 0.3
            return f"{f'{_SPELLED[count]} ({count})' if is_spelled else count} {kind}", str(count)
        day = date(2024, 1, 1) + timedelta(chance.randrange(900))
        forms = {
            "clause": chance.choice(choices or [""]),
            "date": day.strftime(self._date),
            "count": str(chance.randrange(101, 990)),
            "percent": f"{chance.randrange(2, 12)}%",
            "person": "{first} {last}",
            "company": "{firm} {ending}",
            "address": f"{chance.randrange(200, 999)} {{street}}, {{town}}",
        }
        words = {k: chance.choice(each.split()).replace("_", " ") for k, each in _WORDS.items()}
        written = (
            words.get(kind) or forms[kind].format(**words) if kind != "clause" else forms[kind]
        )
        cores = {"address": written.partition(",")[0], "company": words["firm"]}
        return written, cores.get(kind, re.sub(r"^an? ", "", written))
