"""OpenAPI's description of the replies that `as_json` makes of protobuf messages."""

from datetime import datetime
from functools import cache
from typing import Any, Literal

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from pydantic import BaseModel, create_model

_SCALARS: dict[int, type] = {
    FieldDescriptor.CPPTYPE_BOOL: bool,
    FieldDescriptor.CPPTYPE_DOUBLE: float,
    FieldDescriptor.CPPTYPE_FLOAT: float,
    FieldDescriptor.CPPTYPE_INT32: int,
    # Protobuf's JSON writes 64-bit numbers, and bytes, as text.
    FieldDescriptor.CPPTYPE_INT64: str,
    FieldDescriptor.CPPTYPE_STRING: str,
}


class Refusal(BaseModel):
    detail: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning}
    for status, meaning in {
        400: "The request cannot be carried out as it stands.",
        401: "No valid key or sign-in.",
        403: "The caller lacks the permission.",
        404: "No such thing.",
        503: "A back end is down: try again.",
    }.items()
}


def schema_of(message: type[Message]) -> type[BaseModel]:
    """For a route's `response_model`."""
    return _model(message.DESCRIPTOR)


@cache
def _model(message: Descriptor) -> type[BaseModel]:
    fields: dict[str, Any] = {
        field.name: (_kind(field), None if field.has_presence else ...) for field in message.fields
    }
    return create_model(message.name, **fields)


def _kind(field: FieldDescriptor) -> Any:
    kind: Any
    if field.message_type:
        is_time = field.message_type.full_name == "google.protobuf.Timestamp"
        kind = datetime if is_time else _model(field.message_type)
    elif field.enum_type:
        kind = Literal[tuple(field.enum_type.values_by_name)]
    else:
        kind = _SCALARS[field.cpp_type]
    return list[kind] if field.is_repeated else kind
