// The main job through keel.hpp: knowledge, a crowd, paths, and subsystems over a save.
#include <keel.hpp>

#include <array>
#include <filesystem>

#include "../check.h"

using namespace std::chrono_literals;
using keel::Fixed;

namespace {

template <class Work> KeelStatus refusal(Work work) {
    try {
        work();
    } catch (const keel::Error &error) {
        return error.status();
    }
    return KEEL_OK;
}

void knowledge_reads_and_names_faults(const keel::Knowledge &knowledge) {
    const uint32_t riders = knowledge.being("riders");
    CHECK(knowledge.get<int64_t>(riders, knowledge.field("Troops.Men")) == 600);
    CHECK(knowledge.get<Fixed>(riders, knowledge.field("Troops.Cost")) == Fixed::parse("120") / Fixed::from_int(2));
    CHECK(knowledge.get<std::string>(knowledge.being("FEN"), knowledge.field("Name")) == "Fenreach Horde");
    CHECK(knowledge.members("Unit").size() == 4);
    CHECK(refusal([&] { knowledge.being("Dragons"); }) == KEEL_ERROR_NOT_FOUND);

    const keel::Diagnostics diagnostics;
    CHECK(refusal([&] { keel::Knowledge::load({"examples/mods/horse-lords"}, diagnostics); }) == KEEL_ERROR_BAD_DATA);
    CHECK(diagnostics.lines().at(0).find("Eight Crowns") != std::string::npos);
}

void tables_take_containers_and_end_with_their_owner() {
    struct Town {
        int32_t people;
        double tax;
    };
    std::vector<Town> towns = {{10, 0}, {30, 0}};
    KeelTable handle = 0;
    {
        keel::Table moved;
        moved = keel::Table::create();
        const keel::Table table = std::move(moved);
        const uint32_t tax = table.add_column("Tax", KEEL_COLUMN_FIXED);
        table.add_rows(2);
        keel::call(keel_table_write, table, tax, keel::all_rows, keel::array(towns, &Town::people));
        table.compute(tax, KEEL_OPERATION_DIVIDE, keel::column(tax), keel::constant(4));
        keel::call(keel_table_read, table, tax, keel::all_rows, keel::array(towns, &Town::tax), nullptr);
        CHECK(towns[1].tax == 7.5 && table.read<float>(tax, std::array{1U}) == std::vector{2.5F});
        CHECK(table.read<float>(tax, std::vector<uint32_t>()).empty());
        handle = table;
    }
    GIVES(KEEL_ERROR_STALE_HANDLE, keel_table_add_rows(handle, 1, nullptr));
}

void a_crowd_steps(const keel::Knowledge &knowledge) {
    const auto machine = keel::Machine::bake(knowledge, "ArmyAI");
    const auto armies = keel::Population::create({machine});
    armies.spawn(3);
    armies.table().write(armies.table().find_column("Strength"), std::array{1.0F, 0.1F, 1.0F});
    armies.step();
    CHECK(keel::attempt(keel_table_add_rows, armies.table(), 1, nullptr) == KEEL_ERROR_WRONG_STATE);
    CHECK(keel::list(keel_last_error).find("rows") != std::string::npos);
    const std::vector<KeelStateChange> changes = armies.changes();
    CHECK(changes.size() == 1 && changes[0].agent == 2 && machine.state_name(changes[0].to_state) == "Retreat");
}

void an_archer_runs_to_completion() {
    const std::string_view data = R"({"Archer": {"$Brain": {"StateGroup": {
        "runToCompletion": true, "defaultState": "Idle", "states": {
        "Idle": {"transitions": [{"targetState": "Draw", "event": "Press"}]},
        "Draw": {"Speed": 0.5, "transitions": [{"targetState": "Idle", "event": "Release"}]}}}}}})";
    const keel::Pipeline pipeline(keel::get(keel_pipeline_create, nullptr));
    OK(keel_pipeline_add_bytes(pipeline, KEEL_TEXT("base"), KEEL_TEXT("a.json"), data.data(), data.size()));
    const keel::Knowledge knowledge(keel::get(keel_pipeline_build, pipeline, KeelDiagnostics{0}));
    const auto machine = keel::Machine::bake(knowledge, "Archer");
    const auto archers = keel::Population::create({machine});
    const uint32_t archer = archers.spawn(1);
    archers.send("Press", archer);
    archers.send("Release", archer);
    archers.step();
    const std::vector<KeelStateChange> changes = archers.changes();
    CHECK(changes.size() == 2 && machine.state_value(knowledge, changes[1].to_state, "Speed") == 0);
    const uint32_t speed = machine.state_value(knowledge, changes[0].to_state, "Speed");
    CHECK(keel::get(keel_knowledge_get_value_info, knowledge, speed).as_float == 0.5);
}

