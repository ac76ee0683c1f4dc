"""The HTTP application. Every module of `routes/` adds its `router`, and its `lifespan` if it has one."""

import gc
import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import structlog
from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response

from .. import __version__
from ..fairness.scheduling import fair_scheduling
from ..gql.schema import schema_for
from ..model.built_in import BUILT_IN
from ..model.errors import RememberError, Unauthenticated
from ..resolvers.core.embedding import load_model
from ..resolvers.core.services import Services
from . import routes
from .auth import Authenticator
from .bodies import error_response
from .config import Settings, load_settings
from .flow_control import FlowControlMiddleware
from .logs import configure_logs
from .oauth.addresses import challenge
from .origin import OriginMiddleware
from .telemetry import TelemetryMiddleware
from .wiring import open_services

# FastAPI would look for an OpenTelemetry provider at each request, and give it paths, which may hold a user's words.
NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False}


@asynccontextmanager
async def _failure_logged() -> AsyncIterator[None]:
    try:
        yield
    except Exception as error:
        cause = error.message if isinstance(error, RememberError) else None
        structlog.get_logger().exception("the server could not start or stop", cause=cause)
        raise


def create_app(settings: Settings, services: Services | None = None) -> FastAPI:
    """Without `services`, the application opens those of the settings while it runs."""
    modules = [
        importlib.import_module(each.name) for each in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}.")
    ]

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with _failure_logged(), AsyncExitStack() as stack:
            stack.enter_context(fair_scheduling())
            app.state.authenticator = Authenticator(
                services or await stack.enter_async_context(open_services(settings)), settings
            )
            # So that no first request waits for the model, the schema or the index.
            await load_model(app.state.authenticator.services)
            schema_for(app.state.authenticator.services.catalog.built_in)
            app.state.authenticator.services.index.prepare()
            for module in modules:
                if hasattr(module, "lifespan"):
                    await stack.enter_async_context(module.lifespan(app))
            yield

    app = FastAPI(title="Remember", version=__version__, lifespan=lifespan, openapi_url=None, telemetry=NO_TELEMETRY)
    app.state.settings = settings
    # Routes are tried in turn, and most requests are for GraphQL.
    for module in sorted(modules, key=lambda each: not each.__name__.endswith(".graphql")):
        app.router.routes.extend(module.router.routes)

    # The last that is added is the first to see a request.
    app.add_middleware(FlowControlMiddleware)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
            allow_headers=["*"],
            allow_credentials=True,  # Cookies carry a location and a locale, and never a credential.
            expose_headers=["x-request-id", "retry-after", "mcp-session-id", "www-authenticate"],
        )
    app.add_middleware(OriginMiddleware, settings)
    app.add_middleware(TelemetryMiddleware)

    @app.exception_handler(RememberError)
    async def refuse(request: Request, error: RememberError) -> Response:
        response = error_response(error)
        if isinstance(error, Unauthenticated) and request.scope["path"] == "/mcp":
            response.headers["www-authenticate"] = challenge(request)
        return response

    return app


def app_from_environment() -> FastAPI:
    """What each worker process runs."""
    settings = load_settings()
    configure_logs(settings.log_level)
    app = create_app(settings)
    schema_for(BUILT_IN)
    gc.freeze()  # The schema lives as long as the process, so no collection need walk it again.
    return app
