// Rules, grids and a match through keel.hpp.
#include "keel.hpp"

#include <iostream>

namespace {

using Ids = std::vector<uint32_t>;

void say(const char *label, const Ids &ids) {
    std::cout << label << ':';
    for (const uint32_t id : ids)
        std::cout << ' ' << id;
    std::cout << '\n';
}

struct Peer {
    keel::Runtime runtime;
    KeelWorld world = 0;

    explicit Peer(const keel::Knowledge &knowledge) {
        auto options = keel::make<KeelWorldOptions>();
        options.knowledge = knowledge;
        runtime.start();
        world = runtime.create_world("Towns", options);
    }
};

void use_rules(const keel::Knowledge &knowledge) {
    Peer game(knowledge);
    const keel::Rules rules(game.world);
    rules.execute("apply @Feast to towns[t] for 10 ticks", {{"t", 1}});
    rules.submit_action(1, "Build", {1, "Market"});
    rules.submit_action(2, "Build", {3, knowledge.being("Market")});
    game.runtime.request(keel_world_begin_ticks, rules, 1U);
    for (const keel::Event &event : keel::drain_events(rules)) {
        if (event.is("Built")) std::cout << "built in " << event.arguments()[0].as<uint32_t>() << '\n';
        if (event.kind == KEEL_EVENT_ACTION_REFUSED) std::cout << "refused: " << event.refusal().text << '\n';
    }
    say("richest", rules.query("top(2, t in towns: t.tax)").as<Ids>());
    std::cout << "name: " << rules.query("towns[t].name", {{"t", 3}}).as<std::string>() << '\n';
    std::cout << "large: " << rules.column<bool>("towns", "is_large").at(0) << '\n';
    const keel::StatBreakdown tax = rules.explain_stat("towns", 1, "tax");
    std::cout << "tax: " << tax.value.bits << " from " << tax.modifiers.size() << " modifiers\n";
    std::cout << "allowed: " << rules.explain_action(1, "Build", {3, "Market"}).allowed << '\n';
    std::cout << "gold after: " << rules.preview_action(1, "Build", {2, "Market"}).changes.at(0).after.as<double>()
              << '\n';
    std::cout << "fires: " << rules.explain_rule("Grow", 1).fires << '\n';
    std::cout << "next state: " << rules.explain_machine("folk", 1, "brain").transitions.at(0).target << '\n';

    keel::check(keel_world_keep_history(rules, 48));
    game.runtime.request(keel_world_begin_ticks, rules, 24U);
    std::cout << "written by: " << rules.explain_cell("towns[1].people").writes.at(0).name << '\n';
    keel::Fork ahead(game.world);
    ahead.advance(48);
    std::cout << "people ahead: " << ahead.query("towns[1].people").as<int64_t>() << '\n';
}

void use_a_grid() {
    const auto grid = keel::Grid::create(4, 3);
    grid.set_costs(Ids{2, 6}, keel::blocked);
    say("path", grid.find_path(grid.cell(0, 0), grid.cell(2, 0)).cells);
    say("reach", grid.reach(1, keel::Fixed::from_int(2)).cells);
}

void play_a_match(const keel::Knowledge &knowledge) {
    Peer host(knowledge), guest(knowledge);
    auto options = keel::make<KeelMatchOptions>();
    options.rollback = 1;
    keel::Match hosted = keel::Match::host(host.world, options), joined = keel::Match::join(guest.world, options);
    hosted.connect(7);
    keel::Rules(host.world).submit_action(1, "Build", {2, "Market"});
    for (int frame = 0; frame < 30; frame++) {
        for (Peer *peer : {&host, &guest})
            peer->runtime.update(std::chrono::milliseconds(42));
        while (const auto packet = joined.next_packet())
            hosted.receive(7, packet->data, packet->size);
        while (const auto packet = hosted.next_packet())
            joined.receive(1, packet->data, packet->size);
    }
    const auto gold = keel::Rules(guest.world).query("countries[1].gold").as<double>();
    std::cout << "player " << joined.info().player << " sees " << gold << " gold\n";
}

} // namespace

int main() try {
    const auto knowledge = keel::Knowledge::load({"towns"});
    use_rules(knowledge);
    use_a_grid();
    play_a_match(knowledge);
} catch (const std::exception &thrown) {
    std::cerr << thrown.what() << '\n';
    return 1;
}
