"""Writes bazelw/report/schema.json from the types of bazelw/report/record.py."""

import json
import typing

import msgspec

from bazelw.report import as_json, record


def schema():
    documents, definitions = msgspec.json.schema_components(typing.get_args(record.Document))
    for definition in definitions.values():
        if "properties" in definition:
            # A default only spares the code some words. Every field is always written.
            definition["required"] = list(definition["properties"])
            for field in definition["properties"].values():
                field.pop("default", None)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The JSON that bazelw writes",
        "description": "Within one version, fields are added but never removed or changed.",
        "oneOf": list(documents),
        "$defs": definitions,
    }


if __name__ == "__main__":
    as_json.SCHEMA.write_text(json.dumps(schema(), indent=2) + "\n", encoding="utf-8")
