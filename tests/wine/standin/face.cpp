// Kinect20.Face.dll: HD Face.
#include <algorithm>
#include <cstring>
#include <filesystem>

#include "com.h"

constexpr uint32_t VERTEX_COUNT = 1347, INDEX_COUNT = 7890, DEFORMATION_COUNT = 94;

// Declared here because <windows.h> defines macros with the names of our constants.
extern "C" __declspec(dllimport) uint32_t GetModuleFileNameW(void* module, wchar_t* path, uint32_t capacity);
extern "C" char __ImageBase;

// Like the real library, this one does not load without the Visual C++ 2012 runtime, which alone has this function.
extern "C" __declspec(dllimport) uint16_t __crtGetShowWindowMode();
auto* needs_visual_cpp_2012 = &__crtGetShowWindowMode;

static Result read_database(const char* file) {
    wchar_t library[1024];
    GetModuleFileNameW(&__ImageBase, library, std::size(library));
    const auto folder = std::filesystem::path(library).parent_path() / "NuiDatabase";
    if (!std::filesystem::exists(folder)) return 0x80070002;
    if (!std::filesystem::exists(folder / file)) return 0x83010001;
    return std::filesystem::is_empty(folder / file) ? 0x83010003 : OK;
}

struct FaceAlignment : Unknown {
    Units units{};
    Quaternion orientation{};
    Point pivot{};
    int32_t quality = 0;
    FaceAlignment() : Unknown("FaceAlignment") {}

    virtual Result get_FaceOrientation(Quaternion* out) { return give(out, orientation); }
    UNUSED(put_FaceOrientation)
    virtual Result get_HeadPivotPoint(Point* out) { return give(out, pivot); }
    UNUSED(put_HeadPivotPoint)
    UNUSED(get_FaceBoundingBox)
    virtual Result GetAnimationUnits(uint32_t capacity, float* out) {
        if (capacity < units.size()) return BUFFER_TOO_SMALL;
        std::copy(units.begin(), units.end(), out);
        return OK;
    }
    virtual Result get_Quality(int32_t* out) { return give(out, quality); }
};

struct FaceModel : Unknown {
    float scale;
    explicit FaceModel(float scale) : Unknown("FaceModel"), scale(scale) {}

    UNUSED(get_Scale)
    UNUSED(get_SkinColor)
    UNUSED(get_HairColor)
    UNUSED(GetFaceShapeDeformations)
    // A line of points 0.1 mm apart toward the performer's right, 10 cm before the pivot, that sinks as the jaw opens.
    virtual Result CalculateVerticesForAlignment(FaceAlignment* alignment, uint32_t capacity, Point* out) {
        if (capacity < VERTEX_COUNT) return BUFFER_TOO_SMALL;
        const auto [x, y, z] = alignment->pivot;
        for (uint32_t index = 0; index < VERTEX_COUNT; ++index)
            out[index] = {x + scale * index * 1e-4f, y - alignment->units[0], z - 0.1f};
        return OK;
    }
};

struct FaceFrame : Unknown {
    Moment moment = stage().now;
    uint64_t id = stage().followed_id;
    FaceFrame() : Unknown("FaceFrame") {}

    bool shows_performer() const { return id && id == moment.performer.id && moment.face_visible; }
    bool shows_bystander() const { return id && id == moment.bystander.id; }

    virtual Result get_RelativeTime(int64_t* out) { return moment.failing ? FAILED : give(out, moment.time); }
    UNUSED(get_HighDefinitionFaceFrameSource)
    UNUSED(get_BodyFrameReference)
    UNUSED(get_ColorFrameReference)
    UNUSED(get_DepthFrameReference)
    UNUSED(get_InfraredFrameReference)
    UNUSED(get_IsTrackingIdValid)
    virtual Result get_IsFaceTracked(uint8_t* out) { return give(out, shows_performer() || shows_bystander()); }
    UNUSED(get_TrackingId)
    UNUSED(get_FaceModel)
    UNUSED(get_FaceAlignmentQuality)
    // Without a face, the alignment keeps its old values. The bystander's face is blank.
    virtual Result GetAndRefreshFaceAlignmentResult(FaceAlignment* alignment) {
        if (!shows_performer() && !shows_bystander()) return OK;
        alignment->units = shows_performer() ? moment.units : Units{};
        alignment->pivot = shows_performer() ? moment.pivot : moment.bystander.head;
        alignment->orientation = moment.orientation;
        alignment->quality = moment.quality;
        return OK;
    }
};

struct FaceFrameReader : Unknown {
    FaceFrame* latest = nullptr;
    FaceFrameReader() : Unknown("FaceFrameReader") {}

    UNUSED(SubscribeFrameArrived)
    UNUSED(UnsubscribeFrameArrived)
    UNUSED(GetFrameArrivedEventData)
    virtual Result AcquireLatestFrame(FaceFrame** out) {
        if (held(latest) || !stage().take_face_frame()) return PENDING;
        return give(out, latest = new FaceFrame);
    }
    UNUSED(get_IsPaused)
    UNUSED(put_IsPaused)
    UNUSED(get_HighDefinitionFaceFrameSource)
};

struct FaceFrameSource : Unknown {
    FaceFrameSource() : Unknown("FaceFrameSource") {}

    UNUSED(SubscribeTrackingIdLost)
    UNUSED(UnsubscribeTrackingIdLost)
    UNUSED(GetTrackingIdLostEventData)
    UNUSED(get_IsOnline)
    UNUSED(put_IsOnline)
    UNUSED(get_IsActive)
    virtual Result get_TrackingId(uint64_t* out) { return give(out, stage().followed_id); }
    virtual Result put_TrackingId(uint64_t id) { return give(&stage().followed_id, id); }
    UNUSED(get_IsTrackingIdValid)
    UNUSED(get_TrackingQuality)
    UNUSED(put_TrackingQuality)
    UNUSED(get_FaceModel)
    UNUSED(put_FaceModel)
    virtual Result OpenReader(FaceFrameReader** out) { return give(out, new FaceFrameReader); }
    UNUSED(OpenModelBuilder)
    UNUSED(get_KinectSensor)
    UNUSED(FeedAndCalculateFrameData)
};

// The second file is our own invention. It lets a test fail this call alone, when the sensor is already open.
EXPORT CreateHighDefinitionFaceFrameSource(Unknown* sensor, FaceFrameSource** out) {
    if (!sensor || std::strcmp(sensor->kind, "Sensor") != 0) return INVALID_ARGUMENT;
    for (const char* file : {"FaceAlignmentColor27.bin", "Tracker.bin"})
        if (const Result result = read_database(file)) return result;
    return give(out, new FaceFrameSource);
}

EXPORT CreateFaceAlignment(FaceAlignment** out) { return give(out, new FaceAlignment); }

EXPORT CreateFaceModel(float scale, uint32_t capacity, float* deformations, FaceModel** out) {
    if (capacity != DEFORMATION_COUNT || !deformations) return INVALID_ARGUMENT;
    return give(out, new FaceModel(scale));
}

EXPORT GetFaceModelTriangles(uint32_t capacity, uint32_t* indices) {
    if (capacity < INDEX_COUNT) return BUFFER_TOO_SMALL;
    if (const Result result = read_database("FaceAlignmentColor27.bin")) return result;
    for (uint32_t index = 0; index < INDEX_COUNT; ++index) indices[index] = index % VERTEX_COUNT;
    return OK;
}
