// What every stand-in object shares. Virtual methods are declared in slot order, with no virtual destructor.
#pragma once
#include "stage.h"

using Result = int32_t;
constexpr Result OK = 0;
constexpr Result NOT_IMPLEMENTED = 0x80004001;
constexpr Result NO_INTERFACE = 0x80004002;
constexpr Result FAILED = 0x80004005;
constexpr Result PENDING = 0x8000000A;
constexpr Result INVALID_ARGUMENT = 0x80070057;
constexpr Result BUFFER_TOO_SMALL = 0x8007007A;

#define EXPORT extern "C" Result
// A slot that FaceCap has no business calling.
#define UNUSED(name) \
    virtual Result name() { return wrong_slot(#name); }

inline Result wrong_slot(const char* name) {
    stage().fault(std::string("wrong slot: ") + name);
    return NOT_IMPLEMENTED;
}

template <typename Value, typename Given>
Result give(Value* out, Given value) {
    *out = value;
    return OK;
}

// Never freed, so that a release too many is counted instead of crashing.
struct Unknown {
    const char* kind;
    int references = 1;

    explicit Unknown(const char* kind) : kind(kind) { stage().count(kind, +1); }

    // After any failed call, ctypes asks for ISupportErrorInfo. Nothing else should be asked for.
    virtual Result QueryInterface(const uint32_t* id, void** out) {
        *out = nullptr;
        return *id == 0xDF0B3D60 ? NO_INTERFACE : wrong_slot("QueryInterface");
    }
    virtual uint32_t AddRef() { return ++references; }
    virtual uint32_t Release() {
        if (references == 0) {
            stage().fault(std::string("surplus release: ") + kind);
            return 0;
        }
        if (--references == 0) stage().count(kind, -1);
        return references;
    }
};

// A reader hands out nothing while its last frame is still held.
inline bool held(const Unknown* frame) { return frame && frame->references > 0; }
