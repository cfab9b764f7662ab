/* A match of the game of rules, played anew, and then each side again from the bytes that the other once sent. */
#include "client.h"

enum { FRAME_NANOSECONDS = 42000000, FRAMES = 40, CONNECTION = 7 };

/* What one peer sent: for each frame, a length of 4 bytes and that many bytes. */
static File from_host, from_guest;

static void run_frame(Peer peer) {
    OK(keel_runtime_begin_phase(peer.runtime, KEEL_STEP_ON_UPDATE, FRAME_NANOSECONDS));
    finish_pass(peer);
}

/* Takes a frame's packets into `out`. */
static void take_packets(Peer sender) {
    KEEL_STRUCT(KeelPacket, packet);
    out.count = 0;
    do {
        OK(keel_match_next_packet(sender.world, out.text + out.count, sizeof out.text - out.count, &packet));
        out.count += packet.size;
    } while (packet.size > 0);
}

static void carry(Peer sender, Peer receiver, File *record) {
    take_packets(sender);
    const uint32_t size = (uint32_t)out.count;
    OK(keel_match_receive(receiver.world, CONNECTION, out.text, size));
    CHECK(record->size + sizeof size + size < sizeof record->data);
    memcpy(record->data + record->size, &size, sizeof size);
    memcpy(record->data + record->size + sizeof size, out.text, size);
    record->size += sizeof size + size;
}

/* Gives a peer the recorded frame at `at`, and returns where the next one is. */
static size_t feed(Peer receiver, const File *record, size_t at) {
    uint32_t size = 0;
    memcpy(&size, record->data + at, sizeof size);
    OK(keel_match_receive(receiver.world, CONNECTION, record->data + at + sizeof size, size));
    return at + sizeof size + size;
}

static void say_notices(const char *label, Peer peer) {
    KEEL_STRUCT(KeelNotice, notice);
    printf("%s:", label);
    for (OK(keel_match_next_notice(peer.world, &notice, TO_TEXT)); notice.kind != 0;
         OK(keel_match_next_notice(peer.world, &notice, TO_TEXT)))
        printf(" %" PRIu32 "/%" PRIu32, notice.kind, notice.player);
    printf("\n");
}

static void raise_barn(Peer peer, uint32_t farm) {
    const KeelArgument arguments[] = {keel_argument(NULL, KEEL_RULE_ROW, farm), keel_text_argument(NULL, "Barn")};
    OK(keel_world_submit_action(peer.world, NULL, KEEL_TEXT("Raise"), arguments, 2, sizeof *arguments, NULL));
}

static Peer open_host(KeelKnowledge knowledge) {
    const Peer host = open_peer(knowledge);
    tick(host, 5);
    OK(keel_match_host(host.world, NULL));
    OK(keel_match_connect(host.world, CONNECTION));
    return host;
}

static Peer open_guest(KeelKnowledge knowledge) {
    const Peer guest = open_peer(knowledge);
    OK(keel_match_join(guest.world, NULL));
    return guest;
}

/* The host pauses half way, so that both end on one tick however they pace themselves. */
static void play_anew(KeelKnowledge knowledge, int store) {
    const Peer host = open_host(knowledge), guest = open_guest(knowledge);
    KEEL_STRUCT(KeelMatchInfo, info);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == 8) raise_barn(host, 1), raise_barn(guest, 3);
        if (frame == FRAMES / 2) OK(keel_clock_set_paused(world_info(host.world).clock, 1));
        run_frame(host);
        carry(host, guest, &from_host);
        run_frame(guest);
        carry(guest, host, &from_guest);
    }
    if (store) write_file("host.packets", &from_host), write_file("guest.packets", &from_guest);
    OK(keel_match_get_info(guest.world, &info));
    SAY("state, player, in step", info.state, info.player, world_info(host.world).hash == world_info(guest.world).hash);
    OK(keel_match_kick(host.world, 2, KEEL_TEXT("Enough")));
    run_frame(host);
    carry(host, guest, &from_host);
    run_frame(guest);
    say_notices("the host heard", host);
    say_notices("the guest heard", guest);
    OK(keel_match_disconnect(host.world, CONNECTION));
    OK(keel_match_leave(host.world));
    OK(keel_runtime_destroy(host.runtime));
    OK(keel_runtime_destroy(guest.runtime));
}

/* The stored host's welcome, state, commands and hashes bring a guest to that host's last tick. */
static void follow_the_stored_host(KeelKnowledge knowledge) {
    const Peer guest = open_guest(knowledge);
    read_file("host.packets", &from_host);
    for (size_t at = 0; at < from_host.size;) {
        at = feed(guest, &from_host, at);
        run_frame(guest);
        take_packets(guest);
    }
    say_hash("a guest of the stored host", guest);
    say_notices("it heard", guest);
    OK(keel_runtime_destroy(guest.runtime));
}

/* A host of this version lets the stored guest in. A later one must read its hello, and name both versions. */
static void answer_the_stored_guest(KeelKnowledge knowledge) {
    const Peer host = open_host(knowledge);
    KEEL_STRUCT(KeelNotice, notice);
    read_file("guest.packets", &from_guest);
    feed(host, &from_guest, 0);
    run_frame(host);
    take_packets(host);
    const int has_answered = out.count > 0;
    OK(keel_match_next_notice(host.world, &notice, TO_TEXT));
    const int is_refused = notice.kind == KEEL_NOTICE_REFUSED;
    SAY("the stored hello is understood", has_answered && (!is_refused || strstr(out.text, "0.2.0") != NULL));
    OK(keel_runtime_destroy(host.runtime));
}

int main(int count, char **arguments) {
    const KeelKnowledge knowledge = build_realm(NULL);
    play_anew(knowledge, is_storing(count, arguments));
    follow_the_stored_host(knowledge);
    answer_the_stored_guest(knowledge);
    return keel_knowledge_destroy(knowledge);
}
