from tests.browser import browser, serve, visit  # noqa: F401
