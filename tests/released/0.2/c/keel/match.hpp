// Multiplayer: bytes in, and bytes out. Include <keel.hpp>, not this.
#ifndef KEEL_MATCH_HPP
#define KEEL_MATCH_HPP

#include <array>
#include <optional>

#include "calls.hpp"

namespace keel {

/// One piece of a match's news, with its reason or report.
struct Notice : KeelNotice {
    std::string text;
};

/// Bytes to send, reliably and in order. They are valid until the next packet is taken.
struct Packet : KeelPacket {
    const uint8_t *data;
};

/// A world's match. It belongs to the world, and lasts until `leave`, whatever becomes of this object.
class Match {
public:
    /// Lets others join a world as it stands.
    static Match host(KeelWorld world, const KeelMatchOptions &options = make<KeelMatchOptions>()) {
        call(keel_match_host, world, options);
        return Match(world);
    }

    /// Begins to join a host, with a world that is set up as for a new game.
    static Match join(KeelWorld world, const KeelMatchOptions &options = make<KeelMatchOptions>()) {
        call(keel_match_join, world, options);
        return Match(world);
    }

    /// Ends it. The world goes on alone, and the packets that are left say goodbye.
    void leave() const { call(keel_match_leave, world_); }

    void connect(uint64_t connection) const { call(keel_match_connect, world_, connection); }
    void disconnect(uint64_t connection) const { call(keel_match_disconnect, world_, connection); }

    /// Takes the next bytes from a connection, split or joined anywhere.
    void receive(uint64_t connection, const void *data, size_t size) const {
        check(keel_match_receive(world_, connection, data, size));
    }

    /// Takes up to `most` of the bytes that wait for one connection. Call it after each frame until there are none.
    std::optional<Packet> next_packet(size_t most = 16384) {
        bytes_.resize(most);
        Packet packet{make<KeelPacket>(), bytes_.data()};
        check(keel_match_next_packet(world_, bytes_.data(), most, &packet));
        return packet.size != 0 ? std::optional(packet) : std::nullopt;
    }

    /// Takes the oldest notice.
    std::optional<Notice> next_notice() const {
        auto notice = make<KeelNotice>();
        std::array<char, 2049> text{};
        check(keel_match_next_notice(world_, &notice, text.data(), text.size(), nullptr));
        return notice.kind != 0 ? std::optional(Notice{notice, text.data()}) : std::nullopt;
    }

    void kick(uint32_t player, std::string_view reason = {}) const { call(keel_match_kick, world_, player, reason); }
    KeelMatchInfo info() const { return get(keel_match_get_info, world_); }

private:
    explicit Match(KeelWorld world) : world_(world) {}

    KeelWorld world_;
    std::vector<uint8_t> bytes_;
};

} // namespace keel

#endif
