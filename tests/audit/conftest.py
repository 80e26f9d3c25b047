from tests.api.factories import actions_on, admin, api  # noqa: F401
