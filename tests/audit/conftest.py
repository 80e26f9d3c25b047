from tests.api.cast import actions_on, admin, api  # noqa: F401
