"""Small leases, and a stand-in model's script that reads them."""

import re

from synthyard.testing.standin import Call, Reply
from synthyard_agents import CellFinder, Column, Passage
from synthyard_agents.tables.document import DocumentText
from synthyard_base.settings import load_settings

COLUMNS = ["rent: the monthly rent", "deposit: the deposit"]
MODEL = "anthropic:claude-sonnet-4-5"


def leases(count):
    """Lease N has a rent of 900 + 100 N dollars. Every third has no deposit."""
    return {
        f"lease-{n:02}.md": f"# Lease {n}\n\nThe monthly rent is ${900 + 100 * n:,}. "
        + ("" if n % 3 == 2 else f"The deposit is ${500 + n}. ")
        + "A lost key costs $40."
        for n in range(count)
    }


def title_in(request):
    return re.search(r"^Document: (.*)", request.turns[-1].text, re.MULTILINE)[1]


def clerk(request):
    """It answers a column with what follows "NAME is" in the text."""
    text = request.turns[-1].text
    if not request.tools:
        text, question = text.split("Question: ")
        name = question.partition("?")[0].split()[-1]
        return Reply(next(iter(re.findall(rf"{name} is (.+)\.", text)), "Not stated."))
    cells = []
    for name in re.findall(r"^- ([\w ]+): ", text.partition("Columns:")[2], re.MULTILINE):
        found = re.search(rf"^\[(\d+)\] .*{name} is (.+)\.$", text, re.MULTILINE)
        cited = [int(found[1])] if found else []
        cells.append({"column": name, "answer": found[2] if found else "", "passages": cited})
    return Reply(calls=[Call("fill_row", {"cells": cells})])


def document(*quotes, title="PEP 9", heading=None, **fields):
    def passage(quote):
        return Passage(document_id="a", title=title, heading=heading, locator="", quote=quote)

    named = {name.replace("_", "-"): value for name, value in fields.items()}
    stated = {name: passage(f"{name}: {value}") for name, value in named.items()}
    return DocumentText(list(map(passage, quotes)), stated, ["sponsor-group"])


def value(text, column, **settings):
    column = Column.parse(column)
    found = CellFinder(load_settings(**settings)).find_all(text, [column])[column.name]
    return found and found.value


def values(table, name):
    return [row.cells[name].value if row.cells else row.status for row in table.rows]
