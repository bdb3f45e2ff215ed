"""Upgrading an older model's schema. For format 3 or earlier, its two profiles are merged too.

The two were the schema's "profiles", with each column's blanks, ends and categories, and "typical",
with its quantiles and words. Today's "typical" is a `Profile`, which holds all of these.

The model goes on reading its columns as it did, and gains none of today's features.
"""

from typing import Any

# The share of texts with mostly unknown words was not stored, and is seldom higher.
STRANGE_SHARE = 0.5


def upgrade_schema(schema: dict[str, Any], typical: dict[str, Any]) -> dict[str, Any]:
    """Return an older file's schema and profile in today's form."""
    kept = {key: value for key, value in schema.items() if key not in ("units", "classes")}
    profiles = kept.pop("profiles")
    forms = {name: _form(name, schema) for name in (*schema["kinds"], *schema.get("forms", ()))}
    kept["forms"] = {name: form for name, form in forms.items() if form}
    return {"schema": kept, "typical": _profile(schema["kinds"], profiles, typical)}


def with_any_dollars(schema: dict[str, Any]) -> dict[str, Any]:
    """Return a schema of format 4 that still takes "AUD $5" for "$5", as its training did."""
    forms = {
        name: form | {"any_dollars": True} if form.get("currency") == "$" else form
        for name, form in schema["forms"].items()
    }
    return schema | {"forms": forms}


def _form(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    """Return the kind and settings by which a column's cells become numbers, or {} for none."""
    form = schema.get("forms", {}).get(name)
    if form == "date":
        return {"kind": "local date"}
    if form:
        return {"kind": "duration", "stopwatch": form == "stopwatch"}
    if schema["kinds"][name] != "number" or name in schema.get("parts", ()):
        return {}
    profile = schema["profiles"].get(name, {})
    return {
        "kind": "number",
        "unit": schema.get("units", {}).get(name, ""),
        # A column that ran from 0 to 1 takes "no" and "yes" too.
        "truths": (profile.get("low"), profile.get("high")) == (0, 1),
        # The words of --missing matched only as they were spelt, so -999.0 was not -999.
        "missing_as_spelt": bool(schema.get("reading", {}).get("missing")),
    }


def _profile(kinds: dict[str, str], profiles: dict, typical: dict[str, Any]) -> dict[str, Any]:
    rows = typical["rows"]
    words = typical["words"]
    held = {name: profiles.get(name, {}) for name in kinds}
    counts = {name: held[name].get("values", {}) for name in kinds if kinds[name] == "category"}
    # A column of categories with no values counts as blank in every row.
    blanks = {name: each.get("blank", 0) for name, each in held.items()}
    blanks |= {name: rows for name, values in counts.items() if not values}
    return {
        "rows": rows,
        "blanks": blanks,
        "values": {name: typical["values"][name] for name in kinds if kinds[name] == "number"},
        "ends": {name: [each["low"], each["high"]] for name, each in held.items() if "low" in each},
        "counts": counts,
        "words": words,
        "strange": {
            name: rows * max(STRANGE_SHARE, held[name].get("wordless", 0)) for name in words
        },
        # The count of the commonest text was not stored. It is set to the number of rows, so that
        # repeats in new texts never raise a warning.
        "repeated": dict.fromkeys(words, rows),
        # Format 1 stored which values occurred, and not how often.
        "counted": all(each.get("rows") == rows for each in held.values()),
    }
