"""Questions of three and four hops, made by rule from the text of a Wikipedia corpus.

A chain follows phrases such as "son of X", where X is the title of exactly one document. Nobody
has checked the questions, and a namesake can make one wrong.
"""

import random
import re
from collections import Counter

RELATIONS = {
    "director": "directed by",
    "parent": "(?:son|daughter|child) of",
    "spouse": "(?:married|married to|wife of|husband of|marriage to)",
    "sibling": "(?:brother|sister) of",
    "child": "(?:father|mother) of",
}
RANK = "(?:(?:King|Queen|Emperor|Count|Duke|Sir) )?"
NAME_GOES_ON = re.compile(r"\w| (?:[A-Z]|of |the |de )")


def chain_questions(documents, hops):
    """Each needs `hops` documents, and names only the first."""
    counts = Counter(document["title"] for document in documents)
    by_title = {d["title"]: d for d in documents if counts[d["title"]] == 1 and " " in d["title"]}
    links = {document["id"]: dict(_links(document, by_title)) for document in documents}
    chains = [([document["id"]], document["title"]) for document in documents]
    for _ in range(hops - 1):
        chains = [
            ([*ids, target], f"the {relation} of {phrase}")
            for ids, phrase in chains
            for relation, target in links[ids[-1]].items()
            if target not in ids
        ]
    choose = random.Random(hops).choice
    forms = ("When did {} die?", "Where was {} born?")
    return [{"question": choose(forms).format(phrase), "gold": ids} for ids, phrase in chains]


def _links(document, by_title):
    for relation, phrase in RELATIONS.items():
        if found := re.search(f"{phrase} {RANK}(.{{3,80}})", document["text"]):
            rest = found[1]
            ends = [end for end in range(len(rest)) if not NAME_GOES_ON.match(rest, end)]
            if titles := [rest[:end] for end in ends if rest[:end] in by_title]:
                yield relation, by_title[titles[-1]]["id"]
