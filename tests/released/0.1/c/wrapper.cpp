// Uses every public name of release 0.1's keel.hpp, and prints what `wrapper.txt` holds.
#include "keel.hpp"

#include <array>
#include <iostream>

using namespace std::chrono_literals;
using keel::Fixed;
using keel::Step;

namespace {

template <class Values> void print(const char *label, const Values &values) {
    std::cout << label << ':';
    for (const auto &value : values)
        std::cout << ' ' << value;
    std::cout << '\n';
}

void numbers() {
    const Fixed half = Fixed::parse("0.5"), three = Fixed::from_int(3);
    print("fixed", std::array{(three + half).bits, (three - half).floor(), (three * half / three).bits});
    print("order",
          std::array{half == three, half != three, (half < three), (half > three), half <= three, half >= three});
    print("double", std::array{half.to_double()});
}

void data(const keel::Knowledge &knowledge) {
    const uint32_t archer = knowledge.being("archer"), regen = knowledge.field("Health.Regen");
    std::cout << "archer: " << knowledge.get<int64_t>(archer, knowledge.field("Health.Max")) << ' '
              << knowledge.get<double>(archer, regen) << ' ' << knowledge.get<Fixed>(archer, regen).bits << ' '
              << knowledge.get<bool>(archer, knowledge.field("Attack.Ranged")) << ' '
              << knowledge.get<std::string>(archer, knowledge.field("Attack.Weapon")) << '\n';
    print("units", knowledge.members("Unit"));
    const keel::Diagnostics diagnostics;
    try {
        keel::Knowledge::load({"data", "faulty.json"}, diagnostics);
    } catch (const keel::Error &error) {
        std::cout << "faulty: status " << error.status() << ", listed " << !diagnostics.lines().empty() << '\n';
    }
}

void tables() {
    struct Town {
        int32_t people;
        double tax;
    };
    std::vector<Town> towns = {{10, 0}, {30, 0}};
    keel::Table table = keel::Table::create();
    const uint32_t tax = table.add_column("Tax", KEEL_COLUMN_FIXED);
    table.add_rows(2);
    keel::call(keel_table_write, table, tax, keel::all_rows, keel::array(towns, &Town::people));
    table.compute(tax, KEEL_OPERATION_DIVIDE, keel::column(tax), keel::constant(4));
    table.compute(tax, KEEL_OPERATION_ADD, keel::column(tax), keel::constant(Fixed::parse("0.25")));
    table.write(table.find_column("tax"), std::array{9}, std::array{1U});
    print("rows", table.rows());
    print("tax", keel::Table(keel::borrowed, table).read<double>(tax));
    keel::check(keel_table_destroy(table.release()));
    print("stale", std::array{keel::attempt(keel_table_add_rows, table, 1, nullptr)});
}

void crowd(const keel::Knowledge &knowledge) {
    const auto machine = keel::Machine::bake(knowledge, "Guard");
    const auto guards = keel::Population::create({machine});
    guards.spawn(3);
    guards.table().write(guards.table().find_column("Range"), std::array{20.0F, 5.0F, 9.0F});
    guards.step();
    for (const KeelStateChange &change : guards.changes())
        std::cout << "guard " << change.agent << ": " << machine.state_name(machine.state("hunt")) << ' '
                  << change.to_state << ' ' << change.score << '\n';
}

void paths(const keel::Knowledge &knowledge) {
    auto options = keel::make<KeelMapOptions>();
    options.knowledge = knowledge;
    const auto map = keel::Map::load("map", options);
    print("map", std::array{map.province(6).development, map.country(1).owned_count,
                            keel::get(keel_table_get_info, map.provinces()).row_count,
                            keel::get(keel_table_get_info, map.countries()).row_count});
    print("neighbours", keel::list(keel_map_list_neighbours, map, 7U, KEEL_CROSSING_PASSABLE));
    keel::Route route = map.find_path(9, 3);
    print("route", route.provinces);
    auto request = keel::make<KeelPathRequest>();
    request.start = 9;
    request.goal = 3;
    map.find_path(request, route, [](const KeelPathStep &step, Fixed cost) {
        return step.to == 2 ? std::nullopt : std::optional(cost + cost);
    });
    print("priced", route.leg_costs);
    request.goal = 99;
    map.find_path(request, route);
    print("nowhere", std::array{uint32_t{static_cast<bool>(route)}, route.result.status});
}

// Counts the steps of each kind.
struct Counter : keel::Subsystem {
    std::map<uint32_t, int> &seen;
    int64_t gold = 0;
    explicit Counter(std::map<uint32_t, int> *seen) : seen(*seen) {}
    void initialize(const Step &step) override { seen[step.kind]++; }
    void deinitialize(const Step &step) override { seen[step.kind]++; }
    void before_fixed(const Step &step) override { seen[step.kind]++; }
    void on_fixed(const Step &step) override { seen[step.kind]++; }
    void after_fixed(const Step &step) override { seen[step.kind]++; }
    void before_update(const Step &step) override { seen[step.kind]++; }
    void on_update(const Step &step) override { seen[step.kind]++; }
    void after_update(const Step &step) override { seen[step.kind]++; }
    void on_hour(const Step &step) override { seen[step.kind]++; }
    void on_day(const Step &step) override { seen[step.kind]++; }
    void on_week(const Step &step) override { seen[step.kind]++; }
    void on_month(const Step &step) override { seen[step.kind]++; }
    void on_year(const Step &) override { throw std::runtime_error("a bad year"); }
    void on_tick(const Step &) override { gold++; }
    void on_command(const Step &step) override { std::cout << "command: " << step.text() << '\n'; }
    void on_event(const Step &step) override { std::cout << "event: " << step.bytes().size() << '\n'; }
    void hash(const Step &step) override { step.write(&gold, sizeof gold); }
    void save(const Step &step) override { step.write(gold); }
    void load(const Step &step) override { gold = step.read<int64_t>(); }
};

struct Lobby : keel::GameMode {
    void start(const Step &) override { std::cout << "lobby starts\n"; }
    void stop(const Step &) override { std::cout << "lobby stops\n"; }
    void on_join(const Step &step) override { std::cout << "player " << step.subject << " joins\n"; }
    void on_leave(const Step &step) override { std::cout << "player " << step.subject << " leaves\n"; }
};

void game(const keel::Knowledge &knowledge, const std::string &save) {
    std::map<uint32_t, int> seen;
    int failures = 0;
    const keel::Calendar calendar(
        keel::get(keel_calendar_create_from_knowledge, knowledge, knowledge.being("Reckoning"), 0));
    auto clock = keel::make<KeelClockOptions>();
    clock.calendar = calendar;
    auto raid = keel::make<KeelEvent>();
    raid.kind = KEEL_EVENT_FIRST_OF_GAME;

    keel::Runtime runtime;
    runtime.log = [&](bool is_failure, const std::string &) { failures += is_failure ? 1 : 0; };
    runtime.on_notice = [&](const Step &step) { seen[step.kind] += step.kind == KEEL_STEP_LOADED ? 1 : 0; };
    runtime.add<keel::Subsystem>("Audio", {{}, {}, true, KEEL_START_ON_DEMAND});
    runtime.add<Counter>("Counter", keel::SubsystemOptions{{"Audio", "WorldManager"}, {raid.kind}}, &seen);
    runtime.start();
    const KeelWorld world = runtime.create_world("Campaign", keel::make<KeelWorldOptions>(), clock);
    runtime.set_mode(world, "Lobby", std::make_unique<Lobby>());
    runtime.request(keel_world_join, world, 7);
    keel::call(keel_world_submit, world, nullptr, "march", nullptr);
    keel::call(keel_world_emit, world, raid, "fire");
    runtime.fixed_update(20ms);
    runtime.update(2s);
    runtime.save(world, save, "A note");
    runtime.run_phase(KEEL_STEP_ON_UPDATE, 1s);
    runtime.request(keel_world_load_path, world, save, 0);
    std::cout << "gold " << runtime.find<Counter>(world)->gold << ", failures " << failures << "\nsteps:";
    // A later release may give further kinds of notice.
    for (const auto &[kind, times] : seen)
        if (times > 0) std::cout << ' ' << kind << 'x' << times;
    std::cout << '\n';
    runtime.stop();
}

} // namespace

int main(int count, char **arguments) try {
    if (count < 2) throw std::runtime_error("the argument is a folder to save in");
    [[maybe_unused]] const std::tuple<keel::Pipeline, keel::Layout, keel::Clock, keel::Settings, keel::Generators,
                                      keel::Undo, keel::Owner<keel_map_destroy>>
        handles;
    const auto knowledge = keel::Knowledge::load({"data", "mod"});
    numbers();
    data(knowledge);
    tables();
    crowd(knowledge);
    paths(knowledge);
    game(knowledge, std::string(arguments[1]) + "/wrapper.keelsave");
} catch (const std::exception &thrown) {
    std::cerr << thrown.what() << '\n';
    return 1;
}
