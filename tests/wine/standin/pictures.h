// The depth and color streams, and the mapper between them. Both pictures are mirrored: columns grow with +X.
#pragma once
#include <cstring>
#include <limits>

#include "com.h"

constexpr uint32_t DEPTH_WIDTH = 512, DEPTH_PIXELS = DEPTH_WIDTH * 424, COLOR_BYTES = 1920 * 1080 * 4;
constexpr int32_t BGRA = 3;

struct Pixel { float x, y; };
struct Lens { float focal_x, focal_y, center_x, center_y, distortion[3]; };

// Off center, so that a picture turned round without its intrinsics shows.
constexpr Lens DEPTH_LENS{365, 365, 261, 206, {}}, COLOR_LENS{1059, 1066, 960, 541, {}};
constexpr float COLOR_CAMERA_X = -0.052f;

struct DepthFrame : Unknown {
    Moment moment = stage().now;
    DepthFrame() : Unknown("DepthFrame") {}

    virtual Result CopyFrameDataToArray(uint32_t capacity, uint16_t* out) {
        if (capacity != DEPTH_PIXELS) return INVALID_ARGUMENT;
        if (moment.failing) return FAILED;
        const size_t bytes = DEPTH_PIXELS * sizeof *out;
        std::memset(out, 0, bytes);
        if (moment.picture >= 0) stage().read("depth.raw", moment.picture * bytes, bytes, out);
        return OK;
    }
    UNUSED(AccessUnderlyingBuffer)
    UNUSED(get_FrameDescription)
    virtual Result get_RelativeTime(int64_t* out) { return give(out, moment.time); }
    UNUSED(get_DepthFrameSource)
    UNUSED(get_DepthMinReliableDistance)
    UNUSED(get_DepthMaxReliableDistance)
};

struct ColorFrame : Unknown {
    Moment moment = stage().now;
    ColorFrame() : Unknown("ColorFrame") {}

    UNUSED(get_RawColorImageFormat)
    UNUSED(get_FrameDescription)
    UNUSED(CopyRawFrameDataToArray)
    UNUSED(AccessRawUnderlyingBuffer)
    virtual Result CopyConvertedFrameDataToArray(uint32_t capacity, uint8_t* out, int32_t format) {
        if (capacity != COLOR_BYTES || format != BGRA) return INVALID_ARGUMENT;
        std::memset(out, 0, COLOR_BYTES);
        if (moment.lit) stage().read("color.raw", 0, COLOR_BYTES, out);
        return OK;
    }
    UNUSED(CreateFrameDescription)
    UNUSED(get_ColorCameraSettings)
    virtual Result get_RelativeTime(int64_t* out) { return give(out, moment.time); }
    UNUSED(get_ColorFrameSource)
};

template <typename Frame, bool (Stage::*take)()>
struct PictureReader : Unknown {
    Frame* latest = nullptr;
    PictureReader() : Unknown("PictureReader") {}

    UNUSED(SubscribeFrameArrived)
    UNUSED(UnsubscribeFrameArrived)
    UNUSED(GetFrameArrivedEventData)
    virtual Result AcquireLatestFrame(Frame** out) {
        if (held(latest) || !(stage().*take)()) return PENDING;
        return give(out, latest = new Frame);
    }
    UNUSED(get_IsPaused)
    UNUSED(put_IsPaused)
    UNUSED(get_FrameSource)
};

template <typename Reader>
struct PictureSource : Unknown {
    PictureSource() : Unknown("PictureSource") {}

    UNUSED(SubscribeFrameCaptured)
    UNUSED(UnsubscribeFrameCaptured)
    UNUSED(GetFrameCapturedEventData)
    UNUSED(get_IsActive)
    virtual Result OpenReader(Reader** out) { return give(out, new Reader); }
    UNUSED(picture_source_slot_8)
    UNUSED(picture_source_slot_9)
    UNUSED(picture_source_slot_10)
    UNUSED(picture_source_slot_11)
};

using DepthFrameSource = PictureSource<PictureReader<DepthFrame, &Stage::take_depth_frame>>;
using ColorFrameSource = PictureSource<PictureReader<ColorFrame, &Stage::take_color_frame>>;

struct CoordinateMapper : Unknown {
    bool calibrated = false;
    CoordinateMapper() : Unknown("CoordinateMapper") {}

    UNUSED(SubscribeCoordinateMappingChanged)
    UNUSED(UnsubscribeCoordinateMappingChanged)
    UNUSED(GetCoordinateMappingChangedEventData)
    UNUSED(MapCameraPointToDepthSpace)
    UNUSED(MapCameraPointToColorSpace)
    UNUSED(MapDepthPointToCameraSpace)
    UNUSED(MapDepthPointToColorSpace)
    UNUSED(MapCameraPointsToDepthSpace)
    UNUSED(MapCameraPointsToColorSpace)
    UNUSED(MapDepthPointsToCameraSpace)
    UNUSED(MapDepthPointsToColorSpace)
    UNUSED(MapDepthFrameToCameraSpace)
    virtual Result MapDepthFrameToColorSpace(uint32_t count, const uint16_t* depth, uint32_t capacity, Pixel* out) {
        if (count != DEPTH_PIXELS || capacity != DEPTH_PIXELS) return INVALID_ARGUMENT;
        constexpr float NOWHERE = -std::numeric_limits<float>::infinity();
        for (uint32_t index = 0; index < count; ++index) {
            const float right = (index % DEPTH_WIDTH - DEPTH_LENS.center_x) / DEPTH_LENS.focal_x;
            const float down = (index / DEPTH_WIDTH - DEPTH_LENS.center_y) / DEPTH_LENS.focal_y;
            if (!depth[index]) out[index] = {NOWHERE, NOWHERE};
            else out[index] = {COLOR_LENS.center_x + COLOR_LENS.focal_x * (right - 1000 * COLOR_CAMERA_X / depth[index]),
                               COLOR_LENS.center_y + COLOR_LENS.focal_y * down};
        }
        return OK;
    }
    UNUSED(MapColorFrameToDepthSpace)
    UNUSED(MapColorFrameToCameraSpace)
    UNUSED(GetDepthFrameToCameraSpaceTable)
    // All zeros at first, as from a sensor that has not sent its calibration yet.
    virtual Result GetDepthCameraIntrinsics(Lens* out) {
        *out = calibrated ? DEPTH_LENS : Lens{};
        calibrated = true;
        return OK;
    }
};
