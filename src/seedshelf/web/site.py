"""What the routes are given."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from seedshelf.services.metrics import Metrics
from seedshelf.services.services import Services

WEB = "web"
"""The actor behind a web login."""


@dataclass(frozen=True)
class Site:
    services: Services
    metrics: Metrics
    worker_is_alive: Callable[[], bool]
    api_key: str
    public_url: str | None = None
    language: str = "en"

    @property
    def prefix(self) -> str:
        """The path that a reverse proxy serves us under."""
        return urlsplit(self.public_url or "").path.rstrip("/")


def is_page(request: HTTPConnection) -> bool:
    return not request.scope["path"].startswith(("/api/", "/metrics", "/healthz"))


def site_of(request: HTTPConnection) -> Site:
    site: Site = request.app.state.site
    return site


def services_of(request: HTTPConnection) -> Services:
    return site_of(request).services
