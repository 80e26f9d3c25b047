"""Sets fields and conditions in an object's status, unless the object has them already."""

from datetime import UTC, datetime

from ansible.module_utils.basic import AnsibleModule
from kubernetes import config, dynamic
from kubernetes.dynamic.exceptions import ConflictError, DynamicApiError, ResourceNotFoundError

ARGUMENTS = {
    "api_version": {"default": "v1", "aliases": ["api", "version"]},
    "kind": {"required": True},
    "name": {"required": True},
    "namespace": {},
    "status": {"type": "dict", "default": {}},
    "conditions": {"type": "list", "elements": "dict", "default": []},
    "replace": {"type": "bool", "default": False, "aliases": ["force"]},
    "replace_lists": {"type": "bool"},  # lists are always replaced
}
ATTEMPTS = 5


def merged(old, new):
    """Applies `new` to `old` as a JSON merge patch."""
    if not isinstance(new, dict):
        return new
    old = old if isinstance(old, dict) else {}
    kept = {key: value for key, value in old.items() if key not in new}
    return kept | {k: merged(old.get(k), v) for k, v in new.items() if v is not None}


def wanted_status(stored, params):
    fields = dict(params["status"])
    given = [*(fields.pop("conditions", None) or []), *params["conditions"]]
    status = merged({} if params["replace"] else stored, fields)
    before = {each["type"]: each for each in stored.get("conditions") or []}
    after = {} if params["replace"] else dict(before)
    for condition in given:
        holds = str(condition.get("status"))
        if not condition.get("type") or holds not in ("True", "False", "Unknown"):
            raise ValueError("a condition needs a type, and a status of True, False or Unknown")
        old = before.get(condition["type"], {})
        since = old.get("lastTransitionTime") if old.get("status") == holds else None
        now = condition.get("lastTransitionTime") or f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        times = {"status": holds, "lastTransitionTime": since or now}
        after[condition["type"]] = merged({}, condition | times)
    return status | ({"conditions": list(after.values())} if after else {})


def update(resource, params):
    obj = resource.get(name=params["name"], namespace=params["namespace"]).to_dict()
    stored = obj.get("status") or {}
    status = wanted_status(stored, params)
    if status == stored:
        return {"changed": False, "result": obj}
    written = resource.status.replace(body=obj | {"status": status})
    return {"changed": True, "result": written.to_dict()}


def main():
    module = AnsibleModule(ARGUMENTS)
    params = module.params
    try:
        client = dynamic.DynamicClient(config.new_client_from_config())
        resource = client.resources.get(api_version=params["api_version"], kind=params["kind"])
        if "status" not in resource.subresources:
            raise ValueError(f"{params['kind']} has no status subresource")
        for _ in range(ATTEMPTS):
            try:
                module.exit_json(**update(resource, params))
            except ConflictError:
                continue
        module.fail_json(f"{params['name']} was changed during each of {ATTEMPTS} attempts")
    except DynamicApiError as error:
        module.fail_json(error.summary())
    except (ResourceNotFoundError, ValueError) as error:
        module.fail_json(str(error))


if __name__ == "__main__":
    main()
