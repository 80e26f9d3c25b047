"""Patch and transform, through the two functions that the rest of the project calls."""

import base64
import copy
import datetime
import functools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reconcilers.composition.patching import function, native
from reconcilers.composition.rendering.messages import ENVIRONMENT, Request, Resource, State

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
both_modes = pytest.mark.parametrize("mode", [native, function])
READY = {"conditions": [{"type": "Ready", "status": "True"}]}
REQUIRED = {"fromFieldPath": "Required"}


def template(*patches, name="db", spec=None, **rest):
    base = {"apiVersion": "example.org/v1", "kind": "Database", "spec": spec or {}}
    return {"name": name, "base": base, "patches": list(patches), **rest}


def patch(source="spec.in", target="spec.out", **rest):
    return {"fromFieldPath": source, "toFieldPath": target, **rest}


def back(source, target, **rest):
    return patch(source, target, type="ToCompositeFieldPath", **rest)


def combine(fmt, *sources, type="CombineFromComposite", target="spec.out"):
    variables = [{"fromFieldPath": source} for source in sources]
    combined = {"strategy": "string", "string": {"fmt": fmt}, "variables": variables}
    return {"type": type, "combine": combined, "toFieldPath": target}


def live(connection=None, **fields):
    obj = {"kind": "Database", "metadata": {"name": "db-1"}, **fields}
    return {"db": Resource(obj, connection or {})}


def request(*templates, spec=None, observed=None, composite=None, **rest):
    obj = {"apiVersion": "example.org/v1", "kind": "XApp", "metadata": {"name": "shop"}}
    state = State(Resource(obj | {"spec": spec or {}} | (composite or {})), observed or {})
    return Request(state, input={"resources": list(templates), **rest})


def spec_of(response, name="db"):
    assert response.reports == []
    return response.desired.resources[name].object["spec"]


def only_report(response):
    (report,) = response.reports
    return report.severity, report.message


def transformed(mode, value, *transforms):
    return mode(request(template(patch(transforms=list(transforms))), spec={"in": value}))


def step(kind, **setting):
    return {"type": kind, kind: setting}


def text(conversion):
    return step("string", type="Convert", convert=conversion)


def to(kind, format=None):
    return step("convert", toType=kind, format=format)


def regexp(match, group=None):
    return step("string", type="Regexp", regexp={"match": match, "group": group})


SIZES = [{"literal": "s", "result": 1}, {"type": "regexp", "regexp": "l|s", "result": {"n": 2}}]


