"""Every sort of patch, transform and readiness check."""

from conformance.composition.cases import case
from conformance.composition.manifests import (
    XNETWORK,
    combine,
    down,
    formatted,
    instance,
    part,
    ready_template,
    template,
    transform,
    up,
)

VALUES = {
    "text": "Größe <a&b>",
    "word": "eu-west-1",
    "base64": "aGVsbG8=",
    "digits": "-042",
    "decimal": "1.50",
    "yes": "T",
    "cpu": "700m",
    "memory": "1.5Gi",
    "jsonObject": '{"b": 1, "a": [2.5, null, 1e3]}',
    "jsonArray": '[1, "two"]',
    "one": 1,
    "million": 1000000,
    "half": 2.5,
    "tiny": 0.00001,
    "true": True,
    "list": ["a", 1, True],
    "map": {"b": 1, "a": {"c": "<d>"}},
    "empty": "",
}


def _string(kind, **settings):
    return transform("string", type=kind, **settings)


def _convert(to, **settings):
    return transform("convert", toType=to, **settings)


def _math(kind, number):
    return transform("math", type=kind, **{kind[0].lower() + kind[1:]: number})


def _match(**fallback):
    patterns = [
        {"type": "literal", "literal": "eu", "result": "exact"},
        {"type": "regexp", "regexp": "west-[0-9]$", "result": {"zone": 1}},
    ]
    return transform("match", patterns=patterns, **fallback)


_CONVERSIONS = ("ToUpper", "ToLower", "ToBase64", "ToJson", "ToSha1", "ToSha256", "ToAdler32")
_FORMATS = ("%v", "%d", "%s", "%q", "%05.1f", "%x", "%t", "%8v|", "%%", "%s %s")

TRANSFORMS = {
    "strings": {
        **{f"text{c}": ("text", _string("Convert", convert=c)) for c in _CONVERSIONS},
        **{f"map{c}": ("map", _string("Convert", convert=c)) for c in _CONVERSIONS},
        "millionToJson": ("million", _string("Convert", convert="ToJson")),
        "sha512": ("word", _string("Convert", convert="ToSha512")),
        "fromBase64": ("base64", _string("Convert", convert="FromBase64")),
        "trimPrefix": ("word", _string("TrimPrefix", trim="eu-")),
        "trimSuffix": ("million", _string("TrimSuffix", trim="0")),
        "regexp": ("word", _string("Regexp", regexp={"match": "[a-z]+-[0-9]"})),
        "regexpGroup": ("word", _string("Regexp", regexp={"match": "-([a-z]+)-", "group": 1})),
        "join": ("list", _string("Join", join={"separator": ","})),
        "joinWithNothing": ("list", _string("Join", join={"separator": ""})),
        "joinWithTwoCharacters": ("list", _string("Join", join={"separator": ", "})),
    },
    "formats": {
        f"{source}{index}": (source, formatted(fmt))
        for source in ("word", "million", "half", "true", "list", "map")
        for index, fmt in enumerate(_FORMATS)
    },
    "conversions": {
        "digitsToInt": ("digits", _convert("int64")),
        "decimalToFloat": ("decimal", _convert("float64")),
        "textToBool": ("yes", _convert("bool")),
        "cpu": ("cpu", _convert("float64", format="quantity")),
        "memory": ("memory", _convert("float64", format="quantity")),
        "object": (
            "jsonObject",
            _convert("object", format="json"),
            _string("Convert", convert="ToJson"),
        ),
        "array": ("jsonArray", _convert("array", format="json")),
        "millionToText": ("million", _convert("string")),
        "tinyToText": ("tiny", _convert("string")),
        "halfToInt": ("half", _convert("int")),
        "oneToBool": ("one", _convert("bool")),
        "halfToBool": ("half", _convert("bool")),
        "trueToText": ("true", _convert("string")),
        "trueToInt": ("true", _convert("int64")),
        "trueToFloat": ("true", _convert("float64")),
        "asInteger": ("million", _convert("int64"), formatted("%dGi")),
    },
    "choices": {
        "map": ("word", transform("map", **{"eu-west-1": "Ireland"})),
        "mapToNumber": ("word", transform("map", **{"eu-west-1": 2000000}), formatted("%v")),
        "mapToObject": ("word", transform("map", **{"eu-west-1": {"zones": [1, 2]}})),
        "match": ("word", _match()),
        "fallbackValue": ("text", _match(fallbackValue="other")),
        "fallbackToInput": ("text", _match(fallbackTo="Input")),
        "multiply": ("million", _math("Multiply", 3)),
        "multiplyHalf": ("half", _math("Multiply", 3)),
        "clampMin": ("one", _math("ClampMin", 5)),
        "clampMax": ("million", _math("ClampMax", 5), formatted("%d")),
        "clampHalf": ("half", _math("ClampMax", 2)),
    },
}


