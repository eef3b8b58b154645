"""The page's server. It answers on loopback, under a secret path, and only to the page."""

import logging
import secrets
import signal
import sys
from collections.abc import Callable
from typing import Literal

from flask import Blueprint, Flask, Response, abort, request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from werkzeug.serving import BaseWSGIServer, make_server

from ..errors import NamesakeError
from ..records import Entity
from .search import id_for
from .session import Session
from .views import Json, Views

_HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_SWITCH_INTERVAL = 0.0005
"""Seconds that a request waits for the refitting thread, whenever it needs the interpreter."""


class _NewEntity(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: str = Field(min_length=1)
    id: str = ""
    description: str = ""


class _Submission(BaseModel):
    number: int
    asked: Literal["random", "chosen"]
    entity: str | _NewEntity | None
    bounds: tuple[int, int] | None = None
    others: list[int] = []


def serve(session: Session, port: int, announce: Callable[[str], None]) -> None:
    """Serve until the user stops the command or closes its terminal, and then save the pipeline."""
    server, address = listen(session, port)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP"):
            signal.signal(stop, signal.default_int_handler)
    with session.learning():
        announce(address)
        server.serve_forever()  # It returns at a KeyboardInterrupt.


def listen(session: Session, port: int = 0) -> tuple[BaseWSGIServer, str]:
    """A server that is yet to be run, and the page's address. The port 0 is any free one."""
    secret = secrets.token_urlsafe(16)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(_HOST, port, _app(session, secret), threaded=True)
    return server, f"http://{_HOST}:{server.port}/{secret}/"


def _app(session: Session, secret: str) -> Flask:
    app = Flask(__name__, static_folder="page", static_url_path=f"/{secret}")
    app.config.update(TRUSTED_HOSTS=[_HOST, "localhost"], MAX_CONTENT_LENGTH=1 << 20)
    app.add_url_rule(f"/{secret}/", "page", lambda: app.send_static_file("index.html"))
    app.register_blueprint(_api(session), url_prefix=f"/{secret}/api")

    @app.before_request
    def refuse_other_sites() -> None:
        if request.origin not in (None, request.host_url.removesuffix("/")):
            abort(403)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.path.endswith(".js") and response.status_code == 200:
            response.mimetype = "text/javascript"  # Some Windows registries say text/plain.
        return response

    @app.errorhandler(NamesakeError)
    @app.errorhandler(ValidationError)
    def explain(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, 400

    return app


def _api(session: Session) -> Blueprint:
    api, views = Blueprint("api", __name__), Views(session)
    api.get("/state")(views.state)
    api.get("/progress")(views.progress)

    def checked(number: int) -> int:
        return number if 0 <= number < len(session.pool) else abort(404)

    @api.get("/evidence/<int:number>")
    def evidence(number: int) -> Json:
        return views.evidence(checked(number))

    @api.get("/search")
    def search() -> Json:
        return views.search(request.args.get("words", ""))

    @api.post("/answer")
    def answer() -> Json:
        given = _Submission.model_validate(request.get_json())
        new = given.entity
        session.answer(
            (checked(given.number), given.asked),
            Entity(new.id or id_for(new.name), new.name, description=new.description)
            if isinstance(new, _NewEntity)
            else new,
            bounds=given.bounds,
            others=[checked(other) for other in given.others],
        )
        return views.state()

    @api.post("/undo")
    def undo() -> Json:
        request.get_json()  # A form cannot send JSON.
        session.undo()
        return views.state()

    return api