@both_modes
@pytest.mark.parametrize(
    ("value", "transform", "expected"),
    [
        ("eu", step("map", eu={"zones": [1, None]}), {"zones": [1, None]}),
        ("s", step("match", patterns=SIZES), 1),
        ("xl!", step("match", patterns=SIZES), {"n": 2}),
        ("m", step("match", patterns=SIZES), None),
        ("m", step("match", patterns=SIZES, fallbackValue=False), False),
        ("m", step("match", patterns=SIZES, fallbackTo="Input"), "m"),
        (3, step("math", multiply=1024), 3072),
        (0.25, step("math", multiply=2), 0.5),
        (3, step("math", type="ClampMin", clampMin=5), 5),
        (7, step("math", type="ClampMax", clampMax=5), 5),
        (5.9, step("math", type="ClampMax", clampMax=5), 5.9),
        (True, step("string", fmt="on-%v"), "on-true"),
        ("aab", step("string", type="TrimPrefix", trim="a"), "ab"),
        (100, step("string", type="TrimSuffix", trim="0"), "10"),
        ("id=é42", regexp(r"=(\pL)(\d+)", 2), "42"),
        ("a٣1", regexp(r"\d"), "1"),
        ("b", regexp("(a)?b", 1), ""),
        ("a" * 50 + "!", regexp("^(a+)+$|!"), "!"),
        (["a", 1, True], step("string", type="Join", join={"separator": ","}), "a,1,true"),
        ("a.b.c", step("string", type="Replace", replace={"search": ".", "replace": ""}), "abc"),
        ("straße", text("ToUpper"), "STRAßE"),
        ("ΟΣ", text("ToLower"), "οσ"),  # noqa: RUF001
        ("é", text("ToBase64"), "w6k="),
        ("w6\nk=", text("FromBase64"), "é"),
        ("/w==", text("FromBase64"), "\ufffd"),
        ({"b": 1, "a": "<"}, text("ToJson"), '{"a":"\\u003c","b":1}'),
        ("abc", text("ToSha1"), "a9993e364706816aba3e25717850c26c9cd0d89d"),
        ("Wikipedia", text("ToAdler32"), "300286872"),
        ("+007", to("int"), 7),
        (-2.9, to("int64"), -2),
        (123456789012, to("string"), "123456789012"),
        (False, to("string"), "false"),
        (True, to("float64"), 1),
        ("T", to("bool"), True),
        (1, to("bool"), True),
        (2, to("bool"), False),
        ("1e-1", to("float64"), 0.1),
        ("500m", to("float64", "quantity"), 0.5),
        ("700m", to("float64", "quantity"), 0.7000000000000001),
        ("-0.1n", to("float64", "quantity"), -1e-9),
        ("0Ei", to("float64", "quantity"), 0),
        ("20Gi", to("float64", "quantity"), 20 * 2**30),
        ("1.5Gi", to("float64", "quantity"), 1610612736),
        ("2E", to("float64", "quantity"), 2 * 10**18),
        ("2E3", to("float64", "quantity"), 2000),
        ('{"a": 1.0}', to("object", "json"), {"a": 1}),
        ("[1]", to("array", "json"), [1]),
    ],
)
def test_transforms(mode, value, transform, expected):
    assert repr(spec_of(transformed(mode, value, transform))["out"]) == repr(expected)


@pytest.mark.parametrize(("name", "start"), [("ToSha256", "ba7816bf"), ("ToSha512", "ddaf35a1")])
def test_a_hash_takes_a_strings_bytes_or_else_json(name, start):
    def hashed(value):
        return spec_of(transformed(function, value, text(name)))["out"]

    assert hashed("abc").startswith(start)
    assert hashed({"b": 1, "a": 2}) == hashed('{"a":2,"b":1}')


def test_bytes_that_are_not_text_survive_between_transforms():
    response = transformed(native, "/wA=", text("FromBase64"), text("ToBase64"))
    assert spec_of(response) == {"out": "/wA="}


