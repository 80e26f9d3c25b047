"""A function server, written with Crossplane's SDK as anybody's would be."""

import asyncio
import datetime
import sys

import grpc
from crossplane.function import resource, response, runtime
from crossplane.function.proto.v1 import run_function_pb2 as fn
from crossplane.function.proto.v1 import run_function_pb2_grpc as service
from crossplane.function.proto.v1beta1 import run_function_pb2_grpc as beta_service

ENVIRONMENT = "apiextensions.crossplane.io/environment"


class Runner(service.FunctionRunnerServiceServicer):
    """Does what its input's `do` says."""

    async def RunFunction(self, request, context):
        answer = response.to(request, ttl=datetime.timedelta(seconds=7.5))
        match resource.struct_to_dict(request.input).get("do"):
            case "compose":
                compose(request, answer)
            case "copy":
                data = {"tier": request.context[ENVIRONMENT]["tier"]}
                child = {"apiVersion": "v1", "kind": "ConfigMap", "data": data}
                resource.update(answer.desired.resources["copy"], child)
            case "fail":
                response.fatal(answer, "out of stock")
            case "crash":
                raise RuntimeError("a bug")
            case "divide":
                answer.context["ratio"] = float("inf")
            case "hang":
                await asyncio.Event().wait()
        return answer


def compose(request, answer):
    old_name = answer.requirements.extra_resources["old"]
    old_name.api_version, old_name.kind, old_name.match_name = "v1", "ConfigMap", "prices"
    response.require_resources(answer, "new", "v1", "ConfigMap", match_labels={"list": "prices"})
    if "new" not in request.required_resources:
        return
    till = answer.desired.resources["till"]
    spec = resource.struct_to_dict(request.observed.composite.resource)["spec"]
    resource.update(till, {"apiVersion": "a.org/v1", "kind": "Till", "spec": spec})
    till.ready = fn.READY_TRUE
    answer.context["prices"] = [
        request.extra_resources["old"].items[0].resource["data"]["tea"],
        request.required_resources["new"].items[0].resource["data"]["tea"],
    ]
    details = answer.desired.composite.connection_details
    details.update(request.credentials["api"].credential_data.data)
    details.update(request.observed.resources["till"].connection_details)
    answer.results.add(message="odd", reason="Odd", target=fn.TARGET_COMPOSITE_AND_CLAIM)
    answer.conditions.add(type="Open", status=fn.STATUS_CONDITION_TRUE, reason="Morning")


async def serve(folder):
    """Prints the ports: plaintext, mutual TLS, v1beta1 alone, and no function at all."""
    current, beta, other = (grpc.aio.server() for _ in range(3))
    service.add_FunctionRunnerServiceServicer_to_server(Runner(), current)
    beta_service.add_FunctionRunnerServiceServicer_to_server(
        runtime.BetaFunctionRunner(Runner()), beta
    )
    ports = [
        current.add_insecure_port("127.0.0.1:0"),
        current.add_secure_port("127.0.0.1:0", runtime.load_credentials(folder)),
        beta.add_insecure_port("127.0.0.1:0"),
        other.add_insecure_port("127.0.0.1:0"),
    ]
    await asyncio.gather(current.start(), beta.start(), other.start())
    print(*ports, flush=True)
    await asyncio.to_thread(sys.stdin.read)  # ends with the tests, however they end
    await asyncio.gather(current.stop(0), beta.stop(0), other.stop(0))


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1]))
