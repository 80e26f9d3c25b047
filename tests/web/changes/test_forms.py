"""Forms made from schemas: what they offer, and what they make of what is typed."""

import copy

import pytest
from django.template.loader import render_to_string

from tests.support.corpus import documents
from tests.web.schemas import SPEC, TEXT, mapping
from xplane_admin.analysis import fields
from xplane_admin.analysis.kinds.classify import classify, spec_schema
from xplane_admin.mirror.watch.definitions import WITH_FORMS
from xplane_admin.web.changes.forms import field_errors
from xplane_admin.web.changes.forms.form import ObjectForm
from xplane_admin.web.changes.forms.layout import MAX_FIELDS

NEW = {"apiVersion": "example.org/v1", "kind": "Store", "metadata": {}}
OLD = NEW | {
    "metadata": {"name": "old", "finalizers": ["a"], "annotations": {"note": "two\nlines"}},
    "spec": {
        "parameters": {
            "size": 5,
            "tier": "retired",
            "public": False,
            "port": "8080",
            "owner": "",
            "zones": [],
            "password": "[redacted]",
            "tags": {"a": "b"},
            "backup": {"window": "night"},
            "undeclared": {"kept": 1},
        },
        "resourceRefs": [{"name": "child"}],
    },
}


def submit(base, typed=None, schema=SPEC, **parameters):
    """As a browser would: every field, with CRLF."""
    shown = {field.name: field.value() for field in ObjectForm(schema, base)}
    typed = {f"spec.parameters.{name}": text for name, text in parameters.items()} | (typed or {})
    assert typed.keys() <= shown.keys()
    sent = {name: text.replace("\n", "\r\n") for name, text in (shown | typed).items()}
    return ObjectForm(schema, base, sent)


def result(form):
    assert form.is_valid(), form.errors
    return form.result


def test_a_new_object_holds_only_what_was_typed():
    made = result(submit(NEW, {"metadata.name": " db "}, size="20"))
    assert made == NEW | {"metadata": {"name": "db"}, "spec": {"parameters": {"size": 20}}}


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("public", "true", True),
        ("ratio", "0.5", 0.5),
        ("port", "443", 443),
        ("port", "25%", "25%"),
        ("port", "007", "007"),
        ("owner", "no", "no"),
        ("tier", "large", "large"),
        ("zones", "a\n\n b \n", ["a", "b"]),
        ("tags", "on=true\nurl = a=b\nempty=", {"on": "true", "url": "a=b", "empty": ""}),
        ("rules", "- cidr: 10.0.0.0/8\n  port: 22", [{"cidr": "10.0.0.0/8", "port": 22}]),
    ],
)
def test_an_edit_changes_one_value_and_gives_it_its_type(name, typed, value):
    expected = copy.deepcopy(OLD)
    expected["spec"]["parameters"][name] = value
    assert result(submit(OLD, **{name: typed})) == expected


def test_an_untouched_form_changes_nothing_even_where_the_object_breaks_its_schema():
    assert result(submit(OLD)) == OLD


def test_emptying_a_field_unsets_it_and_an_emptied_group_goes():
    left = result(submit(OLD, {"spec.parameters.backup.window": ""}, public=""))
    assert OLD["spec"]["parameters"].keys() - left["spec"]["parameters"].keys() == {
        "public",
        "backup",
    }


def test_setting_part_of_an_object_keeps_the_rest_of_its_default():
    made = result(submit(OLD, {"spec.providerConfigRef.name": "other"}))
    assert made["spec"]["providerConfigRef"] == {"kind": "Own", "name": "other"}


