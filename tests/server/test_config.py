"""Settings as people write them."""

from pathlib import Path

import pytest

from remember.model.errors import BadInput
from remember.server.config import load_settings, misspelt_settings


@pytest.mark.parametrize(
    ("name", "given", "read"),
    [
        ("log_level", "INFO", "info"),
        ("data_dir", "~/notes\r", Path.home() / "notes"),
        ("weaviate_url", " \n", None),
        ("weaviate_url", "http://weaviate:8080\r", "http://weaviate:8080"),
        ("weaviate_grpc_url", "weaviate:50051", "weaviate:50051"),
        ("weaviate_grpc_url", "grpcs://[::1]:443", "grpcs://[::1]:443"),
        ("cors_origins", "https://App.example/, http://[::1]:5173", ["https://app.example", "http://[::1]:5173"]),
        ("allowed_hosts", "Memory.example ::1 *", ["memory.example", "::1", "*"]),
    ],
)
def test_a_setting_is_read_as_it_was_meant(monkeypatch, name, given, read):
    monkeypatch.setenv(f"REMEMBER_{name.upper()}", given)
    assert getattr(load_settings(), name) == read


def test_a_secret_loses_its_lines_end(monkeypatch):
    monkeypatch.setenv("REMEMBER_WEAVIATE_API_KEY", "secret\n")
    assert load_settings().weaviate_api_key.get_secret_value() == "secret"


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("MAX_DEPTH", "deep"),
        ("RATE_LIMIT", "inf"),
        ("WEAVIATE_URL", "localhost:8080"),
        ("WEAVIATE_URL", "http://localhost:80800"),
        ("WEAVIATE_GRPC_URL", "localhost:grpc"),
        ("EMBEDDING_URL", "localhost:11434/v1"),
        ("CORS_ORIGINS", '["https://app.example"]'),
        ("CORS_ORIGINS", "app.example"),
        ("CORS_ORIGINS", "https://app.example/notes"),
        ("ALLOWED_HOSTS", "memory.example:8000"),
        ("ALLOWED_HOSTS", "*.example"),
    ],
)
def test_a_setting_that_cannot_work_is_named(monkeypatch, name, given):
    monkeypatch.setenv(f"REMEMBER_{name}", given)
    with pytest.raises(BadInput, match=f"^REMEMBER_{name}: [^;]*$"):
        load_settings()


def test_a_misspelt_name_is_pointed_out(monkeypatch):
    for name in ("DATADIR", "PORT", "SERVICE_HOST", "MAX_DEPTH"):
        monkeypatch.setenv(f"REMEMBER_{name}", "1")
    assert misspelt_settings() == ["REMEMBER_DATADIR is not a setting, and is ignored. Did you mean REMEMBER_DATA_DIR?"]
