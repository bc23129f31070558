"""Reads bazelw's JSON as a program would: by its published schema."""

import functools
import json

import jsonschema

from bazelw.report import as_json


@functools.cache
def _validator():
    schema = json.loads(as_json.SCHEMA.read_text())
    for definition in schema["$defs"].values():
        if "properties" in definition:
            definition["additionalProperties"] = False  # Readers must allow new fields, but none may be undeclared.
    return jsonschema.Draft202012Validator(schema)


def validated(text):
    document = json.loads(text)
    _validator().validate(document)
    return document


def printed(result):
    assert result.returncode == 0, result.stderr
    return validated(result.stdout)


def place(record):
    return record["file"], record["line"], record["column"]
