"""English terms of contracts, offers and reports, and the other ways to say them.

The small models were trained on encyclopedias and web searches, and don't know that "arrears" are
late or that a "bond" is a deposit. A column about anything else is matched by its own words.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from synthyard_base.text.tokens import search_terms

# SORTS: SYNONYMS > HINTS. A word also stands for its forms, "_" is a space and "#" a digit.
# The sorts are those of the values that a topic can own: a sum beside "garage" is not the rent.
TOPICS = """
money: rent rental > per_month a_month each_month every_month monthly month pcm
money: deposit bond > security secure refundable damage guarantee escrow surety
money: late overdue arrears delinquent past_due still_owing > missed not_received \
unpaid_rent grace behind delay tardy on_time punctual remains_unpaid due_date
money share: increase escalation uplift rise raise go_up review > adjust indexed
money: pet animal dog cat
money: park garage carport vehicle car > stall bay
money: storage locker
money: salary wage compensation remuneration earn > base_pay per_annum a_year per_year yearly
money: bonus > one-time
money: insurance liability coverage
money: mortgage loan
money: credit refund
money: application administration administrative
money: key lockout remote fob
money: cleaning
money: repair maintenance
money: utilities electricity electric water internet heating
money: bounced dishonored dishonoured returned_check returned_unpaid insufficient_funds
money: expenses reimburse allowance
money share: discount rebate > deduct reduction
money share: interest
money share: tax vat
money: price worth > valued total consideration
money: early_termination break_fee cancellation
duration: notice > notify inform warning in_advance ahead beforehand
duration: term duration length > lasts runs fixed_period initial_period period_of let_for \
period in_force full_force valid_for letting tenancy_of lease_of is_for
duration: entry enter inspect access visit
duration: guest visitor absence
duration: renew renewal extend extension
duration: refund returned repaid
duration: late overdue grace
duration: probation probationary trial_period
duration: vacation holiday annual_leave time_off pto
duration: warranty warrant guarantee
duration: follow-up followed > after_baseline
date: start begin commence commencement effective > take_effect first_day move-in move_in \
possession occupancy from open
date: end expire expiry expiration terminate termination > last_day vacate until through #_to
date: sign signature executed dated entered_into made_on
date: inspect examine view service repair replace
date: deliver delivery shipment ship
name: tenant lessee renter resident occupier occupant > lets leases rents rent_to let_to lease_to
name: landlord lessor owner > from own
name: seller supplier vendor > from
name: buyer purchaser customer client
name: employer > company
name: employee
name: manager supervisor > report
name: guarantor
name: agent broker
name: funder funding fund sponsor > grant supported
count figure: participant patient subject volunteer sample > people adult enrol randomised
share figure: dropout attrition withdrew withdraw > lost_to
-: termination terminate end cancel quit vacate break > move_out leave
-: monthly month
-: annual annually yearly year annum
-: fee charge penalty surcharge fine > cost incur owe additional extra
-: allowed permitted > may welcome prohibited forbidden
-: address located location situated > rental_unit premises known_as street road avenue lane
-: governing governed jurisdiction > applies under
-: country nation setting > conducted took_place
-: law jurisdiction
-: position role job post > work_as appointed
-: sublet sublease subletting assign
-: remote telework > from_home
"""
# They say what sort of value is wanted, or name the document and its parties, and little more.
_GENERAL = """fee charge cost amount sum pay paid payment payable due total period time day days
date number size rate policy rule allowed permitted required needed must give keep per lease tenancy
agreement contract property premises apartment study trial tenant employee source entitlement"""
GENERAL_TERMS = frozenset(search_terms(_GENERAL))
# Clauses on other matters name these too, as one on late fees names the rent.
BACKGROUND_TERMS = frozenset(search_terms("rent price salary term participant"))


@dataclass(frozen=True, eq=False)
class Topic:
    """Words that mean much the same."""

    sorts: frozenset[str]
    # The search terms by which a column asks for it.
    terms: frozenset[str]
    # What says it, and what only suggests it.
    synonyms: re.Pattern[str]
    hints: re.Pattern[str] | None


def _pattern_of(phrases: list[str]) -> re.Pattern[str]:
    forms = ("[ -]".join(map(_with_endings, phrase.split("_"))) for phrase in phrases)
    return re.compile(rf"(?<![a-z])(?:{'|'.join(forms)})\b", re.IGNORECASE)


def _with_endings(word: str) -> str:
    if word in ("#", "late"):
        return word.replace("#", r"(?<=\d)")
    if word.endswith("e"):
        return f"{re.escape(word[:-1])}(?:e[sd]?|ement|ing)"
    return f"{re.escape(word)}(?:e?s|l?ed|ing|ly|ment)?"


def topic_of(line: str) -> Topic:
    sorts, _, words = line.partition(": ")
    synonyms, _, hints = (part.split() for part in words.partition(" > "))
    terms = {term for word in synonyms if "_" not in word for term in search_terms(word)[-1:]}
    hinted = _pattern_of(hints) if hints else None
    return Topic(frozenset(sorts.split()), frozenset(terms), _pattern_of(synonyms), hinted)


@lru_cache(maxsize=1)
def topics() -> list[Topic]:
    return [topic_of(line) for line in TOPICS.strip().splitlines()]
