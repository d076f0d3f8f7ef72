"""Health and metrics."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from seedshelf.web.api.openapi import PROBLEMS
from seedshelf.web.problems import problem
from seedshelf.web.site import site_of

router = APIRouter(responses=PROBLEMS)


@router.get("/healthz", openapi_extra={"security": []})
async def health(request: Request) -> Response:
    """200 while the worker is ticking, whatever the torrent client does."""
    if site_of(request).worker_is_alive():
        return JSONResponse({"status": "ok"})
    return problem(
        503, "worker_dead", "The worker has stopped. See the log, and restart seedshelf."
    )


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    site = site_of(request)
    return Response(await site.metrics.render(site.services), media_type=CONTENT_TYPE_LATEST)
