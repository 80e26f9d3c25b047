"""Turns the OpenAPI document into a schema that replies can be checked against."""


def strict(schema):
    """OpenAPI 3.0 as JSON Schema, in which an undocumented field is an error."""
    if isinstance(schema, list):
        return [strict(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    result = {key: strict(value) for key, value in schema.items()}
    if "properties" in result:
        result.setdefault("additionalProperties", False)
    return {"anyOf": [result, {"type": "null"}]} if result.get("nullable") is True else result
