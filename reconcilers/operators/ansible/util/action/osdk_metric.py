"""Returns a metric to the operator, which logs it."""

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {"changed": False, "metric": self._task.args}
