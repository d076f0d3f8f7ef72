"""Logged-in calls to the Web API, in both generations of its replies."""

import asyncio
from typing import Any

import httpx2

from seedshelf.clients.http import Endpoint
from seedshelf.clients.qbittorrent.logins import LoginBudget
from seedshelf.domain.errors import Unavailable
from seedshelf.domain.text import say


class Session:
    def __init__(
        self,
        url: str,
        budget: LoginBudget,
        *,
        username: str | None = None,
        password: str | None = None,
        api_key: str | None = None,
        verify_tls: bool = True,
        timeout: float = 30,
    ) -> None:
        # qBittorrent refuses a Host with a port other than its own, as behind a remapped
        # container port. It accepts one with no port.
        headers = {"Host": httpx2.URL(url).copy_with(port=None).netloc.decode()}
        if api_key:
            headers["Authorization"] = f"Bearer {api_key}"
        self.endpoint = Endpoint(
            "qBittorrent", f"{url}/api/v2/", headers=headers, timeout=timeout, verify=verify_tls
        )
        self.budget = budget
        self._form = {"username": username or "", "password": password or ""}
        self._has_key = bool(api_key)
        self._logins = 0
        self._logging_in = asyncio.Lock()

    async def call(self, method: str, path: str, **options: Any) -> httpx2.Response:
        logins = self._logins
        try:
            response = await self.endpoint.request(method, path, **options)
        except Unavailable as error:
            if error.code == "refused":
                self.budget.reset()
            raise
        if response.status_code == 403:
            async with self._logging_in:
                if logins == self._logins:
                    await self._log_in()
            response = await self.endpoint.request(method, path, **options)
        if response.status_code == 401:
            text = say(
                "qBittorrent answered 401. Add this host name to “Server domains” in its Web UI"
                " options, and check any proxy in front of it."
            )
            raise Unavailable("login_refused", text)
        return response

    async def _log_in(self) -> None:
        if self._has_key:
            text = say(
                "qBittorrent refused the API key. Check qbittorrent.api_key; before version 5.2,"
                " use qbittorrent.username and qbittorrent.password instead."
            )
            raise Unavailable("login_refused", text)
        if not self._form["username"]:
            text = say(
                "qBittorrent needs a login. Set qbittorrent.username and qbittorrent.password."
            )
            raise Unavailable("login_refused", text)
        if not self.budget.allows_attempt():
            raise _refused()
        self.endpoint.http.cookies.clear()
        response = await self.endpoint.request("POST", "auth/login", data=self._form)
        if response.status_code == 204 or (response.is_success and response.text == "Ok."):
            self._logins += 1
            self.budget.reset()
            return
        if response.status_code not in (401, 403) and response.text != "Fails.":
            raise self.endpoint.unexpected(response)
        self.budget.refused()
        if response.status_code == 403:
            text = say(
                "qBittorrent has banned this address after failed logins. Restart qBittorrent, or"
                " wait for an hour."
            )
            raise Unavailable("login_refused", text)
        raise _refused()


def _refused() -> Unavailable:
    text = say(
        "qBittorrent refused the login. Correct qbittorrent.username and qbittorrent.password and"
        " restart seedshelf, or correct them in qBittorrent and restart that. Further attempts are"
        " held back, so that this address is not banned."
    )
    return Unavailable("login_refused", text)
