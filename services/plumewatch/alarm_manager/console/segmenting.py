"""Hands an image to the quad-tree service, which may be another process, in its sender's name."""

import grpc

from plumewatch.errors import InputError
from plumewatch.runtime import faults
from plumewatch.runtime.peers import as_caller, channel_to
from plumewatch.runtime.settings import Settings
from plumewatch.v1.quadtree_pb2 import SegmentRequest, SegmentResponse
from plumewatch.v1.quadtree_pb2_grpc import QuadTreeServiceStub

_TIMEOUT_S = 120
_REFUSALS: dict[grpc.StatusCode, type[Exception]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InputError,
    grpc.StatusCode.PERMISSION_DENIED: faults.Forbidden,
    grpc.StatusCode.RESOURCE_EXHAUSTED: faults.Overloaded,
}


def segment(settings: Settings, request: SegmentRequest) -> SegmentResponse:
    try:
        with channel_to(settings, settings.quadtree_address) as channel:
            return QuadTreeServiceStub(channel).Segment(request, _TIMEOUT_S, as_caller())
    except grpc.RpcError as error:
        if refusal := _REFUSALS.get(error.code()):
            raise refusal(error.details()) from None
        if error.code() is grpc.StatusCode.UNIMPLEMENTED:
            cause = "PLUMEWATCH_QUADTREE_ADDRESS must name its gRPC port"
        else:
            cause = error.details() or error.code().name
        raise faults.Unavailable(f"the quad-tree service cannot be used: {cause}") from None
