import pytest

from tests.server.clients import api, launch, send
from tests.server.fixtures import ladder_install, served_install  # noqa: F401


@pytest.fixture(scope="session")
def _processes(served_install):  # noqa: F811
    first = launch(served_install)
    with first, launch(served_install) as second:
        yield first.controller, second


@pytest.fixture
def controllers(_processes):
    """Two pysc2 controllers, each with a server of its own in the status `launched`."""
    yield _processes
    for controller in _processes:
        if controller.status.value == api.init_game:
            controller.join_game(api.RequestJoinGame(race="Protoss", options={}))
        send(controller, leave_game={})
        controller.ping()


@pytest.fixture
def controller(controllers):
    return controllers[0]
