"""The API's page, and the files of pages. All come from the package, so none needs the internet."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

_STATIC = Path(__file__).parent.parent / "static"
# A request picks from this table, and so can never name a path.
_FILES = {
    each.relative_to(_STATIC).as_posix(): each for each in _STATIC.rglob("*") if each.is_file()
}

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def docs() -> Response:
    return FileResponse(_FILES["docs.html"])


@router.get("/static/{name:path}")
async def static(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name])
