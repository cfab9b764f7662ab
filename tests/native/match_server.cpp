// A headless server on TCP, which has only the game's data. It prints its port for the C# tests' client, and ends when
// a player has left twice.
#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <iostream>
#include <keel.hpp>

#include "check.h"

namespace {

int listen_on_loopback() {
    const int server = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in place{};
    place.sin_family = AF_INET;
    place.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto *address = static_cast<sockaddr *>(static_cast<void *>(&place));
    socklen_t size = sizeof place;
    CHECK(bind(server, address, size) == 0 && listen(server, 4) == 0 && getsockname(server, address, &size) == 0);
    std::cout << ntohs(place.sin_port) << std::endl;
    return server;
}

// Waits a moment for the sockets, the first of which listens. A connection's number is its descriptor.
void receive(std::vector<pollfd> &sockets, const keel::Match &match) {
    poll(sockets.data(), sockets.size(), 5);
    for (size_t index = sockets.size() - 1; index > 0; index--) {
        if (sockets[index].revents == 0) continue;
        const int guest = sockets[index].fd;
        std::array<char, 4096> bytes{};
        if (const ssize_t size = read(guest, bytes.data(), bytes.size()); size > 0) {
            match.receive(static_cast<uint64_t>(guest), bytes.data(), static_cast<size_t>(size));
        } else {
            match.disconnect(static_cast<uint64_t>(guest));
            close(guest);
            sockets.erase(sockets.begin() + static_cast<ptrdiff_t>(index));
        }
    }
    if (sockets[0].revents != 0) {
        sockets.push_back({accept(sockets[0].fd, nullptr, nullptr), POLLIN, 0});
        match.connect(static_cast<uint64_t>(sockets.back().fd));
    }
}

void serve() {
    const auto knowledge = keel::Knowledge::load({"examples/towns"});
    auto game = keel::make<KeelWorldOptions>();
    game.knowledge = knowledge;
    keel::Runtime runtime;
    runtime.start();
    const KeelWorld world = runtime.create_world("Main", game);
    auto options = keel::make<KeelMatchOptions>();
    options.watch = options.rollback = 1;
    keel::Match match = keel::Match::host(world, options);
    std::vector<pollfd> sockets{{listen_on_loopback(), POLLIN, 0}};
    const auto start = std::chrono::steady_clock::now();
    auto last = start;
    for (int departures = 0; departures < 2;) {
        receive(sockets, match);
        const auto now = std::chrono::steady_clock::now();
        CHECK(now - start < std::chrono::seconds(60));
        runtime.update(now - std::exchange(last, now));
        while (const auto packet = match.next_packet()) {
            send(static_cast<int>(packet->connection), packet->data, packet->size, MSG_NOSIGNAL);
            if (packet->close != 0) shutdown(static_cast<int>(packet->connection), SHUT_WR);
        }
        while (const auto notice = match.next_notice()) {
            CHECK(notice->kind != KEEL_NOTICE_DESYNC && notice->kind != KEEL_NOTICE_REFUSED);
            departures += notice->kind == KEEL_NOTICE_PLAYER_LEFT ? 1 : 0;
        }
    }
    const KeelWorldInfo info = keel::get(keel_world_get_info, world);
    std::cout << "Tick " << info.hashed_tick << " has the hash " << info.hash << '\n';
}

} // namespace

int main() try {
    serve();
    return 0;
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
