from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Codec(_message.Message):
    __slots__ = ("name", "extradata", "width", "height", "pixel_format", "bits_per_sample", "reorder_depth", "order_unknown", "orientation")
    NAME_FIELD_NUMBER: _ClassVar[int]
    EXTRADATA_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    PIXEL_FORMAT_FIELD_NUMBER: _ClassVar[int]
    BITS_PER_SAMPLE_FIELD_NUMBER: _ClassVar[int]
    REORDER_DEPTH_FIELD_NUMBER: _ClassVar[int]
    ORDER_UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    ORIENTATION_FIELD_NUMBER: _ClassVar[int]
    name: str
    extradata: bytes
    width: int
    height: int
    pixel_format: str
    bits_per_sample: int
    reorder_depth: int
    order_unknown: bool
    orientation: int
    def __init__(self, name: _Optional[str] = ..., extradata: _Optional[bytes] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., pixel_format: _Optional[str] = ..., bits_per_sample: _Optional[int] = ..., reorder_depth: _Optional[int] = ..., order_unknown: _Optional[bool] = ..., orientation: _Optional[int] = ...) -> None: ...

class Packet(_message.Message):
    __slots__ = ("serial", "data", "intra")
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    INTRA_FIELD_NUMBER: _ClassVar[int]
    serial: int
    data: bytes
    intra: bool
    def __init__(self, serial: _Optional[int] = ..., data: _Optional[bytes] = ..., intra: _Optional[bool] = ...) -> None: ...

class Clip(_message.Message):
    __slots__ = ("codec", "packets", "shown")
    CODEC_FIELD_NUMBER: _ClassVar[int]
    PACKETS_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    codec: Codec
    packets: _containers.RepeatedCompositeFieldContainer[Packet]
    shown: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, codec: _Optional[_Union[Codec, _Mapping]] = ..., packets: _Optional[_Iterable[_Union[Packet, _Mapping]]] = ..., shown: _Optional[_Iterable[int]] = ...) -> None: ...
