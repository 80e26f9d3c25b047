import base64
import copy
import datetime

import pytest

from reconcilers import CustomCondition, Report, Requirement, Resource, Response, State
from reconcilers.composition.rendering.render import RenderError, render
from reconcilers.composition.rendering.sources import ClusterSources, FileSources
from tests.reconcilers.composition.functions.builders import (
    composition,
    making,
    run,
    shop,
    step,
    thing,
)

PASSWORD = "correct-horse"
SECRET = thing("Secret", name="cloud", namespace="admin") | {
    "data": {"key": base64.b64encode(PASSWORD.encode()).decode()}
}
CREDENTIALS = [
    {"name": "api", "source": "Secret", "secretRef": {"namespace": "admin", "name": "cloud"}}
]


def answering(**fields):
    return lambda request: Response(request.desired, request.context, **fields)


def requiring(wanted):
    def ask(request):
        context = {"found": [it["metadata"] for it in request.required.get("it", [])]}
        return Response(request.desired, context, requirements={"it": wanted})

    return ask


def test_a_step_gets_the_last_ones_work_and_an_untouched_observed_state():
    composite = shop({"size": 1})
    before, seen = copy.deepcopy(composite), []

    def first(request):
        request.observed.composite.object["spec"]["size"] = 99
        request.context["note"] = "hello"
        return making(a=thing(), b=thing())(request)

    def second(request):
        seen.extend([request.observed.composite.object["spec"], request.context])
        return Response(State(resources={"b": request.desired.resources["b"]}))

    rendering = run(composite=composite, first=first, second=second)
    assert seen == [{"size": 1}, {"note": "hello"}]
    assert (list(rendering.resources), rendering.context) == (["b"], {})
    assert composite == before


def test_the_shortest_positive_ttl_wins():
    steps = {f"s{n}": answering(ttl=ttl) for n, ttl in enumerate([60, 0, 5, None, -1, 30])}
    assert run(**steps).ttl == 5


def test_a_fatal_result_stops_the_pipeline_and_keeps_what_was_said():
    quota = CustomCondition("Quota", "False", "Spent")
    with pytest.raises(RenderError, match=r'^pipeline step "two": no room left$') as caught:
        run(
            one=answering(reports=[Report("warning", "nearly full")]),
            two=answering(reports=[Report("fatal", "no room\nleft")], conditions=[quota]),
            three=lambda request: pytest.fail("ran after a fatal result"),
        )
    assert [it.message for it in caught.value.reports] == ['pipeline step "one": nearly full']
    assert caught.value.conditions == [quota]


def test_functions_set_their_own_conditions_but_not_ours():
    def setting(status):
        types = ("Ready", "Synced", "Healthy", "UpToDate", "Responsive", "Billed")
        return answering(conditions=[CustomCondition(it, status, "So") for it in types])

    rendering = run(one=setting("False"), two=setting("True"))
    assert rendering.conditions == [CustomCondition("Billed", "True", "So")]


def test_only_a_function_makes_a_composed_resource_ready_and_its_word_on_the_composite_wins():
    live = thing(name="a", fields={"status": {"conditions": [{"type": "Ready", "status": "True"}]}})
    waiting = run(observed={"a": Resource(live)}, make=making(a=thing()))
    assert waiting.readiness().message == "Unready resources: a"
    many = run(make=making(**{name: thing() for name in "edcba"}))
    assert many.readiness().message == "Unready resources: a, b, c, and 2 more"
    assert run(make=making()).readiness().status is True
    waiting.composite.ready = True
    assert waiting.readiness().status is True


def test_requirements_that_never_settle_are_an_error():
    calls = []

    def restless(request):
        calls.append(Requirement("v1", "ConfigMap", f"n{len(calls)}"))
        return Response(request.desired, requirements={"it": calls[-1]})

    with pytest.raises(RenderError, match="still changing after 5 repeats"):
        run(restless=restless)
    assert len(calls) == 6


def test_a_steps_own_requirements_arrive_with_the_first_call():
    wanted = {"requirementName": "it", "apiVersion": "v1", "kind": "Secret", "name": "cloud"}
    seen = []

    def look(request):
        seen.append(request.required)
        return request.response()

    declared = step("look", requirements={"requiredResources": [wanted | {"namespace": "admin"}]})
    run(declared, composite=shop(namespace="tenant"), objects=[SECRET], look=look)
    assert seen == [{"it": [SECRET]}]


