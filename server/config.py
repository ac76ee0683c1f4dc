"""The settings, each from an environment variable that starts with REMEMBER_."""

import difflib
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ..model.errors import BadInput
from ..model.limits import Limits
from ..stores.embedders import DEFAULT_MODEL

PREFIX = "REMEMBER_"


def _web_address(text: str) -> str:
    if not text.lower().startswith(("http://", "https://")):
        raise ValueError("it must start with http:// or https://")
    AnyHttpUrl(text)
    return text


def _grpc_address(text: str) -> str:
    """It may also start with grpc:// or grpcs://, or with the host."""
    _web_address(re.sub("^grpc", "http", text) if "://" in text else f"http://{text}")
    return text


def _public_address(text: str) -> str:
    url = AnyHttpUrl(_web_address(text))
    if url.query is not None or url.fragment is not None or url.username or url.password:
        raise ValueError("write it as https://memory.example.org, with no query, fragment or user")
    if (address := str(url).rstrip("/")).endswith("/mcp"):
        raise ValueError("it is the address of the whole server, so leave out /mcp")
    return address


def _names(pattern: str, example: str) -> BeforeValidator:
    """A list with commas or spaces. An item that no header could ever equal is refused."""

    def split(value: object) -> object:
        if not isinstance(value, str):
            return value
        names = [name.rstrip("/") for name in value.lower().replace(",", " ").split()]
        for name in names:
            if name != "*" and not re.fullmatch(pattern, name):
                raise ValueError(f"write each as {example}, with commas between, and not as {name!r}")
        return names

    return BeforeValidator(split)


Folder = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]
WebAddress = Annotated[str, AfterValidator(_web_address)]
GrpcAddress = Annotated[str, AfterValidator(_grpc_address)]
Hosts = Annotated[list[str], NoDecode, _names(r"[\w.-]+|\[?[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*]?", "memory.example.org")]
Origins = Annotated[list[str], NoDecode, _names(r"null|[\w+.-]+://[\w.:\[\]-]+", "https://app.example.org")]
LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)]


class Settings(BaseSettings, Limits):  # pyright: ignore[reportIncompatibleVariableOverride]
    """docs/settings.md describes each, and a test holds it to that."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, allow_inf_nan=False)

    data_dir: Folder = Field(default_factory=lambda: user_data_path("remember", appauthor=False))
    memory_budget_mb: PositiveInt = 1024
    embedding_model: str = DEFAULT_MODEL
    embedding_url: WebAddress | None = None
    embedding_api_key: SecretStr | None = None
    llm_url: WebAddress | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    rerank_model: str | None = None
    weaviate_url: WebAddress | None = None
    weaviate_grpc_url: GrpcAddress | None = None
    weaviate_api_key: SecretStr | None = None
    firestore_project: str | None = None
    firebase_project: str | None = None
    deadline_seconds: PositiveFloat = 10
    development: bool = False
    rate_limit: NonNegativeFloat = 200
    public_url: Annotated[str, AfterValidator(_public_address)] | None = None
    allowed_hosts: Hosts = Field(default_factory=list)
    cors_origins: Origins = Field(default_factory=list)
    log_level: LogLevel = "info"

    @model_validator(mode="before")
    @classmethod
    def _trimmed(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A value from a file often brings its line's end along. An empty one counts as not set."""
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in trimmed.items() if value != ""}


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = {str(each["loc"][0]).upper(): each["msg"].removeprefix("Value error, ") for each in error.errors()}
        raise BadInput("; ".join(f"{PREFIX}{name}: {fault}" for name, fault in faults.items())) from None


def misspelt_settings() -> list[str]:
    """Other unknown names pass in silence: Kubernetes, for one, sets REMEMBER_PORT for a service of that name."""
    known = [name.upper() for name in Settings.model_fields]
    given = [name.upper().removeprefix(PREFIX) for name in os.environ if name.upper().startswith(PREFIX)]
    return [
        f"{PREFIX}{name} is not a setting, and is ignored. Did you mean {PREFIX}{meant}?"
        for name in given
        if name not in known
        for meant in difflib.get_close_matches(name, known, 1, 0.8)
    ]
