"""The weights that benchmarks/ranking/fit.py gives."""

WEIGHTS = {
    "meaning": 11.42,
    "keywords": 11.42,
    "exact_words": 11.42,
    "stands_alone": 5.58,
    "turn_meaning": 2.68,
    "passage": 4.53,
    "substance": 1.22,
    "coverage": 4.56,
    "turn_keywords": 2.36,
    "answers": 1.88,
    "conversation": 1.54,
    "speaker": 2.1,
    "opening": 1.18,
    "first_person": 0.55,
    "detail": 1.25,
    "news": 0.43,
    "date": 2.21,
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
