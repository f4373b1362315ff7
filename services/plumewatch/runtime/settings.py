"""Every setting. docs/services.md describes them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from plumewatch.errors import InputError

Port = Annotated[int, Field(ge=1, le=65535)]


def beside_site_file(path: Path, info: ValidationInfo) -> Path:
    try:
        return Path((info.context or {}).get("folder", "")) / path.expanduser()
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is no user's home") from None


class SiteSettings(BaseModel):
    """The settings that hold no secret, and so may also stand in the site file."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    host: str = "127.0.0.1"
    http_port: Port = 8080
    grpc_port: Port = 50051
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    credentials_file: FilePath | None = None
    tls_cert_file: FilePath | None = None
    tls_key_file: FilePath | None = None
    tls_ca_file: FilePath | None = None
    uploads_mb: int = Field(128, ge=64)
    max_calls: int = Field(4, ge=1, le=64)
    threads: int = Field(min(4, os.cpu_count() or 1), ge=1)
    encoder: Literal["compact", "resnet50"] = "compact"
    verifier: Literal["student", "teacher"] = "student"

    media_url: str = Field("", pattern=r"^(s3://[^/].*|[^:]*)$")
    media_gb: float = Field(20, gt=0)
    spool_gb: float = Field(5, gt=0)
    working_hours: float = Field(24, ge=1)
    triton_address: str = ""
    triton_ca_file: FilePath | None = None
    quadtree_address: str = ""
    tile_url: str = Field("", pattern=r"^(https?://\S+)?$")
    tile_credit: str = ""
    canary_interval_s: float = Field(60, ge=0, le=3600)

    kafka_brokers: str = ""
    kafka_prefix: str = Field("plumewatch", pattern=r"^[A-Za-z0-9._-]+$")
    kafka_partitions: int = Field(12, ge=1)
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] | None = None
    kafka_ca_file: FilePath | None = None
    kafka_cert_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_username: str = ""

    @field_validator(
        "credentials_file",
        "tls_cert_file",
        "tls_key_file",
        "tls_ca_file",
        "media_url",
        "triton_ca_file",
        "kafka_ca_file",
        "kafka_cert_file",
        "kafka_key_file",
        mode="before",
    )
    @classmethod
    def _nearby(cls, value: object, info: ValidationInfo) -> object:
        is_path = isinstance(value, str) and value and ":" not in value
        return str(beside_site_file(Path(str(value)), info)) if is_path else value


class Settings(BaseSettings, SiteSettings):
    model_config = SettingsConfigDict(env_prefix="PLUMEWATCH_", env_ignore_empty=True)

    data_dir: Path = Path("plumewatch-data")
    kafka_password: SecretStr = SecretStr("")
    database_url: SecretStr = SecretStr("")
    canary_ping_url: SecretStr = SecretStr("")

    @field_validator("canary_ping_url")
    @classmethod
    def _is_web_address(cls, url: SecretStr) -> SecretStr:
        if url and not url.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("it must start with http:// or https://")
        return url


def load_settings(site: SiteSettings, options: Mapping[str, Any]) -> Settings:
    """A command's options come first, then PLUMEWATCH_* variables, then the site file."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        settings = Settings(**given)
    except ValidationError as error:
        mistakes = (f"{variable(str(e['loc'][0]))}: {e['msg']}" for e in error.errors())
        raise InputError("; ".join(mistakes)) from None
    from_site = site.model_fields_set - settings.model_fields_set
    return settings.model_copy(update={name: getattr(site, name) for name in from_site})


def variable(setting: str) -> str:
    return f"PLUMEWATCH_{setting.upper()}"
