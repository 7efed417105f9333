from tests.support.audit import audit  # noqa: F401 (a fixture)
