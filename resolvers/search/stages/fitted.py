"""The weights that benchmarks/ranking/fit.py gives."""

WEIGHTS = {
    "meaning": 11.33,
    "keywords": 11.33,
    "exact_words": 11.33,
    "stands_alone": 5.29,
    "turn_meaning": 2.61,
    "passage": 4.66,
    "substance": 1.11,
    "coverage": 4.49,
    "turn_keywords": 2.47,
    "answers": 1.91,
    "conversation": 1.54,
    "speaker": 2.09,
    "opening": 1.06,
    "first_person": 0.55,
    "detail": 0.85,
    "specifics": 0.68,
    "news": 0.44,
    "date": 2.48,
}

# The log-odds that a later statement replaces an earlier one.
CHANGE_WEIGHTS = {
    "prior": -3.14,
    "match": 4.08,
    "earlier_match": -2.15,
    "earlier_lasts": -2.35,
    "lead": 1.82,
    "changes_the_same": 3.92,
    "earlier_length": -5.11,
    "crowd": -8.32,
    "names_the_old": 1.97,
    "both_numbers": 2.32,
    "both_names": 0.76,
}
