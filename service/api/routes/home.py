"""The page at `/`, where a person drops a graph and sees it before and after."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

router = APIRouter(include_in_schema=False)


@router.get("/")
def home(request: Request) -> HTMLResponse:
    # Imported here, so that a server whose page nobody opens does not load them.
    from partitioner.formats.outputs import OUTPUTS
    from partitioner.passes.pipelines import PIPELINES
    from partitioner.picture.page import security_policy, service_page

    page = service_page(list(PIPELINES), list(OUTPUTS), bool(request.app.state.settings.tokens))
    policy = f"{security_policy(is_served=True)}; frame-ancestors 'none'"
    return HTMLResponse(page, headers={"Content-Security-Policy": policy})
