import re

import httpx2
import pytest

from seedshelf.services.metrics import Metrics
from seedshelf.web.application import create_application
from seedshelf.web.site import Site
from tests.support.browser import PASSWORD


@pytest.fixture
def visit(world):
    """Gives an HTTP client of the real application, with the simulated world behind it."""

    def visit(public_url=None, is_alive=lambda: True, address="127.0.0.1", **options):
        app = create_application(Site(world.services, Metrics(), is_alive, "the-key", public_url))
        transport = httpx2.ASGITransport(app, client=(address, 1))
        return httpx2.AsyncClient(transport=transport, base_url="http://nas", **options)

    return visit


@pytest.fixture
def api(visit):
    client = visit(headers={"Authorization": "Bearer the-key"})
    client.base_url = "http://nas/api/v1/"
    return client


@pytest.fixture
async def person(world, visit):
    """Logged in. `submit` posts a form as a page would."""
    await world.services.account.set_password(PASSWORD)
    client = visit(follow_redirects=True)
    home = await client.post("/login", data={"password": PASSWORD})
    client.csrf = re.search(r'name="csrf" value="(\w+)"', home.text)[1]
    client.submit = lambda path, files=None, **fields: client.post(
        path, data={"csrf": client.csrf, **fields}, files=files
    )
    return client
