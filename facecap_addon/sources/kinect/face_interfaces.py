"""The HD Face interfaces of SDK 2.0's release build, which pykinect2 lacks.

A method is found by its position, so each list keeps the SDK's order and names the methods that we skip.
"""

from ctypes import POINTER, c_bool, c_float, c_int32, c_int64, c_uint32, c_uint64
from typing import Any

from comtypes import COMMETHOD, GUID, HRESULT, IUnknown

Vector4 = c_float * 4
CameraSpacePoint = c_float * 3

HIGH_QUALITY = 0


def _method(name: str, *inputs: Any, returns: Any = None) -> Any:
    outputs = [] if returns is None else [(["out", "retval"], POINTER(returns))]
    return COMMETHOD([], HRESULT, name, *((["in"], kind) for kind in inputs), *outputs)


def _skipped(*names: str) -> list[Any]:
    return [_method(f"_skipped_{name}") for name in names]


class IFaceAlignment(IUnknown):  # type: ignore[misc]
    _iid_ = GUID("{38DFFDE8-2C4D-476D-B1DF-43EF4529F2AF}")
    _methods_ = [
        _method("get_FaceOrientation", returns=Vector4),
        *_skipped("put_FaceOrientation"),
        _method("get_HeadPivotPoint", returns=CameraSpacePoint),
        *_skipped("put_HeadPivotPoint", "get_FaceBoundingBox"),
        _method("GetAnimationUnits", c_uint32, POINTER(c_float)),
        _method("get_Quality", returns=c_int32),
    ]


class IFaceModel(IUnknown):  # type: ignore[misc]
    _iid_ = GUID("{7B28C340-B6D0-44AC-8CF0-2D3F568C7D7E}")
    _methods_ = [
        *_skipped("get_Scale", "get_SkinColor", "get_HairColor", "GetFaceShapeDeformations"),
        _method("CalculateVerticesForAlignment", POINTER(IFaceAlignment), c_uint32, POINTER(CameraSpacePoint)),
    ]


class IHighDefinitionFaceFrame(IUnknown):  # type: ignore[misc]
    _iid_ = GUID("{303A5D6F-1825-41D0-BA14-647FDC7D8A89}")
    _methods_ = [
        _method("get_RelativeTime", returns=c_int64),
        *_skipped("get_HighDefinitionFaceFrameSource", "get_BodyFrameReference", "get_ColorFrameReference"),
        *_skipped("get_DepthFrameReference", "get_InfraredFrameReference", "get_IsTrackingIdValid"),
        _method("get_IsFaceTracked", returns=c_bool),
        *_skipped("get_TrackingId", "get_FaceModel", "get_FaceAlignmentQuality"),
        _method("GetAndRefreshFaceAlignmentResult", POINTER(IFaceAlignment)),
    ]


class IHighDefinitionFaceFrameReader(IUnknown):  # type: ignore[misc]
    _iid_ = GUID("{FAB67369-E051-4790-8A1D-1CEDB9DE86CA}")
    _methods_ = [
        *_skipped("SubscribeFrameArrived", "UnsubscribeFrameArrived", "GetFrameArrivedEventData"),
        _method("AcquireLatestFrame", returns=POINTER(IHighDefinitionFaceFrame)),
    ]


class IHighDefinitionFaceFrameSource(IUnknown):  # type: ignore[misc]
    _iid_ = GUID("{E6F33685-BEFC-48CA-B81A-B6A8A79C32FE}")
    _methods_ = [
        *_skipped("SubscribeTrackingIdLost", "UnsubscribeTrackingIdLost", "GetTrackingIdLostEventData"),
        *_skipped("get_IsOnline", "put_IsOnline", "get_IsActive"),
        _method("get_TrackingId", returns=c_uint64),
        _method("put_TrackingId", c_uint64),
        *_skipped("get_IsTrackingIdValid", "get_TrackingQuality", "put_TrackingQuality"),
        *_skipped("get_FaceModel", "put_FaceModel"),
        _method("OpenReader", returns=POINTER(IHighDefinitionFaceFrameReader)),
    ]
