"""A schema with one field of each sort that a form can show."""

TEXT = {"type": "string"}


def mapping(*required, **properties):
    return {"type": "object", "required": list(required), "properties": properties}


SPEC = mapping(
    "parameters",
    parameters=mapping(
        "size",
        "tier",
        size={"type": "integer", "minimum": 10, "maximum": 500, "description": "Storage, in GB."},
        tier={**TEXT, "enum": ["small", "large"], "default": "small"},
        ratio={"type": "number"},
        public={"type": "boolean", "description": "Whether it gets a public address."},
        port={"x-kubernetes-int-or-string": True},
        owner={**TEXT, "pattern": "^[a-z]+$", "maxLength": 20},
        password=TEXT,
        zones={"type": "array", "items": TEXT},
        tags={"type": "object", "additionalProperties": TEXT},
        rules={"type": "array", "items": mapping("cidr", cidr=TEXT, port={"type": "integer"})},
        backup=mapping("window", window=TEXT, days={"type": "integer"}),
    ),
    compositionRef=mapping("name", name=TEXT),
    providerConfigRef={**mapping(kind=TEXT, name=TEXT), "default": {"kind": "Own", "name": "main"}},
    resourceRef=mapping(apiVersion=TEXT, kind=TEXT, name=TEXT),
    resourceRefs={"type": "array", "items": mapping(name=TEXT)},
)