def _create(play, *templates, values=VALUES, **more):
    composition = play.compose(XNETWORK, *templates, **more)
    return play.apply(instance(XNETWORK, play.name, values=values, compositionRef=composition))


def _copy(source, target, *transforms, **more):
    return down(f"spec.values.{source}", f"spec.values.{target}", *transforms, **more)


@case(XNETWORK, native=True)
def transforms(play):
    tables = dict(TRANSFORMS)
    if not play.is_native:
        replace = _string("Replace", replace={"search": "-", "replace": "_"})
        tables["replacing"] = {"word": ("word", replace)}
    templates = [
        ready_template(
            name, part(), *(_copy(source, target, *how) for target, (source, *how) in table.items())
        )
        for name, table in tables.items()
    ]
    _create(play, *templates)
    play.record("created")


@case(XNETWORK, native=True)
def field_paths(play):
    rules = [{"port": 1, "cidr": ""}, {"port": 2}, {"port": 3, "cidr": "old"}]
    sources = ["spec.values.word", "spec.values.one"]
    paths = ready_template(
        "paths",
        part(values={"rules": rules}),
        down("spec.values.word"),
        down("spec.values.word", "metadata.labels[example.org/zone]"),
        _copy("list[1]", "made.up[2].deep"),
        _copy("map.a", "nested"),
        _copy("empty", "empty"),
        _copy("absent", "skipped"),
        _copy("list[9]", "skippedToo"),
        _copy("word", "rules[*].cidr"),
        combine("%s/%v", sources, "spec.values.combined"),
        combine(
            "%s/%v",
            sources,
            "spec.values.shouted",
            transforms=[_string("Convert", convert="ToUpper")],
        ),
        combine("%s/%s", ["spec.values.word", "spec.values.absent"], "spec.values.notCombined"),
        {"type": "PatchSet", "patchSetName": "common"},
        _copy("word", "overwritten"),
    )
    back = ready_template(
        "back",
        part(size=3),
        up("status.zones[1]", "status.values.zones[0]"),
        up("spec.size", "status.values.doubled", _math("Multiply", 2)),
        combine("%s:%v", ["status.id", "spec.size"], "status.id", type="CombineToComposite"),
        up("status.id", "metadata.labels[learnt]"),
        up("status.id", "metadata.annotations[learnt]"),
        up("status.id", "spec.values.learnt"),
    )
    common = {"name": "common", "patches": [_copy("one", "fromSet"), _copy("one", "overwritten")]}
    values = {name: VALUES[name] for name in ("word", "one", "list", "map", "empty")}
    network = _create(play, paths, back, values=values, patchSets=[common])
    play.record("created")

    back = play.composed(network, "back")
    play.provide(back, id="net-1", zones=["a", "b"])
    play.record("the provider reports")

    play.set_status(back, {"id": None, "zones": None})
    play.record("the provider takes its report back")


