import pytest

from tests.support.qbittorrent import QBittorrent, find_binary


@pytest.fixture
def real_qbittorrent(tmp_path):
    """The system's version. What differs between versions is in the contract suite."""
    with QBittorrent(find_binary("system"), tmp_path / "qbittorrent") as running:
        yield running


@pytest.fixture(params=["builtin", "qbittorrent"])
def either(request, server):
    """A server, not started yet, set up for each kind of client."""
    server.qbittorrent = None
    if request.param == "qbittorrent":
        server.qbittorrent = request.getfixturevalue("real_qbittorrent")
        server.configure(qbittorrent=server.qbittorrent.settings())
    return server
