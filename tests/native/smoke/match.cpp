// Two worlds in one match, with the bytes carried by hand.
#include <keel.hpp>

#include "../check.h"

namespace {

struct Bank : keel::Subsystem {
    int64_t gold = 0;
    void on_command(const keel::Step &step) override {
        gold = gold * 2 + step.read<int64_t>() * step.subject;
        auto paid = keel::make<KeelEvent>();
        paid.kind = KEEL_EVENT_FIRST_OF_GAME;
        keel::call(keel_world_emit, step.world, paid, nullptr, size_t{0});
    }
    void on_tick(const keel::Step &step) override { predicted += (step.flags & KEEL_STEP_FLAG_PREDICTED) != 0 ? 1 : 0; }
    void hash(const keel::Step &step) override { step.write(gold); }
    void save(const keel::Step &step) override { step.write(gold); }
    void load(const keel::Step &step) override { gold = step.read<int64_t>(); }
    int predicted = 0;
};

struct Peer {
    keel::Runtime runtime;
    KeelWorld world = 0;

    Peer() {
        runtime.add<Bank>("Bank");
        runtime.start();
        world = runtime.create_world("Main");
    }
    Bank &bank() const { return *runtime.find<Bank>(world); }
    void pay(int64_t gold) const { keel::check(keel_world_submit(world, nullptr, &gold, sizeof gold, nullptr)); }
};

// The text of the first notice of a kind, which there must be.
std::string hear(const keel::Match &match, uint32_t kind) {
    while (const auto notice = match.next_notice())
        if (notice->kind == kind) return notice->text;
    CHECK(false);
    return {};
}

// The certainties of the game's events, as digits.
std::string certainties(KeelWorld world) {
    std::string seen;
    auto event = keel::make<KeelEvent>();
    size_t count = 0;
    while (keel_world_drain_events(world, &event, 1, sizeof event, nullptr, 0, &count, nullptr) == KEEL_OK &&
           count == 1)
        if (event.kind == KEEL_EVENT_FIRST_OF_GAME) seen += std::to_string(event.certainty);
    return seen;
}

void play() {
    Peer host, guest;
    auto options = keel::make<KeelMatchOptions>();
    options.rollback = options.report_outcomes = 1;
    CHECK(keel::get(keel_match_get_info, host.world).state == KEEL_MATCH_ALONE);
    CHECK(keel_match_connect(host.world, 7) == KEEL_ERROR_WRONG_STATE);
    keel::Match hosted = keel::Match::host(host.world, options), joined = keel::Match::join(guest.world, options);
    hosted.connect(7);
    bool was_closed = false;
    const auto run = [&] {
        for (int frame = 0; frame < 30; frame++) {
            for (Peer *peer : {&host, &guest})
                peer->runtime.update(std::chrono::milliseconds(42));
            while (const auto packet = joined.next_packet(5))
                hosted.receive(7, packet->data, packet->size);
            while (const auto packet = hosted.next_packet()) {
                CHECK(packet->connection == 7);
                joined.receive(1, packet->data, packet->size);
                was_closed = packet->close != 0;
            }
        }
    };
    host.pay(5);
    run();
    hear(joined, KEEL_NOTICE_JOINED);
    CHECK(joined.info().state == KEEL_MATCH_JOINED && joined.info().player == 2 && joined.info().ticket != 0);
    guest.pay(3);
    run();
    CHECK(host.bank().gold == 16 && guest.bank().gold == 16 && certainties(guest.world) == "12");
    CHECK(host.bank().predicted == 0 && guest.bank().predicted > 0);

    host.bank().gold = 17;
    run();
    CHECK(guest.bank().gold == 17);
    auto notice = keel::make<KeelNotice>();
    size_t needed = 0;
    CHECK(keel_match_next_notice(guest.world, &notice, nullptr, 0, &needed) == KEEL_ERROR_BUFFER_TOO_SMALL);
    CHECK(hear(hosted, KEEL_NOTICE_DESYNC).find("subsystems.Bank[0]: 17 against 16") != std::string::npos);

    hosted.kick(2, "Enough");
    run();
    CHECK(was_closed && hear(joined, KEEL_NOTICE_ENDED) == "Enough");
    hosted.disconnect(7);
    hosted.leave();
    CHECK(hosted.info().state == KEEL_MATCH_ALONE);
}

} // namespace

int main() try {
    play();
    return 0;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
