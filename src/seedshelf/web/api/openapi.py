"""What FastAPI cannot work out about the API by itself."""

from typing import Any

from fastapi import FastAPI

from seedshelf.web.problems import MEDIA_TYPE, Problem

_PROBLEM = {
    "description": "A problem document with a stable `code`",
    "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}
PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": _PROBLEM, "503": _PROBLEM}


def describe_security(app: FastAPI) -> None:
    """The key is checked by the gate, in front of every route."""
    generate = app.openapi

    def with_security() -> dict[str, Any]:
        schema = generate()
        schema.setdefault("components", {})["securitySchemes"] = {
            "bearer": {"type": "http", "scheme": "bearer"},
            "header": {"type": "apiKey", "in": "header", "name": "X-Api-Key"},
        }
        schema["security"] = [{"bearer": []}, {"header": []}]
        return schema

    app.openapi = with_security  # type: ignore[method-assign]
