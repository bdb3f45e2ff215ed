"""What a model of format 4 or earlier measured, in the places where format 5 keeps that."""

from typing import Any

# Format 4 hashed a text without these: a reply's prefix, spaces, punctuation, dates and times.
IGNORED_IN_TEXTS = r"^((re|fwd?|aw): *)+|[\pZ\pP\s]+|\d+(?:[-:/t]\d+){2,}(?:\.\d+)?z?"


def upgrade_results(typical: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
    """Return the entries that format 5 adds to a model's manifest.

    `typical` is the old file's profile of the training rows, which also held their hashes.
    `state` is its learner's, in which a search kept its own estimate and leaderboard.
    """
    search = state.get("search")
    return {
        "typical": _profile(typical),
        "seen": _seen_rows(typical),
        "estimates": [_estimate(search)] if search else [],
        "leaderboard": search["leaderboard_"] if search else [],
        "holds_rows": True,  # Nothing was done to keep training rows out of such a file.
        # The earlier formats had nothing like the rest.
        "fallbacks": [],
        "findings": [],
        "recurring": None,
        "true_shares": [],
    }


def _profile(typical: dict[str, Any]) -> dict[str, Any]:
    """Format 5 keeps rare terms apart from common ones. An older file's all count as common."""
    profile = {name: value for name, value in typical.items() if name not in ("keys", "key_counts")}
    for name in ("counts", "words"):
        profile[name] = {
            column: {"common": list(terms.items()), "rare": []}
            for column, terms in profile[name].items()
        }
    return profile


def _seen_rows(typical: dict[str, Any]) -> dict[str, Any] | None:
    """Return the hashes by which a model knows its training rows again, if it has any."""
    if not len(typical.get("keys", ())):
        return None
    return {
        "keys": {"row": typical["keys"]},
        "counts": {"row": typical["key_counts"]},
        "ignored": IGNORED_IN_TEXTS,
    }


def _estimate(search: dict[str, Any]) -> dict[str, Any]:
    return {
        "case": "a new row",
        "accuracy": search["expected_accuracy_"],
        "intervals": {"accuracy": list(search["expected_interval_"])},
    }