def test_a_field_is_required_only_once_its_group_is_in_use():
    assert set(submit(NEW).errors) == {"metadata.name", "spec.parameters.size"}
    errors = submit(NEW, {"spec.parameters.backup.days": "7"}).errors
    assert "spec.parameters.backup.window" in errors


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("size", "9", "greater than or equal to 10"),
        ("size", "1e3", "whole number"),
        ("size", "9" * 5000, "whole number"),
        ("ratio", "nan", "Enter a number"),
        ("public", "yes", "one of true, false"),
        ("owner", "a" * 21, "at most 20"),
        ("owner", "a\0", "Null"),
        ("zones", "\0", "Null"),
        ("rules", "- a: 1\n b: [", "ine 2"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_bad_value_is_named_on_its_field_and_kept(name, typed, words):
    form = submit(OLD, **{name: typed})
    [(field, [error])] = form.errors.items()
    assert (field, words in error) == (f"spec.parameters.{name}", True), error
    assert form[field].value().replace("\r", "") == typed


def test_a_pair_without_its_sign_is_named_by_line():
    errors = submit(OLD, {"metadata.labels": "a=b\nc"}).errors
    assert errors == {"metadata.labels": ["Line 2: expected key=value."]}


def test_the_api_servers_complaints_land_on_their_fields():
    form = submit(OLD)
    form.add_server_errors(
        [
            ("spec.parameters.owner", "should match"),
            ("spec.parameters.rules[0].cidr", "Required value"),
            ("spec", "spec.parameters.ratio is a required parameter"),
            ("spec.parameters", "these do not go together"),
        ]
    )
    assert form.errors == {
        "spec.parameters.owner": ["should match"],
        "spec.parameters.rules": ["spec.parameters.rules[0].cidr: Required value"],
        "spec.parameters.ratio": ["spec.parameters.ratio is a required parameter"],
        "__all__": ["spec.parameters: these do not go together"],
    }


def test_a_refusal_is_taken_apart_by_field():
    refusal = (
        'The cluster refused: Store.example.org "a" is invalid: [spec.a[0].b: Required value,'
        " spec.c: Invalid value: \"X: 1\": spec.c in body should match '^[a-z]+$', <nil>: Invalid"
        ' value: "null": some validation rules were not checked because the object was invalid]'
    )
    assert field_errors.split(refusal) == [
        ("spec.a[0].b", "Required value"),
        ("spec.c", "should match '^[a-z]+$'"),
    ]
    assert field_errors.split("The cluster refused: namespaces 'a' not found") == []


def test_crossplanes_settings_are_folded_or_left_out():
    form = ObjectForm(SPEC, OLD, for_team=True)
    opened = {entry.title: entry.is_open for entry in form.entries()}
    assert opened == {"parameters": 1, "Crossplane settings": 0, "Labels and annotations": 0}
    assert "spec.compositionRef.name" in form.fields
    assert not [name for name in form.fields if name.startswith("spec.resourceRef")]


def test_what_does_not_fit_becomes_a_yaml_box():
    wide = mapping(**{f"g{n}": mapping(**{f"f{m}": TEXT for m in range(50)}) for n in range(50)})
    assert len(ObjectForm(wide, NEW).fields) <= MAX_FIELDS + 3
    made = result(submit(NEW, {"metadata.name": "a", "spec.g9": "f1: x"}, wide))
    assert made["spec"] == {"g9": {"f1": "x"}}


def schemas_in(found):
    for one in found:
        if one.get("kind") == "CustomResourceDefinition":
            if (info := classify(one)) and info.role in WITH_FORMS:
                yield (info.kind.api_version, info.kind.kind), spec_schema(one)
        elif one.get("kind") == "CompositeResourceDefinition":
            for version in fields.mappings(one, "spec.versions"):
                schema = fields.mapping(version, "schema.openAPIV3Schema.properties.spec")
                for names in filter(None, map(one["spec"].get, ("names", "claimNames"))):
                    yield (f"{one['spec']['group']}/{version['name']}", names["kind"]), schema


def test_every_kind_in_the_corpus_has_a_form_that_keeps_its_examples(corpus):
    found = [one for one in documents(corpus) if isinstance(one, dict)]
    schemas = list(schemas_in(found))
    for _, schema in schemas:
        for entry in ObjectForm(schema, NEW).entries():
            assert render_to_string("web/changes/entry.html", {"entry": entry})
    by_kind = dict(schemas)
    examples = [
        (one, by_kind[key])
        for one in found
        if (key := (one.get("apiVersion"), one.get("kind"))) in by_kind
        and fields.text(one, "metadata.name")
    ]
    for example, schema in examples:
        kept = submit(example, schema=schema)
        kept.is_valid()
        assert all(error == ["This field is required."] for error in kept.errors.values())
        assert not kept.changes()
        assert _values(kept.result) == _values(example)
    print(len(schemas), "schemas,", len(examples), "examples")
    assert len(schemas) > 100 < len(examples)


def _values(value, path=()):
    if not isinstance(value, dict):
        return {path: value}
    return {k: v for name, one in value.items() for k, v in _values(one, (*path, name)).items()}


@pytest.mark.parametrize(("typed", "expected"), [("", "orders"), ("keys", "keys")])
def test_a_new_claim_shows_its_connection_secret_and_always_names_one(typed, expected):
    schema = mapping(writeConnectionSecretToRef=mapping("name", name=TEXT))
    data = {"metadata.name": "orders", "spec.writeConnectionSecretToRef.name": typed}
    form = ObjectForm(schema, NEW, data, is_claim=True)
    assert result(form)["spec"] == {"writeConnectionSecretToRef": {"name": expected}}
    secret = ObjectForm(schema, NEW, is_claim=True).entries()[1]
    assert (secret.title, secret.is_open) == ("writeConnectionSecretToRef", True)