void paths_take_a_lambda_that_may_throw() {
    const auto map = keel::Map::load("examples/map");
    const keel::Route plain = map.find_path(1, 600);
    CHECK(plain && plain.provinces.front() == 1 && plain.provinces.back() == 600);

    auto request = keel::make<KeelPathRequest>();
    request.start = 1;
    request.goal = 600;
    keel::Route route;
    map.find_path(request, route, [](const KeelPathStep &, Fixed cost) { return cost + cost; });
    CHECK(route.provinces == plain.provinces && route.result.cost == 2 * plain.result.cost);
    map.find_path(request, route, [](const KeelPathStep &, Fixed) { return std::nullopt; });
    CHECK(!route && route.provinces.empty());
    const auto writes = [&](const KeelPathStep &step, Fixed cost) {
        keel::call(keel_map_set_province, map, step.to, KEEL_PROVINCE_DEVELOPMENT, 1);
        return cost;
    };
    CHECK(refusal([&] { map.find_path(request, route, writes); }) == KEEL_ERROR_BUSY);
    OK(keel_map_set_province(map, 1, KEEL_PROVINCE_DEVELOPMENT, 1));
}

struct Treasury : keel::Subsystem {
    int64_t gold = 0;
    void on_command(const keel::Step &step) override { gold -= step.read<int64_t>(); }
    void save(const keel::Step &step) override { step.write(gold); }
    void load(const keel::Step &step) override { gold = step.read<int64_t>(); }
};

struct Mines : keel::Subsystem {
    int64_t yield;
    explicit Mines(int64_t yield) : yield(yield) {}
    void on_day(const keel::Step &step) override { step.runtime.find<Treasury>(step.world)->gold += yield; }
    void on_week(const keel::Step &) override { throw std::runtime_error("the mine flooded"); }
};

struct Lobby : keel::GameMode {
    std::string &story;
    explicit Lobby(std::string &story) : story(story) {}
    void on_join(const keel::Step &step) override { story += "join " + std::to_string(step.subject) + "; "; }
    void stop(const keel::Step &) override { story += "over; "; }
};

void subsystems_tick_fail_and_save() {
    const std::string file = (std::filesystem::temp_directory_path() / "keel-wrapper-test.keelsave").string();
    std::string story;
    int failures = 0;
    {
        keel::Runtime runtime;
        runtime.log = [&](bool is_failure, const std::string &line) {
            failures += is_failure && line.find("the mine flooded") != std::string::npos ? 1 : 0;
            failures += is_failure && line.find("1 bytes are attached") != std::string::npos ? 1 : 0;
            story += is_failure ? "" : line + "; ";
        };
        runtime.add<Mines>("Mines", {{"Treasury"}}, 10);
        runtime.add<Treasury>("Treasury");
        runtime.start();
        const KeelWorld world = runtime.create_world("Campaign");
        runtime.set_mode(world, "Lobby", std::make_unique<Lobby>(story));
        runtime.request(keel_world_join, world, 7);
        const int64_t price = 25;
        OK(keel_world_submit(world, nullptr, &price, sizeof price, nullptr));
        OK(keel_world_submit(world, nullptr, &price, 1, nullptr));
        runtime.update(8s);
        runtime.save(world, file);
        runtime.update(1s);
        CHECK(runtime.find<Treasury>(world)->gold == 65 && runtime.find<Treasury>() == nullptr);
        runtime.request(keel_world_load_path, world, file, 0);
        CHECK(runtime.find<Treasury>(world)->gold == 55);
    }
    CHECK(failures == 2 && std::filesystem::remove(file));
    CHECK(story == "Treasury started; Mines started; join 7; over; Mines stopped; Treasury stopped; ");
}

