"""Dividing a super job's exploration budget. Each agent enforces its share, so the sum holds."""

from __future__ import annotations

_SURVEY_PART = 10
_COMBINING_PART = 20
_MOST_FOR_SURVEY = 20
# Fewer calls than this leave a child no way to follow a lead.
_USEFUL_SHARE = 3


def survey_share(total: int, fewest_children: int) -> int:
    wanted = min(max(total // _SURVEY_PART, 2), _MOST_FOR_SURVEY)
    return max(min(wanted, total - fewest_children - 1), 0)


def useful_children(available: int) -> int:
    return available // _USEFUL_SHARE


def child_share(total: int, surveyed: int, children: int) -> int:
    """What the survey left, less the part for combining. That gives way to a child's only call."""
    kept_for_combining = max(total // _COMBINING_PART, 2)
    return max((total - surveyed - kept_for_combining) // max(children, 1), 1)
