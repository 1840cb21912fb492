"""The catalog of passes."""

from fastapi import APIRouter, Depends

from service.api.intake import require_token
from service.api.models import Catalog, build_catalog

router = APIRouter(prefix="/v1", dependencies=[Depends(require_token)])


@router.get("/passes")
def passes() -> Catalog:
    """Lists the passes, with their manuals and options, and the named pipelines."""
    return build_catalog()
