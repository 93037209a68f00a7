// What happens in front of the stand-in sensor, and the record of how it was used. Both DLLs share one Stage.
#pragma once
#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

struct Point { float x, y, z; };
struct Quaternion { float x, y, z, w; };
using Units = std::array<float, 17>;

struct Person {
    uint64_t id = 0;  // 0 while out of view.
    Point head{};
};

struct Moment {
    int64_t time = 5'000'000'000'000;  // Ticks of 100 ns.
    Person performer, bystander;
    bool face_visible = false;
    bool failing = false;
    Quaternion floor{};
    int32_t left_hand = 0, right_hand = 0;
    Units units{};
    Quaternion orientation{0, 0, 0, 1};
    Point pivot{0, 0, 1};
    int32_t quality = 0;
    int picture = -1;  // Which of depth.raw's; below 0 for an empty room.
    bool lit = false;
};

class Stage {
public:
    Moment now;
    bool plugged = true;
    uint64_t followed_id = 0;

    Stage();
    // A moment lasts until its body frame and then any face frame have been taken, however long that is.
    bool take_body_frame();
    bool take_face_frame();
    // A depth frame is waited for only where the script plays depth, and a color frame never.
    bool take_depth_frame();
    bool take_color_frame();
    // Leaves `out` as it is where the file does not reach.
    void read(const char* name, size_t offset, size_t bytes, void* out) const;

    void set_open(bool open);
    void count(const std::string& kind, int change);
    void fault(const std::string& description);

private:
    bool body_due = false, face_due = false, depth_due = false, color_due = false;
    bool plays_depth = false;
    int next_picture = 0;
    std::string folder;
    std::deque<std::string> script;
    std::vector<Units> recording;
    size_t next_row = 0;
    std::string action;
    int frames_left = 0;
    uint64_t next_id = (1ull << 56) + 307;

    bool open = false;
    std::map<std::string, int> live;
    std::set<std::string> faults;

    void move_on();
    bool next_moment();
    bool obey(const std::string& line);
    void write_report() const;
};

Stage& stage();
