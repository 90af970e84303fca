import pytest

pytest.register_assert_rewrite("tb.core.scenarios", "tb.core.full_rate")


def pytest_configure(config):
    config.addinivalue_line("markers", "bitstreams: slow tests that place and route a large ECP5 build")
