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
    "behind": (-2.6, -2.01, -3.46, -2.19, 0, -1.87, 0, 0, 0),
    "bias": (-1.87, -3.94, -1.55, -1.91, -2.46, -1.17, -3.42, -3.78, -2.92),
    "deadline": (-1.3, 0.19, -1.47, -1.15, 0.72, -1.53, -1.65, 0.14, -1.58),
    "digits": (0, 0.74, 0, 0, 0.38, 0, 0, 0.09, 0),
    "doubtful": (-0.9, -1.22, -0.91, 0, 0, 0, 0, 0, 0),
    "entry": (1.55, 0, 0, 1.33, 0, 0, 1.6, 0, 0),
    "figure": (1.04, 0.1, 1.09, 0.79, -0.47, 0.56, 0.62, -0.38, 0.61),
    "label": (1.44, 2.94, 2.84, 1.48, 3.13, 2.38, 1.59, 1.34, 2.24),
    "lacks_topic": (-1.28, 0, 0, -1.3, 0, 0, -1.75, 0, 0),
    "lacks_value": (-5.28, -2.84, -4.63, -4.34, -2.27, -3.95, -4.26, -2.44, -4.05),
    "name": (1.69, -0.49, 1.53, 1.63, -1.64, 0.64, -0.1, -1.15, 0.7),
    "near": (0.24, 1.95, 0, 0.73, 0.43, 0, 1.4, 0.44, 0),
    "other_role_beside": (-3.38, -0.5, 0.41, -3.31, -0.25, 1.41, -2.79, -0.49, 1.54),
    "other_topic": (-2.81, -0.37, -0.71, -2.35, -0.97, -0.12, -3.36, -0.97, 0),
    "outdone": (-2.14, -1.36, -0.9, -3.64, -3.3, -1.69, -3.66, -3.24, -1.39),
    "passed_over": (-1.94, -2.7, -1.5, 0, 0, 0, 0, 0, 0),
    "recurring": (-3.97, -0.12, -3.03, -3.15, -0.13, -2.19, -3.23, -0.33, -2.49),
    "relevance": (0.11, 0, 0.32, 0.65, 1.8, 1.21, 0, 0, 0),
    "role_beside": (0.35, 1.42, 0, 0.44, 0.36, 0, 1.24, 0.34, 0),
    "sentence": (0.51, -1.86, 1.07, 0.8, 0.64, 0.75, 1.51, 0.53, 0.01),
    "sure": (1.35, 3.14, 2.42, 0, 0, 0, 0, 0, 0),
    "words": (2.85, 4.06, 0.5, 2.64, 2.69, 0.87, 3.76, 5.59, 2.83),
}
WEIGHTS = {case: {k: row[at] for k, row in _SIGNS.items()} for at, case in enumerate(_CASES)}
# For a candidate that the entailment model has read. "earlier" is its logit by the weights above.
WITH_ENTAILMENT = {"bias": 0.1, "earlier": 0.82, "entailed": 0.83}