struct Autosave : keel::Subsystem {
    std::string path;
    explicit Autosave(std::string path) : path(std::move(path)) {}
    void on_command(const keel::Step &step) override {
        CHECK(step.size == 2 * sizeof(int32_t));
        step.runtime.save(step.world, path);
    }
};

struct Unwilling : keel::Subsystem {
    void initialize(const keel::Step &step) override { keel::call(keel_step_fail, step.runtime, "no device"); }
};

void the_self_test_and_a_failed_start_leave_nothing_behind() {
    const std::filesystem::path folder = std::filesystem::temp_directory_path();
    const std::string first = (folder / "keel-first.keelsave").string();
    const std::string second = (folder / "keel-second.keelsave").string();
    keel::Runtime runtime;
    runtime.log = nullptr;
    runtime.add<Autosave>("Autosave", {}, first);
    runtime.add<Unwilling>("Unwilling");
    runtime.start();
    const KeelWorld world = runtime.create_world("Campaign");
    CHECK(runtime.find<Unwilling>(world) == nullptr);
    OK(keel_world_set_self_test(world, 1));
    keel::call(keel_world_submit, world, nullptr, std::array<int32_t, 2>{1, 2}, nullptr);
    runtime.request(keel_world_begin_ticks, world, 1);
    runtime.save(world, second);
    CHECK(std::filesystem::remove(first) && std::filesystem::remove(second));
}

struct Forgetful : keel::Subsystem {
    int32_t ticks = 0;
    void on_tick(const keel::Step &) override { ticks++; }
    void save(const keel::Step &step) override { step.write(ticks); }
};

void each_request_ends_in_a_notice_with_its_id() {
    const std::string file = (std::filesystem::temp_directory_path() / "keel-third.keelsave").string();
    keel::Runtime runtime;
    std::vector<KeelStep> notices;
    runtime.log = nullptr;
    runtime.on_notice = [&](const keel::Step &step) { notices.push_back(step); };
    runtime.add<Forgetful>("Forgetful");
    runtime.start();
    const KeelWorld world = runtime.create_world("Campaign");
    runtime.save(world, file + "/no/folder");
    const uint64_t in_memory = runtime.request(keel_world_save, world, "note");
    runtime.save(world, file);
    CHECK(notices.size() == 3 && notices[0].status == KEEL_ERROR_IO && notices[1].request == in_memory);
    CHECK(notices[1].flags == 0 && notices[2].flags == KEEL_STEP_FLAG_WRITTEN && std::filesystem::remove(file));

    // It has no `load`, so it leaves its bytes unread.
    runtime.request(keel_world_snapshot, world, 1);
    const uint64_t restore = runtime.request(keel_world_restore, world, 1);
    CHECK(notices.back().request == restore && notices.back().kind == KEEL_STEP_FAILED);
    runtime.update(100ms);
    CHECK(keel::get(keel_world_get_info, world).torn == 1 && runtime.find<Forgetful>(world)->ticks == 0);
    runtime.on_notice = nullptr;
}

} // namespace

int main() try {
    const auto knowledge = keel::Knowledge::load_with_mods({"examples/data"}, "examples/mods");
    CHECK(knowledge.being("Riders") != 0);
    knowledge_reads_and_names_faults(knowledge);
    tables_take_containers_and_end_with_their_owner();
    a_crowd_steps(knowledge);
    an_archer_runs_to_completion();
    paths_take_a_lambda_that_may_throw();
    subsystems_tick_fail_and_save();
    the_self_test_and_a_failed_start_leave_nothing_behind();
    each_request_ends_in_a_notice_with_its_id();
} catch (const std::exception &thrown) {
    fprintf(stderr, "%s\n", thrown.what());
    return 1;
}