@pytest.mark.parametrize(("mode", "severity"), [(native, "warning"), (function, "fatal")])
@pytest.mark.parametrize(
    ("value", "transform", "cause"),
    [
        ("us", step("map", eu=1), "the map has no key 'us'"),
        (1, step("map", eu=1), "the input is a number, not a string"),
        (None, step("match", patterns=SIZES), "the input is null, not a string"),
        ("m", step("match", patterns=SIZES, fallbackTo="Input", fallbackValue=1), "fallbackValue"),
        (True, step("math", multiply=2), "the input is a boolean, not a number"),
        ("a\n", regexp("a$"), "the input does not match a$"),
        ("a", regexp("a", -1), "a has no group -1"),
        ("a", step("string", type="Join", join={}), "the input is a string, not an array"),
        ("YQ", text("FromBase64"), "the string is not base64"),
        ("a", step("string", fmt="%99999999s"), "a format's width or precision can be at most"),
        (" 1", to("int"), "the string is not a 64-bit integer"),
        ("9" * 5000, to("int"), "the string is not a 64-bit integer"),
        (1e30, to("int"), "the number does not fit"),
        ("1e999", to("float64"), "the number is too large"),
        ("yes", to("bool"), "the string is not one of 1, t, T"),
        ("1GB", to("float64", "quantity"), "the string is not a quantity"),
        ("{}", to("object"), "cannot convert a string to object with format none"),
        ("{}", to("array", "json"), "the JSON holds an object, not an array"),
        ("[NaN]", to("array", "json"), "JSON has no infinite number"),
        ("{a", to("object", "json"), "the string is not JSON: see character 2"),
        ("[" * 100_000, to("array", "json"), "a value can be nested at most 100 deep"),
        (
            "a" * 100_000,
            step("string", type="Replace", replace={"search": "a", "replace": "b" * 100_000}),
            "a value can be at most 3 MiB",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_failing_transform_is_named(mode, severity, value, transform, cause):
    found, message = only_report(transformed(mode, value, transform))
    place = f'resource "db": patch 0 (FromCompositeFieldPath): transform 0 ({transform["type"]})'
    assert found == severity
    assert message.startswith(f"{place}: {cause}")


def test_a_pipelines_numbers_are_floats_and_a_misfit_verb_is_warned_of():
    gigabytes = step("string", fmt="%dGi")
    assert spec_of(transformed(native, 20, gigabytes)) == {"out": "20Gi"}
    assert spec_of(transformed(function, 20, to("int64"), gigabytes)) == {"out": "20Gi"}
    assert spec_of(transformed(function, 10**6, step("string", fmt="%v"))) == {"out": "1e+06"}

    response = transformed(function, 20, gigabytes)

    assert response.desired.resources["db"].object["spec"] == {"out": "%!d(float64=20)Gi"}
    assert only_report(response)[0] == "warning"
    assert only_report(response)[1].endswith("use %.0f or convert it to int64 first")


def test_an_integer_wraps_around():
    assert spec_of(transformed(native, 2**62, step("math", multiply=2))) == {"out": -(2**63)}


@both_modes
def test_patches_run_in_order_with_their_sets_inlined(mode):
    shared = {"name": "shared", "patches": [patch("spec.b", "spec.x"), patch("spec.b", "spec.y")]}
    patches = [
        {"fromFieldPath": "spec.a"},
        patch("spec.a", "spec.x"),
        {"type": "PatchSet", "patchSetName": "shared"},
        patch("spec.a", "spec.y"),
        patch("spec.missing", "spec.kept"),
        patch("spec.a", "spec.list[1][a.b/c]"),
        combine("%s-%s", "metadata.name", "spec.b") | {"transforms": [text("ToUpper")]},
        combine("%s-%s", "metadata.name", "spec.missing"),
    ]
    given = request(
        template(*patches, spec={"kept": 1}), spec={"a": "a", "b": "b"}, patchSets=[shared]
    )

    assert spec_of(mode(given)) == {
        "a": "a",
        "x": "b",
        "y": "a",
        "kept": 1,
        "list": [None, {"a.b/c": "a"}],
        "out": "SHOP-B",
    }


@both_modes
def test_wildcards(mode):
    def run(rules):
        each = template(patch(target="spec.rules[*].cidr"), spec={"rules": rules})
        return mode(request(each, spec={"in": "x"}))

    assert spec_of(run([{"cidr": ""}, {}])) == {"rules": [{"cidr": "x"}, {}]}
    assert spec_of(run([{}, {}])) == {"rules": [{"cidr": "x"}, {"cidr": "x"}]}
    assert only_report(run([]))[1].endswith("[*] matches nothing")


OLD = {"both": "old", "empty": "", "list": [1], "deep": {"old": 1}}
NEW = {"both": "new", "empty": "new", "list": [1, 2], "deep": {"new": 1}}
KEPT = {"both": "old", "empty": "new", "list": [1], "deep": {"old": 1, "new": 1}}
FORCED = KEPT | {"both": "new", "list": [1, 2]}
APPENDED = {"list": [1, 1, 2]}


def merged(mode, policy, old, new):
    each = template(patch(policy=policy), spec={"out": old})
    return spec_of(mode(request(each, spec={"in": new})))["out"]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("Replace", None, NEW),
        ("MergeObjects", {"keepMapValues": True}, KEPT),
        ("MergeObject", {"keepMapValues": True}, KEPT),
        ("MergeObjectsAppendArrays", {"keepMapValues": True, "appendSlice": True}, KEPT | APPENDED),
        ("ForceMergeObjects", {}, FORCED),
        ("ForceMergeObjectsAppendArrays", {"appendSlice": True}, FORCED | APPENDED),
        ("AppendArray", {"appendSlice": True}, FORCED | APPENDED),
    ],
)
def test_merging(name, options, expected):
    assert merged(function, {"toFieldPath": name}, OLD, NEW) == expected
    assert merged(native, {"mergeOptions": options}, OLD, NEW) == expected


def test_appending_skips_what_is_there():
    appended = merged(function, {"toFieldPath": "AppendArray"}, [1, "a"], [1.0, True, "b"])
    assert repr(appended) == repr([1, "a", True, "b"])


def test_native_merging_keeps_what_the_live_composed_resource_holds():
    each = template(patch(policy={"mergeOptions": {"appendSlice": True}}))
    given = request(each, spec={"in": ["a", "b"]}, observed=live(spec={"out": ["c", "a"]}))
    assert spec_of(native(given)) == {"out": ["c", "a", "b"]}


@pytest.mark.parametrize("observed", [{}, live()])
def test_natively_a_missing_required_field_holds_back_only_its_template(observed):
    needy = template(patch(policy=REQUIRED))
    response = native(request(needy, template(name=None), observed=observed))

    assert list(response.desired.resources) == ["resource-1"]
    assert response.unrendered == {"db": only_report(response)[1]}
    assert response.unrendered["db"].endswith("spec.in is required, and is not set")


@pytest.mark.parametrize(("observed", "desired"), [({}, ["other"]), (live(), ["db", "other"])])
def test_in_a_pipeline_a_missing_required_field_only_delays_creation(observed, desired):
    needy = template(patch(policy=REQUIRED))
    response = function(request(needy, template(name="other"), observed=observed))

    assert list(response.desired.resources) == desired
    assert only_report(response)[0] == "warning"


@both_modes
def test_patches_back_read_the_live_composed_resource_and_wait_for_it(mode):
    each = template(
        back("status.host", "status.hosts[1]", policy=REQUIRED),
        combine(
            "%s:%v", "status.host", "status.port", type="CombineToComposite", target="status.at"
        ),
        patch("status.at"),
    )
    before = mode(request(each))
    after = mode(request(each, observed=live(status={"host": "h", "port": 5432})))

    assert "status" not in before.desired.composite.object
    assert after.desired.composite.object["status"] == {"hosts": [None, "h"], "at": "h:5432"}
    assert spec_of(before) == spec_of(after) == {}
    assert after.desired.resources["db"].object["metadata"] == {"name": "db-1"}


def test_native_patches_change_the_composite_in_place():
    each = template(
        back("status.id", "status.ids[1]"),
        back("status.gone", "status.earlier"),
        back("status.id", "metadata.labels[example.org/id]"),
        back("status.gone", "spec.size"),
    )
    composite = {"status": {"ids": ["a", "old"], "earlier": 1, "other": 2}, "spec": {"size": 1}}

    response = native(request(each, observed=live(status={"id": "b"}), composite=composite))

    assert response.desired.composite.object == {
        "status": {"ids": ["a", "b"], "earlier": 1},
        "metadata": {"labels": {"example.org/id": "b"}},
    }


def test_natively_a_failed_patch_back_leaves_the_composed_resource_applied_but_unready():
    each = template(back("status.id", "status.id", policy=REQUIRED))
    response = native(request(each, observed=live(status=READY)))

    assert response.desired.resources["db"].ready is False
    assert only_report(response)[0] == "warning"


@pytest.mark.parametrize(("mode", "metadata"), [(native, {}), (function, {"name": "fixed"})])
def test_only_a_pipeline_takes_the_name_in_a_base(mode, metadata):
    each = template()
    each["base"]["metadata"] = {"name": "fixed"}
    assert mode(request(each)).desired.resources["db"].object["metadata"] == metadata


def test_a_step_patches_what_an_earlier_step_made_and_passes_the_rest_along():
    given = request({"name": "db", "patches": [patch()]}, spec={"in": 1})
    given.desired.resources = {"db": Resource({"spec": {"a": 1}}), "other": Resource({"spec": {}})}
    given.context = {"theirs": 1}

    response = function(given)

    assert spec_of(response) == {"a": 1, "out": 1}
    assert list(response.desired.resources) == ["db", "other"]
    assert response.context["theirs"] == 1


def test_the_environment_carries_values_in_every_direction():
    first = template(
        patch("status.id", "id", type="ToEnvironmentFieldPath"),
        combine("%s!", "status.id", type="CombineToEnvironment", target="loud"),
    )
    second = template(
        patch("loud", "spec.loud", type="FromEnvironmentFieldPath"),
        combine("%s/%s/%d", "owner", "id", "count", type="CombineFromEnvironment"),
        name="user",
    )
    patches = [patch("metadata.name", "owner"), back("region", "status.region"), back("no", "no")]
    observed = live(status={"id": "x"})
    given = request(first, second, observed=observed, environment={"patches": patches})
    given.context = {ENVIRONMENT: {"region": "eu", "count": 2}}

    response = function(given)

    assert spec_of(response, "user") == {"loud": "x!", "out": "shop/x/2"}
    assert response.desired.composite.object["status"] == {"region": "eu"}
    assert response.context[ENVIRONMENT]["owner"] == "shop"


def test_a_required_environment_patch_is_fatal():
    response = function(request(environment={"patches": [patch(policy=REQUIRED)]}))
    assert only_report(response) == (
        "fatal",
        "environment: patch 0 (FromCompositeFieldPath): spec.in is required, and is not set",
    )


def check(kind, path=None, **rest):
    return {"type": kind, "fieldPath": path and f"status.{path}", **rest}


@both_modes
@pytest.mark.parametrize(
    ("checks", "status", "ready"),
    [
        ([], READY, True),
        ([], {"conditions": "odd"}, False),
        ([check("None")], {}, True),
        ([check("NonEmpty", "a")], {"a": ""}, True),
        ([check("NonEmpty", "a")], READY, False),
        ([check("MatchString", "a", matchString="up")], {"a": "up"}, True),
        ([check("MatchString", "a", matchString="up")], {"a": "down"}, False),
        ([check("MatchInteger", "a", matchInteger=0)], {"a": 0.0}, True),
        ([check("MatchTrue", "a"), check("MatchFalse", "b")], {"a": True, "b": False}, True),
        ([check("MatchTrue", "a"), check("MatchFalse", "b")], {"a": True}, False),
        ([check("MatchCondition")], READY, True),
        ([check("MatchCondition", matchCondition={"type": "Synced"})], READY, False),
    ],
)
def test_readiness(mode, checks, status, ready):
    response = mode(request(template(readinessChecks=checks), observed=live(status=status)))
    unready = False if mode is native else None
    assert response.reports == []
    assert response.desired.resources["db"].ready is (ready or unready)


@both_modes
def test_a_check_on_a_field_of_another_type_warns(mode):
    each = template(readinessChecks=[check("MatchTrue", "a")])
    response = mode(request(each, observed=live(status={"a": 1})))

    assert not response.desired.resources["db"].ready
    assert only_report(response) == (
        "warning",
        'resource "db": readiness check 0 (MatchTrue): status.a is a number, not a boolean',
    )


@both_modes
def test_connection_details(mode):
    details = [
        {"fromConnectionSecretKey": "password"},
        {"name": "user", "value": "first"},
        {"name": "user", "type": "FromConnectionSecretKey", "fromConnectionSecretKey": "username"},
        {"name": "user", "fromFieldPath": "status.missing"},
        {"name": "host", "fromFieldPath": "status.host"},
        {"name": "ports", "fromFieldPath": "status.ports"},
        {"name": "empty", "value": ""},
        {"fromConnectionSecretKey": "missing"},
    ]
    secret = {"password": b"\xff", "username": b"ann", "private": b"x"}
    observed = live(secret, status={"host": "h", "ports": [5432.0]})

    response = mode(request(template(connectionDetails=details), observed=observed))

    assert response.desired.composite.connection == {
        "password": b"\xff",
        "user": b"ann",
        "host": b"h",
        "ports": b"[5432]",
        "empty": b"",
    }


@pytest.mark.parametrize(
    ("spec", "reference", "metadata"),
    [
        ({}, None, {"name": "shop-connection"}),
        ({"writeConnectionSecretToRef": {"name": "own"}}, None, {"name": "own"}),
        ({}, {"name": "a", "namespace": "b"}, {"name": "a", "namespace": "b"}),
        ({"writeConnectionSecretToRef": {"name": "own"}}, {"name": "a"}, {"name": "own"}),
        ({"in": "patched"}, {"name": "a", "patches": [patch(target="name")]}, {"name": "patched"}),
    ],
)
def test_a_v2_composite_gets_its_connection_details_as_a_composed_resource(
    spec, reference, metadata
):
    given = request(
        template(connectionDetails=[{"name": "user", "value": "ann"}]),
        spec=spec | {"crossplane": {}},
        observed=live(),
        writeConnectionSecretToRef=reference,
    )

    secret = function(given).desired.resources["shop-connection-secret"]

    assert (secret.object["metadata"], secret.ready) == (metadata, True)
    assert base64.b64decode(secret.object["data"]["user"]) == b"ann"


def test_a_secrets_combined_name_cannot_be_skipped():
    given = request(
        template(connectionDetails=[{"name": "user", "value": "ann"}]),
        spec={"crossplane": {}},
        observed=live(),
        writeConnectionSecretToRef={"patches": [combine("%s-login", "spec.app", target="name")]},
    )
    severity, message = only_report(function(given))
    assert (severity, "spec.app is required" in message) == ("fatal", True)


@both_modes
def test_millicores_come_back_whole(mode):
    steps = to("float64", "quantity"), step("math", multiply=1000), to("int64")
    assert spec_of(transformed(mode, "1001m", *steps)) == {"out": 1001}


@both_modes
def test_a_malformed_destination_matters_only_once_its_patch_runs(mode):
    given = template(patch(target="spec..out"), back("status.id", "status.id."))
    assert spec_of(mode(request(given, observed=live()))) == {}
    assert "is not a field path" in only_report(mode(request(given, spec={"in": 1})))[1]


def with_transform(transform):
    return request(template(patch(), patch(transforms=[text("ToJson"), transform])))


def nested(depth, width=1):
    return functools.reduce(lambda inner, _: [inner] * width, range(depth), 0)


USE_SET = {"type": "PatchSet", "patchSetName": "a"}
PLACE = 'resource "db": patch 1: transform 1: '


@both_modes
@pytest.mark.parametrize(
    ("given", "message"),
    [
        (with_transform({"type": "math"}), PLACE + "type math needs math"),
        (
            with_transform(step("math", multiply="2")),
            PLACE + "math.multiply should be a valid integer",
        ),
        (with_transform(step("string", type="Regexp")), PLACE + "string: type Regexp needs regexp"),
        (with_transform(regexp("(?=a)")), PLACE + "string.regexp.match: not an RE2 regular"),
        (with_transform(text("ToCamel")), PLACE + "string: convert should be one of ToUpper"),
        (with_transform("upper"), PLACE + "should be an object"),
        (request(template({"type": "Copy"})), "or 'PatchSet', not 'Copy'"),
        (request(template({"toFieldPath": "a"})), "FromCompositeFieldPath needs fromFieldPath"),
        (request(template(combine("%s"))), "patch 0: combine.variables cannot be empty"),
        (request(template(USE_SET)), 'patch 0 (PatchSet): there is no patch set "a"'),
        (
            request(template(), patchSets=[{"name": "a", "patches": [USE_SET]}]),
            'patch set "a": patch 0: a patch set cannot include another',
        ),
        (
            request(
                template(*[USE_SET] * 200), patchSets=[{"name": "a", "patches": [patch()] * 200}]
            ),
            "at most 20000 patches",
        ),
        (request(template(readinessChecks=[check("MatchTrue")])), "check 0: type MatchTrue needs"),
        (request(template(connectionDetails=[{"value": "a"}])), "type FromValue needs name"),
        (request(template(spec={"a": nested(5000)})), "nested at most 100 deep"),
        (request(template(spec={"a": nested(9, width=1000)})), "at most 3 MiB"),
        (request(template(spec={"a": datetime.date(2012, 10, 17)})), "JSON has no date"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_malformed_input_is_fatal_and_says_where(mode, given, message):
    severity, found = only_report(mode(given))
    assert severity == "fatal"
    assert message in found


@pytest.mark.parametrize(
    ("mode", "given", "message"),
    [
        (native, request(template(), template()), 'two resources are called "db"'),
        (native, request(template(patch(type="ToEnvironmentFieldPath"))), "only a pipeline step"),
        (
            native,
            request(template(patch(policy={"toFieldPath": "Replace"}))),
            "policy.mergeOptions",
        ),
        (function, request(template(patch(policy={"mergeOptions": {}}))), "policy.toFieldPath"),
        (function, request(template(patch(toFeildPath="a"))), "toFeildPath is not a known field"),
        (function, request(template(name=None)), "resource 0: name is required"),
        (function, request({"name": "db"}), "it has no base, and no earlier step produced it"),
        (function, request(), "the input needs resources or environment patches"),
        (function, request(environment={"patches": [USE_SET]}), "type should be one of"),
    ],
)
def test_each_mode_refuses_what_it_does_not_have(mode, given, message):
    severity, found = only_report(mode(given))
    assert severity == "fatal"
    assert message in found


keys = st.sampled_from(["a", "b", "spec", "name"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.just(0.5) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


@both_modes
@seeded
@given(values)
def test_a_plain_patch_copies_any_value_and_shares_nothing(mode, value):
    given = request(template(patch(), spec={"out": "old"}), spec={"in": value})
    before = copy.deepcopy(given)

    spec = spec_of(mode(given))

    assert repr(spec) == repr({"out": value})
    if isinstance(spec["out"], dict | list):
        spec["out"].clear()
    assert (given.observed, given.input) == (before.observed, before.input)


@seeded
@given(st.dictionaries(keys, values), st.dictionaries(keys, values))
def test_merging_loses_no_key_and_settles(old, new):
    for name in ("MergeObjects", "ForceMergeObjects"):
        once = merged(function, {"toFieldPath": name}, old, new)
        assert once.keys() >= old.keys() | {key for key in new if new[key] is not None}
        assert merged(function, {"toFieldPath": name}, once, new) == once


@seeded
@given(values)
def test_json_and_base64_undo_themselves(value):
    steps = [text("ToJson"), text("ToBase64"), text("FromBase64"), to("array", "json")]
    assert spec_of(transformed(function, [value], *steps)) == {"out": [value]}


def slots(value):
    """Every place in a document, as its parent and its key."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def busy_request(mode):
    transforms = [
        regexp("s"),
        step("match", patterns=SIZES),
        step("math", multiply=2),
        to("string"),
    ]
    policy = (
        {"mergeOptions": {"appendSlice": True}}
        if mode is native
        else {"toFieldPath": "AppendArray"}
    )
    each = template(
        USE_SET,
        patch(transforms=transforms),
        patch("spec.list", "spec.list", policy=policy),
        combine("%s", "spec.in", target="spec.list[*]"),
        back("status.conditions[0].type", "status.types[0]"),
        readinessChecks=[check("NonEmpty", "conditions"), check("MatchCondition")],
        connectionDetails=[{"name": "a", "fromFieldPath": "status"}],
    )
    given = request(
        each,
        spec={"in": "s", "list": [1], "crossplane": {}},
        observed=live(status=READY, spec={"list": [2]}),
        patchSets=[{"name": "a", "patches": [patch()]}],
        environment={"patches": [patch()]},
        writeConnectionSecretToRef={"patches": [patch(target="name")]},
    )
    given.context = {ENVIRONMENT: {"a": 1}}
    return copy.deepcopy(given)


@both_modes
@settings(seeded, max_examples=400)
@given(st.data())
def test_a_damaged_request_renders_the_composed_resource_or_says_why_not(mode, data):
    given = busy_request(mode)
    objects = [given.observed.composite.object, given.observed.resources["db"].object]
    places = [slot for each in (given.input, given.context, *objects) for slot in slots(each)]
    paths = st.sampled_from(
        ["", "[*]", "[0]", "a..b", "spec[*][*]", "metadata", "a[9999]", "\ud800"]
    )
    for index in data.draw(st.lists(st.integers(0, len(places) - 1), max_size=2)):
        parent, key = places[index]
        parent[key] = data.draw(values | paths | st.floats())

    response = mode(given)

    assert response.desired.resources or response.reports or not given.input["resources"]
