"""What a model of format 4 or earlier measured, in the places where format 5 keeps that."""

from typing import Any

# Format 4 made its keys of a text without these.
IGNORED_IN_TEXTS = r"^((re|fwd?|aw): *)+|[\pZ\pP\s]+|\d+(?:[-:/t]\d+){2,}(?:\.\d+)?z?"


def upgrade_results(typical: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
    """Return the manifest's new entries. A search kept its own record, and the profile the keys."""
    profile = {name: value for name, value in typical.items() if name not in ("keys", "key_counts")}
    for name in ("counts", "words"):
        profile[name] = {
            column: {"common": list(terms.items()), "rare": []}
            for column, terms in profile[name].items()
        }
    facts: dict[str, Any] = {"typical": profile, "seen": None, "fallbacks": [], "findings": []}
    facts |= {"estimates": [], "leaderboard": [], "holds_rows": True}
    facts |= {"recurring": None, "true_shares": []}
    if len(keys := typical.get("keys", ())):
        facts["seen"] = {
            "keys": {"row": keys},
            "counts": {"row": typical["key_counts"]},
            "ignored": IGNORED_IN_TEXTS,
        }
    if search := state.get("search"):
        intervals = {"accuracy": list(search["expected_interval_"])}
        estimate = {"case": "a new row", "accuracy": search["expected_accuracy_"]}
        facts["estimates"] = [estimate | {"intervals": intervals}]
        facts["leaderboard"] = search["leaderboard_"]
    return facts
