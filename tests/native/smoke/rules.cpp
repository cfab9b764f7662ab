// Formulas, actions, events and tooltips through keel.hpp.
#include <keel.hpp>

#include "../check.h"

using keel::Fixed;
using keel::RuleValue;
using Ids = std::vector<uint32_t>;
using Lines = std::vector<std::string>;

namespace {

template <class Work> KeelStatus refusal(Work work) {
    try {
        work();
    } catch (const keel::Error &error) {
        return error.status();
    }
    return KEEL_OK;
}

void values_convert_both_ways(const keel::Rules &rules) {
    using Opinions = std::map<uint32_t, int>;
    CHECK(rules.query("top(9, t in towns where t.owner == c: t.tax)", {{"c", 1}}).as<Ids>() == (Ids{1, 2}));
    CHECK(rules.query("a * b", {{"a", 3U}, {"b", Fixed::parse("0.5")}}).as<double>() == 1.5);
    CHECK(rules.query("a", {{"a", Lines{"", "seventeen letters"}}})[1].as<std::string>() == "seventeen letters");
    CHECK(rules.query("a.day if b else 0", {{"a", RuleValue::date(48)}, {"b", true}}).as<int>() == 3);
    CHECK(rules.query("each(n in range(0, 500): n)").as<std::vector<int>>().at(499) == 499);
    CHECK(rules.query("towns[9]").is_none() && rules.query("towns[1].buildings").size() == 0);
    const RuleValue opinions = rules.execute("return a", {{"a", Opinions{{2, -5}}}});
    CHECK(opinions.as<Opinions>() == (Opinions{{2, -5}}));
    CHECK(refusal([&] { rules.query("0.5").as<int>(); }) == KEEL_ERROR_WRONG_TYPE);
    CHECK(refusal([&] { rules.query("-1").as<uint64_t>(); }) == KEEL_ERROR_OVERFLOW);
    CHECK(refusal([&] { rules.query("[1]")[1]; }) == KEEL_ERROR_NOT_FOUND);
    CHECK(refusal([&] { rules.query("a", {{"a", UINT64_MAX}}); }) == KEEL_ERROR_OVERFLOW);
    CHECK(rules.column<bool>("towns", "is_large") == (std::vector{true, false, false}));
    const keel::Table towns = rules.table("towns");
    CHECK(towns.get<std::string>(keel::get(keel_table_find_column, towns, "name"), 3) == "York");
}

void actions_raise_events(keel::Runtime &runtime, const keel::Rules &rules, const keel::Knowledge &knowledge) {
    const std::string speech(9000, 'a');
    rules.submit_action(1, "Build", {1, "Market"});
    const KeelCommand poor = rules.submit_action(2, "Build", {3, knowledge.being("Market")});
    rules.submit_action(3, "Proclaim", {speech, Ids{2, 3}});
    CHECK(refusal([&] { rules.submit_action(1, "Biuld"); }) == KEEL_ERROR_NOT_FOUND);
    CHECK(refusal([&] { keel::event_kind("Biult", knowledge); }) == KEEL_ERROR_NOT_FOUND);
    runtime.request(keel_world_begin_ticks, rules, 1U);
    uint64_t dropped = 1;
    const std::vector<keel::Event> events = keel::drain_events(rules, &dropped);
    CHECK(events.size() == 4 && events[3].kind == KEEL_EVENT_HOUR && dropped == 0);
    CHECK(events[0].is("built") && events[0].subject == 1);
    CHECK(events[0].arguments()[1].as<uint32_t>() == knowledge.being("Market"));
    CHECK(events[1].kind == KEEL_EVENT_ACTION_REFUSED && events[1].after == poor.sequence);
    CHECK(events[1].refusal().action == "Build" && events[1].refusal().text == "You need 50 gold");
    CHECK(events[2].arguments()[0].as<std::string>() == speech && events[2].arguments()[1].as<Ids>() == (Ids{2, 3}));
}

void tooltips_are_structs(const keel::Rules &rules) {
    rules.execute("apply @Feast to towns[1] for 10 ticks");
    rules.set_translations({{"Not your town", "Pas votre ville"}});
    const keel::ActionCheck foreign = rules.explain_action(1, "Build", {3, "Market"});
    CHECK(!foreign.allowed && foreign.text == "Pas votre ville" && foreign.requirements.at(1).met);
    const keel::ActionPreview second = rules.preview_action(1, "Build", {2, "Market"});
    CHECK(second.allowed && second.changes.at(0).before.as<double>() == 50 && second.changes.at(2).kind == "emit");
    CHECK(rules.preview("plagues += random(1, 6)").is_random);
    const keel::StatBreakdown tax = rules.explain_stat("towns", 1, "tax");
    CHECK(tax.value == Fixed::from_int(48) && tax.min == Fixed{} && !tax.max && tax.modifiers.size() == 2);
    CHECK(!tax.modifiers[0].until && tax.modifiers[0].through == "buildings" && tax.modifiers[1].until_tick == 11);
    CHECK(rules.explain_rule("Grow", 1).fires && rules.explain_rule("Grow", 2).conditions.at(0).holds == false);
    CHECK(rules.explain_machine("folk", 1, "brain").transitions.at(0).target == "Seek");
}

void faults_reach_the_log(keel::Runtime &runtime, const keel::Rules &rules) {
    Lines failures;
    Lines prints;
    runtime.log = [&](bool is_failure, const std::string &line) { failures.push_back(is_failure ? line : ""); };
    runtime.on_print = [&](const std::string &line) { prints.push_back(line); };
    rules.execute("towns[2].people = 7; print(7)");
    runtime.request(keel_world_begin_ticks, rules, 24U);
    CHECK(prints == Lines{"7"} && failures.size() == 1 && failures[0].find("game.rules:46:") != std::string::npos);
    CHECK(rules.profile().at(1).name == "Grow" && rules.profile().at(1).runs == 1);
    runtime.log = nullptr;
    runtime.on_print = nullptr;

    std::vector<float> floats(5);
    rules.positions("folk", floats);
    CHECK(floats.size() == 2 && floats[0] - floats[1] == 5);
}

void tables_are_paged(const keel::Rules &rules) {
    CHECK(rules.list_tables()[0]["name"].as<std::string>() == "global");
    const keel::RuleValue page = rules.read_page("towns", "id < 3", "-people", 0, 1);
    CHECK(page["matches"].as<int>() == 2 && page["rows"].size() == 1 && page["rows"][0]["id"].as<int>() == 1);
    CHECK(refusal([&] { rules.read_page("towns", "peeple > 1"); }) == KEEL_ERROR_BAD_DATA);
}

void forks_play_ahead_and_the_history_explains(keel::Runtime &runtime, const keel::Rules &rules) {
    const auto start = rules.query("tick").as<uint64_t>();
    keel::call(keel_world_keep_history, rules, 100U);
    keel::Fork fork(rules);
    fork.advance(24);
    CHECK(rules.query("tick").as<uint64_t>() == start);
    runtime.request(keel_world_begin_ticks, rules, 24U);
    CHECK(keel::get(keel_world_get_info, fork).hash == keel::get(keel_world_get_info, rules).hash);
    const keel::CellHistory history = rules.explain_cell("towns[t].people", {{"t", 1}});
    CHECK(history.since == start && history.writes.size() == 1 && history.writes[0].name == "Grow");
    CHECK(history.writes[0].after.as<int>() == fork.query("towns[1].people").as<int>());
    CHECK(refusal([&] { rules.explain_cell("towns[1].tax"); }) == KEEL_ERROR_WRONG_TYPE);
    runtime.request(keel_world_rewind, rules, static_cast<uint64_t>(keel::get(keel_world_get_history_start, rules)));
    CHECK(rules.query("towns[1].people").as<int>() == history.writes[0].before.as<int>());
}

} // namespace

int main() try {
    const auto knowledge = keel::Knowledge::load({"examples/towns"});
    keel::Runtime runtime;
    runtime.start();
    auto options = keel::make<KeelWorldOptions>();
    options.knowledge = knowledge;
    const keel::Rules rules(runtime.create_world("Campaign", options));
    values_convert_both_ways(rules);
    actions_raise_events(runtime, rules, knowledge);
    tooltips_are_structs(rules);
    tables_are_paged(rules);
    faults_reach_the_log(runtime, rules);
    forks_play_ahead_and_the_history_explains(runtime, rules);
} catch (const std::exception &thrown) {
    std::fprintf(stderr, "%s\n", thrown.what());
    return 1;
}
