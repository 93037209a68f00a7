// Kinect20.dll: the sensor, its bodies and its pictures.
#include "pictures.h"

constexpr uint32_t BODY_COUNT = 6, JOINT_COUNT = 25, HEAD_JOINT = 3, INFERRED_JOINT = 14, UNTRACKED_JOINT = 24;

struct Joint {
    int32_t type;
    Point position;
    int32_t tracking_state;
};

struct JointOrientation {
    int32_t type;
    Quaternion orientation;
};

// The joints hang from the head in a row, joint n lying n cm to the person's right, and all face the sensor.
struct Body : Unknown {
    Person person;
    int32_t left_hand = 0, right_hand = 0;
    Body() : Unknown("Body") {}

    virtual Result GetJoints(uint32_t capacity, Joint* joints) {
        if (capacity != JOINT_COUNT) return INVALID_ARGUMENT;
        for (uint32_t type = 0; type < JOINT_COUNT; ++type) {
            joints[type] = {int32_t(type), person.head, type == INFERRED_JOINT ? 1 : 2};
            joints[type].position.x += type * 0.01f;
            if (type != HEAD_JOINT) joints[type].position.y -= 0.4f;
        }
        joints[UNTRACKED_JOINT] = {UNTRACKED_JOINT, {}, 0};
        return OK;
    }
    virtual Result GetJointOrientations(uint32_t capacity, JointOrientation* out) {
        if (capacity != JOINT_COUNT) return INVALID_ARGUMENT;
        for (uint32_t type = 0; type < JOINT_COUNT; ++type) out[type] = {int32_t(type), {0, 1, 0, 0}};
        for (int end : {3, 15, 19, 21, 22, 23, 24}) out[end].orientation = {};
        return OK;
    }
    UNUSED(get_Engaged)
    UNUSED(GetExpressionDetectionResults)
    UNUSED(GetActivityDetectionResults)
    UNUSED(GetAppearanceDetectionResults)
    virtual Result get_HandLeftState(int32_t* out) { return give(out, left_hand); }
    UNUSED(get_HandLeftConfidence)
    virtual Result get_HandRightState(int32_t* out) { return give(out, right_hand); }
    UNUSED(get_HandRightConfidence)
    UNUSED(get_ClippedEdges)
    virtual Result get_TrackingId(uint64_t* out) { return give(out, person.id); }
    virtual Result get_IsTracked(uint8_t* out) { return give(out, person.id != 0); }
    UNUSED(get_IsRestricted)
    UNUSED(get_Lean)
    UNUSED(get_LeanTrackingState)
};

struct BodyFrame : Unknown {
    Moment moment = stage().now;
    BodyFrame() : Unknown("BodyFrame") {}

    virtual Result GetAndRefreshBodyData(uint32_t capacity, Body** bodies) {
        if (capacity != BODY_COUNT) return INVALID_ARGUMENT;
        if (moment.failing) return FAILED;
        for (uint32_t index = 0; index < BODY_COUNT; ++index) {
            if (!bodies[index]) bodies[index] = new Body;
            if (!held(bodies[index])) stage().fault("refreshed a released Body");
            bodies[index]->person = {};
            bodies[index]->left_hand = moment.left_hand;
            bodies[index]->right_hand = moment.right_hand;
        }
        // The bystander comes first in the array, and the performer's place changes with their id.
        bodies[1]->person = moment.bystander;
        bodies[2 + moment.performer.id % 4]->person = moment.performer;
        return OK;
    }
    virtual Result get_FloorClipPlane(Quaternion* out) { return give(out, moment.floor); }
    virtual Result get_RelativeTime(int64_t* out) { return give(out, moment.time); }
    UNUSED(get_BodyFrameSource)
};

struct BodyFrameReader : Unknown {
    BodyFrame* latest = nullptr;
    BodyFrameReader() : Unknown("BodyFrameReader") {}

    UNUSED(SubscribeFrameArrived)
    UNUSED(UnsubscribeFrameArrived)
    UNUSED(GetFrameArrivedEventData)
    virtual Result AcquireLatestFrame(BodyFrame** out) {
        if (held(latest) || !stage().take_body_frame()) return PENDING;
        return give(out, latest = new BodyFrame);
    }
    UNUSED(get_IsPaused)
    UNUSED(put_IsPaused)
    UNUSED(get_BodyFrameSource)
};

struct BodyFrameSource : Unknown {
    BodyFrameSource() : Unknown("BodyFrameSource") {}

    UNUSED(SubscribeFrameCaptured)
    UNUSED(UnsubscribeFrameCaptured)
    UNUSED(GetFrameCapturedEventData)
    UNUSED(get_IsActive)
    UNUSED(get_BodyCount)
    virtual Result OpenReader(BodyFrameReader** out) { return give(out, new BodyFrameReader); }
    UNUSED(get_KinectSensor)
    UNUSED(OverrideHandTracking)
    UNUSED(OverrideAndReplaceHandTracking)
};

struct Sensor : Unknown {
    Sensor() : Unknown("Sensor") {}

    UNUSED(SubscribeIsAvailableChanged)
    UNUSED(UnsubscribeIsAvailableChanged)
    UNUSED(GetIsAvailableChangedEventData)
    virtual Result Open() {
        stage().set_open(true);
        return OK;
    }
    virtual Result Close() {
        stage().set_open(false);
        return OK;
    }
    UNUSED(get_IsOpen)
    virtual Result get_IsAvailable(uint8_t* out) { return give(out, stage().plugged); }
    virtual Result get_ColorFrameSource(ColorFrameSource** out) { return give(out, new ColorFrameSource); }
    virtual Result get_DepthFrameSource(DepthFrameSource** out) { return give(out, new DepthFrameSource); }
    virtual Result get_BodyFrameSource(BodyFrameSource** out) { return give(out, new BodyFrameSource); }
    UNUSED(get_BodyIndexFrameSource)
    UNUSED(get_InfraredFrameSource)
    UNUSED(get_LongExposureInfraredFrameSource)
    UNUSED(get_AudioSource)
    UNUSED(OpenMultiSourceFrameReader)
    virtual Result get_CoordinateMapper(CoordinateMapper** out) { return give(out, new CoordinateMapper); }
    UNUSED(get_UniqueKinectId)
    UNUSED(get_KinectCapabilities)
};

EXPORT GetDefaultKinectSensor(Sensor** out) { return give(out, new Sensor); }
