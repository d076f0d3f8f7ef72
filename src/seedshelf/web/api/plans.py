"""Reading and correcting a download's plan."""

from fastapi import APIRouter, Request

from seedshelf.services.patch import Patch
from seedshelf.services.plan_document import PlanDocument
from seedshelf.web.api.openapi import PROBLEMS
from seedshelf.web.site import services_of

router = APIRouter(prefix="/api/v1/downloads", responses=PROBLEMS)


@router.get("/{id}/plan")
async def get_plan(request: Request, id: int) -> PlanDocument:
    record = await services_of(request).review.get(id)
    return PlanDocument.of(record.plan, record.approved)


@router.patch("/{id}/plan")
async def correct_plan(request: Request, id: int, patch: Patch) -> PlanDocument:
    """Plans the whole torrent again, and answers with the new targets."""
    record = await services_of(request).review.correct(id, patch, request.state.actor)
    return PlanDocument.of(record.plan, record.approved)
