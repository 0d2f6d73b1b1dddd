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
    "behind": (-2.53, -3.47, -3.33, -2.16, -1.17, -2.61, 0, 0, 0),
    "bias": (-1.68, -2.17, -0.24, -2.01, -1.94, -0.51, -3.76, -3.37, -3.14),
    "deadline": (-1.4, -0.59, -1.64, -1.3, -0.34, -1.74, -1.68, -0.46, -1.66),
    "digits": (0, 0.68, 0, 0, 0.22, 0, 0, 0, 0),
    "doubtful": (-0.84, -1.57, -0.82, 0, 0, 0, 0, 0, 0),
    "entry": (1.63, 0, 0, 1.41, 0, 0, 1.53, 0, 0),
    "figure": (1.11, 0.39, 0.42, 1.15, 0.15, 0.48, 0.74, 0.13, 0.9),
    "label": (1.35, 2.06, 2.25, 1.38, 2.01, 1.99, 1.55, 1.27, 2.2),
    "lacks_topic": (-1.32, -0.1, 0, -1.33, 0, 0, -1.69, 0, 0),
    "lacks_value": (-5.32, -2.39, -4.95, -4.41, -1.75, -4.16, -4.32, -2.11, -3.79),
    "name": (1.67, -0.65, 1.36, 1.75, -1.14, 1.24, -0.12, -0.73, 1.45),
    "near": (0.06, 1.12, 0, 0.27, 0.64, 0, 1.29, 0.85, 0),
    "other_role_beside": (-3.34, -0.42, 0.18, -3.3, -0.33, 0.75, -2.79, -0.43, 1.06),
    "other_topic": (-2.79, -0.35, -0.74, -2.47, -0.77, -0.7, -3.43, -0.7, -0.79),
    "outdone": (-1.99, -0.78, -0.89, -3.68, -2.13, -1.93, -3.64, -1.9, -1.28),
    "passed_over": (-1.87, -2.11, -1.68, 0, 0, 0, 0, 0, 0),
    "recurring": (-3.94, -0.3, -2.94, -3.29, -0.29, -2.4, -3.31, -0.62, -2.54),
    "relevance": (0.28, 0.18, 1.18, 0.69, 1.3, 1.63, 0, 0, 0),
    "role_beside": (0.44, 0.88, 0.07, 0.62, 0.34, 0.21, 1.29, 0.26, 0.24),
    "sentence": (0.49, -0.53, 0.51, 0.81, 0.16, 0.55, 1.44, 0.2, 0.24),
    "sure": (1.12, 2.34, 1.46, 0, 0, 0, 0, 0, 0),
    "words": (2.82, 2.78, 0.38, 2.86, 2.46, 0.73, 4.19, 4.29, 2.82),
}
WEIGHTS = {case: {k: row[at] for k, row in _SIGNS.items()} for at, case in enumerate(_CASES)}
# For a candidate that the entailment model has read. "earlier" is its logit by the weights above.
WITH_ENTAILMENT = {"bias": 0.04, "earlier": 0.91, "entailed": 0.79}