@case(XNETWORK, native=True)
def merging(play):
    old = {"both": "old", "zero": 0, "old": 1, "list": [1, 2], "inner": {"both": "old", "old": 1}}
    new = {"both": "new", "zero": 5, "new": 1, "list": [2, 3], "inner": {"both": "new", "new": 1}}
    if play.is_native:
        policies = {
            "keep": {"mergeOptions": {"keepMapValues": True}},
            "force": {"mergeOptions": {"keepMapValues": False}},
        }
    else:
        names = ["Replace", "MergeObjects", "ForceMergeObjects"]
        names += ["MergeObjectsAppendArrays", "ForceMergeObjectsAppendArrays"]
        policies = {name.lower(): {"toFieldPath": name} for name in names}
    templates = [
        ready_template(
            name,
            part(values={"map": old, "list": [1, 2]}),
            _copy("map", "map", policy=policy),
            _copy("list", "list", policy=policy),
        )
        for name, policy in policies.items()
    ]
    if play.is_native:
        appending = _copy("list", "list", policy={"mergeOptions": {"appendSlice": True}})
        templates.append(ready_template("append", part(values={"list": [1, 2]}), appending))
    network = _create(play, *templates, values={"map": new, "list": [2, 3]})
    play.record("created")

    play.patch(network, spec={"values": {"map": {"new": 2}, "list": [4]}})
    play.record("the sources change")


@case(XNETWORK, native=True)
def readiness(play):
    def check(kind, field=None, **settings):
        return {"type": kind, **({"fieldPath": f"status.{field}"} if field else {}), **settings}

    checks = {
        "condition": [check("MatchCondition", matchCondition={"type": "Up", "status": "True"})],
        "false": [check("MatchFalse", "busy")],
        "integer": [check("MatchInteger", "count", matchInteger=3)],
        "non-empty": [check("NonEmpty", "id")],
        "string": [check("MatchString", "state", matchString="up")],
        "true": [check("MatchTrue", "done")],
        "two": [check("NonEmpty", "id"), check("MatchTrue", "done")],
    }
    if not play.is_native:  # the case `integer_check` shows why
        del checks["integer"]
    templates = [template(name, part(), readinessChecks=each) for name, each in checks.items()]
    network = _create(play, *templates, values={})
    play.record("created")

    def report(names, **status):
        for name in checks.keys() & names:
            play.set_status(play.composed(network, name), status)

    first, second = ["condition", "false", "integer"], ["non-empty", "string", "true", "two"]
    report(first, conditions=[{"type": "Up", "status": "False"}], busy=True, count=2)
    report(second, id="", state="up", done=True)
    play.record("the first group fails its checks")

    report(first, conditions=[{"type": "Up", "status": "True"}], busy=False, count=3)
    report(second, id=None, state="down")
    play.record("three of the second group fail")

    report(second, id="x", state="up", done=False)
    play.record("two of the second group fail")

    report(second, done=True)
    play.record("all pass")


@case(XNETWORK)
def integer_check(play):
    check = {"type": "MatchInteger", "fieldPath": "spec.size", "matchInteger": 3}
    _create(play, template("disk", part(size=3), readinessChecks=[check]), values={})
    play.record("created")


@case(XNETWORK)
def environment(play):
    def patch(kind, source, target, *transforms):
        return down(source, target, *transforms, type=kind)

    first = play.patching_step(
        "first",
        environment={
            "patches": [
                patch("FromCompositeFieldPath", "spec.values", "given"),
                combine("%s-%v", ["spec.region", "spec.values.million"], "combined"),
                patch("ToCompositeFieldPath", "combined", "status.values.combined"),
            ]
        },
        resources=[
            ready_template(
                "source",
                part(size=2),
                patch(
                    "FromEnvironmentFieldPath", "given.million", "spec.values.text", formatted("%v")
                ),
                patch("ToEnvironmentFieldPath", "status.id", "learnt"),
                combine("%s/%v", ["status.id", "spec.size"], "pair", type="CombineToEnvironment"),
            )
        ],
    )
    amended = {
        "name": "source",
        "patches": [patch("FromEnvironmentFieldPath", "combined", "spec.values.later")],
        "readinessChecks": [{"type": "None"}],
    }
    reader = ready_template(
        "reader",
        part(),
        patch("FromEnvironmentFieldPath", "given.million", "spec.values.text", formatted("%v")),
        combine("%s+%s", ["learnt", "pair"], "spec.values.both", type="CombineFromEnvironment"),
    )
    second = play.patching_step("second", resources=[amended, reader])
    network = _create(play, values={"million": 1000000}, pipeline=[first, second])
    play.record("created")

    play.provide(play.composed(network, "source"), id="net-1")
    play.record("the provider reports")
