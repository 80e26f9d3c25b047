"""Returns a period to the operator, which reconciles the object again after it."""

from ansible.module_utils.basic import AnsibleModule

if __name__ == "__main__":
    module = AnsibleModule({"time": {"required": True}}, supports_check_mode=True)
    module.exit_json(period=module.params["time"])
