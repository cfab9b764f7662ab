// Links, text, lists, maps, changes and views through keel.hpp.
#include <keel.hpp>

#include <thread>

#include "../check.h"

using keel::Column;
using keel::Fixed;
using Ids = std::vector<uint32_t>;

namespace {

template <class Work> KeelStatus refusal(Work work) {
    try {
        work();
    } catch (const keel::Error &error) {
        return error.status();
    }
    return KEEL_OK;
}

keel::Table adopted(KeelWorld world, const char *name) {
    auto table = keel::Table::create();
    keel::call(keel_world_adopt, world, name, table);
    return table;
}

void cells_are_values_and_containers(KeelWorld world, const keel::Knowledge &knowledge) {
    using Troops = std::map<uint32_t, int>;
    const uint32_t archers = knowledge.being("Archers");
    const keel::Table lords = adopted(world, "Lords");
    const keel::Table armies = adopted(world, "Hosts");
    const uint32_t lord = armies.add_column("Lord", Column::link(lords).cascade());
    const uint32_t paid = armies.add_column("Paid", Column(KEEL_COLUMN_BOOL).first(true));
    const uint32_t raised = armies.add_column("Raised", Column(KEEL_COLUMN_DATE).first(KeelDate{48}));
    const uint32_t name = armies.add_column("Name", Column(KEEL_COLUMN_TEXT).first("Levy"));
    const uint32_t foes = armies.add_column("Foes", Column::list(Column::link(lords)));
    const uint32_t votes = armies.add_column("Votes", Column::list(KEEL_COLUMN_BOOL).first(std::vector{true, false}));
    const uint32_t troops =
        armies.add_column("Troops", Column::map(Column::being("Unit"), KEEL_COLUMN_INT32).first(Troops{{archers, 5}}));
    const uint32_t opinion = lords.add_column("Opinion", Column::map(Column::link(lords), KEEL_COLUMN_FIXED));
    lords.add_rows(3);
    armies.add_rows(2);
    CHECK(armies.get<bool>(paid, 2) && armies.get<KeelDate>(raised, 2) == 48);
    CHECK(armies.get<std::string>(name, 2) == "Levy" && armies.get<Troops>(troops, 2) == (Troops{{archers, 5}}));
    CHECK(armies.get<std::vector<bool>>(votes, 2) == (std::vector{true, false}));

    armies.write(lord, std::array{1, 2});
    armies.write(paid, std::vector{false, true});
    armies.set(name, 1, std::string("Guard"));
    armies.set(foes, 1, std::array{3, 2, 3});
    armies.append(foes, 1, 1);
    armies.remove_item(foes, 1, 3);
    armies.add_to_entry(troops, 1, archers, 2);
    lords.set(opinion, 1, std::map<uint32_t, Fixed>{{2, Fixed::from_int(-25)}});
    lords.set_entry(opinion, 1, 3, Fixed::parse("0.5"));
    CHECK(armies.read<bool>(paid) == (std::vector{false, true}) && armies.get<std::string>(name, 1) == "Guard");
    CHECK(armies.get<Ids>(foes, 1) == (Ids{2, 3, 1}) && armies.get_entry<int>(troops, 1, archers) == 7);
    CHECK(lords.get_entry<Fixed>(opinion, 1, 2) == Fixed::from_int(-25));

    lords.remove_rows({2});
    CHECK(armies.rows() == Ids{1} && armies.get<Ids>(foes, 1) == (Ids{3, 1}));
    CHECK((lords.get<std::map<uint32_t, double>>(opinion, 1) == std::map<uint32_t, double>{{3, 0.5}}));
    armies.set(foes, 1, Ids());
    CHECK(armies.get<Ids>(foes, 1).empty());
    CHECK(refusal([&] { armies.set(lord, 1, 2); }) == KEEL_ERROR_NOT_FOUND);
    CHECK(refusal([&] { armies.set_entry(troops, 1, knowledge.being("BRE"), 1); }) == KEEL_ERROR_WRONG_TYPE);
    CHECK(refusal([&] { Column::list(Column::link(lords).cascade()); }) == KEEL_ERROR_INVALID_ARGUMENT);
    CHECK(refusal([&] { armies.add_column("Deep", Column::list(Column::list(KEEL_COLUMN_INT32))); }) ==
          KEEL_ERROR_INVALID_ARGUMENT);
}

void bulk_calls_and_changes() {
    const auto table = keel::Table::create();
    const uint32_t men = table.add_column("Men", KEEL_COLUMN_INT32);
    const Ids rows = {3, 9, 1};
    keel::RowChanges changes;
    table.add_rows(3);
    CHECK(table.changes(men, changes) && changes.everything && changes.changed == (Ids{1, 2, 3}));
    CHECK(refusal([&] { table.fill(men, 5, rows); }) == KEEL_ERROR_NOT_FOUND && !table.changes(men, changes));
    table.fill(men, 5, rows, keel::skip_gone);
    CHECK(table.read<int>(men, rows, keel::skip_gone) == (std::vector{5, 0, 5}));
    table.remove_rows({9, 2}, keel::skip_gone);
    CHECK(table.changes(men, changes) && !changes.everything);
    CHECK(changes.changed == (Ids{1, 3}) && changes.removed == Ids{2});
}

/// Lets another thread look at the bank in the middle of each tick.
struct Teller : keel::Subsystem {
    std::function<void(uint64_t)> &work;
    explicit Teller(std::function<void(uint64_t)> &work) : work(work) {}
    void on_tick(const keel::Step &step) override { work(step.tick); }
};

void a_view_never_shows_half_a_tick() {
    std::function<void(uint64_t)> work;
    keel::Runtime runtime;
    runtime.log = nullptr;
    runtime.add<Teller>("Teller", {}, std::ref(work));
    runtime.start();
    const KeelWorld world = runtime.create_world("Campaign");
    const keel::Table bank = adopted(world, "Bank");
    const uint32_t gold = bank.add_column("Gold", KEEL_COLUMN_INT64);
    bank.add_rows(2);
    const auto view = keel::View::of(world);
    const auto seen = view.part<keel::Table>("Bank");
    std::vector<uint64_t> story;
    work = [&](uint64_t tick) {
        bank.set(gold, 1, tick);
        std::thread([&] {
            story.insert(story.end(), {view.update(), seen.get<uint64_t>(gold, 1), seen.get<uint64_t>(gold, 2)});
        }).join();
        bank.set(gold, 2, tick);
    };
    runtime.request(keel_world_begin_ticks, world, 3);
    CHECK(story == (std::vector<uint64_t>{0, 0, 0, 1, 1, 1, 2, 2, 2}));
    CHECK(refusal([&] { seen.fill(gold, 1); }) == KEEL_ERROR_WRONG_STATE);
}

} // namespace

int main() try {
    const auto knowledge = keel::Knowledge::load({"examples/data"});
    auto options = keel::make<KeelWorldOptions>();
    options.knowledge = knowledge;
    keel::Runtime runtime;
    runtime.start();
    cells_are_values_and_containers(runtime.create_world("Campaign", options), knowledge);
    bulk_calls_and_changes();
    a_view_never_shows_half_a_tick();
} catch (const std::exception &thrown) {
    fprintf(stderr, "%s\n", thrown.what());
    return 1;
}