def test_a_tenants_composite_cannot_ask_for_anothers_secret():
    ask = requiring(Requirement("v1", "Secret", "cloud", namespace="admin"))
    assert run(objects=[SECRET], ask=ask).context["found"] == [SECRET["metadata"]]
    with pytest.raises(RenderError, match="in tenant cannot require Secrets in admin"):
        run(composite=shop(namespace="tenant"), objects=[SECRET], ask=ask)


@pytest.mark.parametrize("how", ["raise", "fatal", "warning", "condition"])
def test_credentials_reach_the_function_and_no_message(how):
    def careless(request):
        text = f"bad key {request.credentials['api']['key'].decode()}"
        if how == "raise":
            raise ValueError(text)
        if how == "condition":
            return answering(conditions=[CustomCondition("Key", "False", "Bad", text)])(request)
        return answering(reports=[Report(how, text)])(request)

    try:
        done = run(step("careless", credentials=CREDENTIALS), objects=[SECRET], careless=careless)
        said = (done.reports or done.conditions)[0].message
    except RenderError as error:
        said = str(error)
    assert said.endswith("bad key [redacted]")


def test_missing_credentials_are_named():
    with pytest.raises(RenderError, match="api are in Secret admin/cloud, which does not exist"):
        run(step("one", credentials=CREDENTIALS), one=making())


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda request: None, "returned NoneType, not a Response"),
        (lambda request: request.input["size"], "raised KeyError: 'size'"),
        (making(a=thing(fields={"data": {"at": datetime.date.min}})), "not JSON"),
        (making(a=None), "not a Resource"),
        (lambda request: Response(State(resources={"a": thing()})), "not a Resource"),
        (lambda request: Response(State(Resource(connection={"a": "text"}))), "not bytes"),
    ],
)
def test_a_faulty_function_is_an_error_that_names_its_step(function, message):
    with pytest.raises(RenderError, match=f'^pipeline step "faulty": .*{message}'):
        run(faulty=function)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (composition(step("a"), environment={"defaultData": {"a": 1}}), "^spec.environment was"),
        (composition(mode="Pipeline", pipeline=[]), "^spec.pipeline: .*at least 1"),
        (composition(), "needs spec.resources, or spec.pipeline"),
        (composition(step("a"), mode="Resources"), "needs spec.resources"),
        (composition(step("a"), mode="pipeline"), "must be Pipeline or Resources"),
        (composition(step("a"), step("a")), '2 steps of the pipeline are named "a"'),
        (composition({"step": "a"}), r"^spec.pipeline\[0\].functionRef: Field required"),
        (composition(step("a"), compositeTypeRef={"kind": "XBank"}), "is XBank"),
    ],
)
def test_a_composition_that_cannot_be_used_never_renders_as_empty(given, message):
    with pytest.raises(RenderError, match=message):
        render(Resource(shop()), given, {}, FileSources())


def test_requirements_are_read_from_a_cluster(cluster):
    mine, theirs = cluster.namespace(), cluster.namespace()
    for namespace in (mine, theirs):
        config = thing(name="prices", namespace=namespace, labels={"shop": mine})
        cluster.client.create(cluster.kind_of(config), config)

    def found(wanted, **metadata):
        sources = ClusterSources(cluster.client)
        sources.function = lambda name, input: requiring(wanted)
        rendering = render(Resource(shop(**metadata)), composition(step("ask")), {}, sources)
        return {it.get("namespace") or it["name"] for it in rendering.context["found"]}

    by_label = Requirement("v1", "ConfigMap", labels={"shop": mine})
    assert found(by_label) == {mine, theirs}
    assert found(by_label, namespace=mine) == {mine}
    assert found(Requirement("v1", "ConfigMap", "prices"), namespace=mine) == {mine}
    elsewhere = Requirement("v1", "ConfigMap", "prices", namespace=theirs)
    assert found(elsewhere, namespace=mine) == {theirs}
    assert found(Requirement("v1", "Namespace", theirs), namespace=mine) == {theirs}
    assert found(Requirement("v1", "ConfigMap", "absent"), namespace=mine) == set()
    for wanted, message in [
        (Requirement("v1", "ConfigMap", "prices"), "without a namespace"),
        (Requirement("v1", "Unicorn", "one"), "has no kind Unicorn"),
        (Requirement("v1", "ConfigMap", labels={"shop": "a,b"}), "not a valid label"),
    ]:
        with pytest.raises(RenderError, match=message):
            found(wanted)
    with pytest.raises(RenderError, match="there is no Function named absent: create it"):
        render(Resource(shop()), composition(step("absent")), {}, ClusterSources(cluster.client))
