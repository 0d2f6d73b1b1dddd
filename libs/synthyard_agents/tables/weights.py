"""How much each sign counts towards a candidate's being right.

These are logistic regressions, as `python -m benchmarks.tables fit` prints them.
"""

# The best model at hand, and the column's `Wording.style`.
_CASES = (
    "answers, known",
    "answers, particular",
    "answers, subject",
    "relevance, known",
    "relevance, particular",
    "relevance, subject",
    "words, known",
    "words, particular",
    "words, subject",
)
# Each sign's weight in each of those cases.
_SIGNS: dict[str, tuple[float, ...]] = {
    "behind": (-2.96, -1.86, -3.45, -2.56, 0, -1.63, 0, 0, 0),
    "bias": (-1.44, -4.05, -1.86, -1.52, -2.51, -1.24, -3.04, -3.74, -2.9),
    "deadline": (-1.97, 0.3, -1.28, -1.89, 0.95, -1.37, -1.91, 0.37, -1.41),
    "digits": (0, 0, 0, 0, 0.33, 0, 0, 0, 0),
    "doubtful": (-0.86, -1.24, -0.88, 0, 0, 0, 0, 0, 0),
    "entry": (1.57, 0, 0, 1.29, 0, 0, 1.9, 0, 0),
    "figure": (1.2, -0.01, 1.28, 1.02, -0.71, 0.53, 0.75, -0.73, 0.58),
    "label": (1.79, 3.35, 3.03, 1.81, 3.12, 2.55, 1.86, 1.26, 2.27),
    "lacks_topic": (-1.09, 0, 0, -1.02, 0, 0, -1.59, 0, 0),
    "lacks_value": (-5.7, -2.74, -4.69, -4.26, -1.94, -4.02, -4.31, -2.18, -4.17),
    "name": (1.78, -0.61, 1.52, 1.54, -1.81, 0.4, 0.21, -1.32, 0.48),
    "near": (0, 1.92, 0, 0.17, 0.2, 0, 0.99, 0.19, 0),
    "other_role_beside": (-3.87, -0.68, 1.0, -3.75, -0.38, 1.74, -3.39, -0.69, 1.83),
    "other_topic": (-2.4, 0, -0.89, -2.21, 0, -0.18, -3.24, 0, -0.15),
    "outdone": (-1.44, -1.96, -0.82, -2.96, -3.71, -1.6, -3.53, -3.69, -1.36),
    "passed_over": (-2.21, -2.84, -1.64, 0, 0, 0, 0, 0, 0),
    "recurring": (-4.48, -0.1, -3.11, -3.63, -0.11, -2.16, -3.61, -0.26, -2.49),
    "relevance": (0.24, 0, 0.18, 0.69, 1.74, 1.19, 0, 0, 0),
    "role_beside": (0.91, 1.48, 0, 1.18, 0.56, 0, 1.43, 0.52, 0),
    "sentence": (0.5, -2.14, 1.02, 0.63, 0.58, 0.71, 1.53, 0.43, -0.06),
    "sure": (1.45, 3.0, 2.71, 0, 0, 0, 0, 0, 0),
    "words": (2.1, 4.55, 0.53, 2.14, 3.13, 0.86, 3.24, 5.9, 2.85),
}
WEIGHTS = {case: {k: row[at] for k, row in _SIGNS.items()} for at, case in enumerate(_CASES)}
# By style, for a candidate that the verifier has read. "earlier" is its logit by the weights above.
WITH_VERIFIER = {
    "known": {"bias": -3.29, "earlier": 0.86, "sentence": 2.06, "uncut": 0.59, "verified": 1.07},
    "particular": {
        "bias": -2.45,
        "earlier": 0.51,
        "sentence": 0.38,
        "uncut": -0.74,
        "verified": 0.85,
    },
    "subject": {"bias": -3.37, "earlier": 0.51, "sentence": 1.06, "uncut": -1.75, "verified": 1.01},
}
