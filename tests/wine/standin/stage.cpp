// Plays script.txt from the folder KINECT_STANDIN_DIR, with the expressions of the CSV file KINECT_STANDIN_UNITS.
//
//   face N            N frames of the performer, each with the next row of the recording
//   hidden N          N frames of the performer's body without a face
//   depth N           N frames of the performer, each with the next mirrored picture of depth.raw
//   still N           N frames with the last of those pictures
//   light L           1 shows the mirrored BGRA picture color.raw from here on; 0 is darkness
//   away N            N frames without the performer, who then has a new id
//   failing N         N frames that can be acquired but not read
//   pose x y z w X Y Z    the head's rotation and pivot from here on
//   quality Q         0 high, 1 low
//   bystander Z       someone else stands Z meters from the sensor; 0 sends them away
//   floor x y z w     the floor plane from here on
//   hands L R         everybody's HandState from here on
//   unplug, plug      plugging in restarts the sensor's clock, and everyone has a new id
//   wait NAME         no frames until the folder holds a file of that name
//   signal NAME       puts a file of that name there
//
// report.json in that folder is rewritten on every change while the sensor is not open.
#include "stage.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

constexpr int64_t FRAME_TICKS = 333'333;

Stage& stage() {
    static Stage* shared = new Stage;  // Outlives any release made while the process exits.
    return *shared;
}

Stage::Stage() : folder(std::getenv("KINECT_STANDIN_DIR") + std::string("/")) {
    std::string line;
    for (std::ifstream file(folder + "script.txt"); std::getline(file, line);) script.push_back(line);

    std::ifstream file(std::getenv("KINECT_STANDIN_UNITS"));
    std::getline(file, line);
    while (std::getline(file, line)) {
        std::replace(line.begin(), line.end(), ',', ' ');
        std::istringstream cells(line);
        double cell;
        cells >> cell;  // The time column.
        for (float& unit : recording.emplace_back()) {
            cells >> cell;
            unit = static_cast<float>(cell);
        }
    }
}

// Every frame is preceded by at least one refusal.
void Stage::move_on() {
    if (!open || body_due || face_due || (depth_due && plays_depth) || !next_moment()) return;
    body_due = live.count("BodyFrameReader");
    face_due = live.count("FaceFrameReader");
    depth_due = color_due = true;
}

bool Stage::take_body_frame() {
    if (std::exchange(body_due, false)) return true;
    if (!plays_depth) move_on();
    return false;
}

bool Stage::take_face_frame() { return !body_due && std::exchange(face_due, false); }

bool Stage::take_depth_frame() {
    if (!body_due && std::exchange(depth_due, false)) return true;
    if (plays_depth || !live.count("BodyFrameReader")) move_on();
    return false;
}

bool Stage::take_color_frame() { return std::exchange(color_due, false); }

void Stage::read(const char* name, size_t offset, size_t bytes, void* out) const {
    std::ifstream(folder + name, std::ios::binary).seekg(offset).read(static_cast<char*>(out), bytes);
}

bool Stage::next_moment() {
    while (frames_left == 0) {
        if (script.empty() || !obey(script.front())) return false;
        script.pop_front();
    }
    --frames_left;
    now.time += FRAME_TICKS;
    now.face_visible = action == "face";
    now.failing = action == "failing";
    if (now.face_visible) now.units = recording.at(next_row++);
    now.picture = action == "depth" ? next_picture++ : action == "still" ? std::max(next_picture - 1, 0) : -1;
    if (action == "away") now.performer.id = 0;
    else if (!now.performer.id) now.performer.id = next_id++;
    now.performer.head = now.pivot;
    return true;
}

// False while the line has to wait.
bool Stage::obey(const std::string& line) {
    std::istringstream words(line);
    std::string verb, name;
    words >> verb;
    if (verb == "wait") {
        words >> name;
        return std::ifstream(folder + name).good();
    }
    if (verb == "face" || verb == "hidden" || verb == "away" || verb == "failing" || verb == "depth" ||
        verb == "still") {
        plays_depth |= verb == "depth";
        action = verb;
        words >> frames_left;
    } else if (verb == "signal") {
        words >> name;
        std::ofstream(folder + name).put('\n');
    } else if (verb == "pose") {
        words >> now.orientation.x >> now.orientation.y >> now.orientation.z >> now.orientation.w;
        words >> now.pivot.x >> now.pivot.y >> now.pivot.z;
    } else if (verb == "light") {
        words >> now.lit;
    } else if (verb == "quality") {
        words >> now.quality;
    } else if (verb == "bystander") {
        words >> now.bystander.head.z;
        now.bystander.id = now.bystander.head.z > 0 ? next_id++ : 0;
    } else if (verb == "floor") {
        words >> now.floor.x >> now.floor.y >> now.floor.z >> now.floor.w;
    } else if (verb == "hands") {
        words >> now.left_hand >> now.right_hand;
    } else if (verb == "unplug") {
        plugged = false;
    } else if (verb == "plug") {
        plugged = true;
        now.time = 1ll << 33;
        now.performer.id = followed_id = 0;
        if (now.bystander.id) now.bystander.id = next_id++;
    } else {
        fault("unknown line in the script: " + line);
    }
    return true;
}

void Stage::set_open(bool value) {
    open = value;
    write_report();
}

void Stage::count(const std::string& kind, int change) {
    if ((live[kind] += change) == 0) live.erase(kind);
    if (!open) write_report();
}

void Stage::fault(const std::string& description) {
    if (faults.insert(description).second) write_report();
}

void Stage::write_report() const {
    std::ofstream file(folder + "report.json");
    file << "{\"open\": " << (open ? "true" : "false") << ", \"live\": {";
    const char* comma = "";
    for (const auto& [kind, number] : live) {
        file << comma << '"' << kind << "\": " << number;
        comma = ", ";
    }
    file << "}, \"faults\": [";
    comma = "";
    for (const auto& description : faults) {
        file << comma << '"' << description << '"';
        comma = ", ";
    }
    file << "]}\n";
}
