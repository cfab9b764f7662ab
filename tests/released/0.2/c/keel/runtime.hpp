// Turns the runtime's pulled steps into virtual methods. Include <keel.hpp>, not this.
#ifndef KEEL_RUNTIME_HPP
#define KEEL_RUNTIME_HPP

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "calls.hpp"

namespace keel {

class Runtime;

/// The step that is being run, with the bytes that go with it.
struct Step : KeelStep {
    Runtime &runtime;

    std::vector<uint8_t> bytes() const;
    std::string text() const;
    /// The attached bytes as a plain value; with none attached, `T{}`. Any other size is refused.
    template <class T> T read() const;
    /// Adds a plain value, which should have no padding, to what a save or a hash step gives back.
    template <class T> void write(const T &value) const;
    /// Adds bytes, for state that is no plain value.
    void write(const void *data, size_t size) const;
};

/// A subsystem gets the steps whose methods it overrides. Overrides must be public.
class Subsystem {
public:
    virtual ~Subsystem() = default;

    virtual void initialize(const Step &) {}
    virtual void deinitialize(const Step &) {}
    virtual void before_fixed(const Step &) {}
    virtual void on_fixed(const Step &) {}
    virtual void after_fixed(const Step &) {}
    virtual void before_update(const Step &) {}
    virtual void on_update(const Step &) {}
    virtual void after_update(const Step &) {}
    virtual void on_command(const Step &) {}
    virtual void on_hour(const Step &) {}
    virtual void on_day(const Step &) {}
    virtual void on_week(const Step &) {}
    virtual void on_month(const Step &) {}
    virtual void on_year(const Step &) {}
    virtual void on_tick(const Step &) {}
    virtual void on_event(const Step &) {}
    virtual void hash(const Step &) {}
    virtual void save(const Step &) {}
    virtual void load(const Step &) {}
};

/// The rules of one world's match. `step.subject` is the player.
class GameMode {
public:
    virtual ~GameMode() = default;

    virtual void start(const Step &) {}
    virtual void stop(const Step &) {}
    virtual void on_join(const Step &) {}
    virtual void on_leave(const Step &) {}
};

/// What a subsystem declares, beside the methods that it overrides.
struct SubsystemOptions {
    /// The names of the subsystems that must be running before it.
    std::vector<std::string> dependencies = {};
    /// The kinds of event that `on_event` gets.
    std::vector<uint32_t> events = {};
    bool global = false;
    uint32_t start = KEEL_START_AUTOMATIC;
};

/// Owns a runtime and its subsystems' objects. An exception that a step throws is reported as a
/// failure of that step, and the frame goes on. Use it from one thread at a time.
class Runtime {
public:
    /// Hears of starts, stops, failures and faults in rules. By default, failures go to standard error.
    std::function<void(bool is_failure, const std::string &line)> log = [](bool is_failure, const std::string &line) {
        if (is_failure) std::fprintf(stderr, "Keel: %s\n", line.c_str());
    };
    /// Hears what rules `print`. By default, that goes to standard error too.
    std::function<void(const std::string &line)> on_print = [](const std::string &line) {
        std::fprintf(stderr, "Keel: %s\n", line.c_str());
    };
    /// Sees every notice: the kinds from KEEL_STEP_FAILED up.
    std::function<void(const Step &)> on_notice;

    Runtime() : handle_(keel::get(keel_runtime_create)) {}
    /// Takes over a runtime that has no subsystems, such as a fork's.
    explicit Runtime(KeelRuntime handle) : handle_(handle) {}
    Runtime(const Runtime &) = delete;
    Runtime &operator=(const Runtime &) = delete;
    ~Runtime() {
        guarded([this] { stop(); });
    }

    operator KeelRuntime() const noexcept { return handle_; }

    /// Registers a subsystem. Each world, or the runtime, makes its own `T` from copies of the arguments.
    template <class T, class... Arguments>
    uint32_t add(std::string_view name, const SubsystemOptions &options = {}, Arguments... arguments) {
        std::string dependencies;
        for (const std::string &dependency : options.dependencies)
            dependencies += dependency + '\n';
        auto declared = make<KeelSubsystemOptions>();
        declared.global = options.global;
        declared.start = options.start;
        declared.steps = wanted_by<T>();
        declared.dependencies = dependencies.data();
        declared.dependencies_length = dependencies.size();
        declared.events = options.events.data();
        declared.event_count = options.events.size();
        const uint32_t id = keel::get(keel_subsystem_add, handle_, name, declared);
        kinds_[id] = {std::string(name), &identity<T>, [=] { return std::make_unique<T>(arguments...); }};
        serve();
        return id;
    }

    /// The running `T` of a world, or else the global one, or null.
    template <class T> T *find(KeelWorld world = 0) const {
        for (const auto &[id, kind] : kinds_) {
            if (kind.identity != &identity<T>) continue;
            for (const KeelWorld scope : {world, KeelWorld{0}}) {
                const auto found = running_.find({id, scope});
                if (found != running_.end()) return static_cast<T *>(found->second.get());
            }
        }
        return nullptr;
    }

    void start() { request(keel_runtime_start, handle_); }
    void stop() { request(keel_runtime_stop, handle_); }

    /// Creates a world and starts its subsystems. The runtime owns it.
    KeelWorld create_world(std::string_view name, const KeelWorldOptions &options = make<KeelWorldOptions>(),
                           const KeelClockOptions &clock = make<KeelClockOptions>()) {
        const KeelWorld world = keel::get(keel_world_create, handle_, name, options, clock);
        serve();
        return world;
    }

    /// Stops the world's game mode, if it has one, and starts this one, unless it is null.
    void set_mode(KeelWorld world, std::string_view name, std::unique_ptr<GameMode> mode) {
        if (repeating_) return;
        call(keel_world_set_mode, world, mode ? name : std::string_view());
        if (mode) worlds_[world].coming_modes.push_back(std::move(mode));
        serve();
    }

    /// Saves to a file, whole or not at all. Within a tick, that happens when the tick has ended.
    /// A failure goes to `log`, and to `on_notice` as KEEL_STEP_FAILED.
    void save(KeelWorld world, const std::string &path, std::string_view note = {}) {
        if (!repeating_) request(keel_world_save_path, world, path, uint32_t{0}, note);
    }

    /// Makes any call that keel.h says *requests* something, and runs the steps that follow from it.
    /// Returns the `request` of those steps.
    template <class... Parameters, class... Arguments>
    uint64_t request(KeelStatus (*function)(Parameters...), const Arguments &...arguments) {
        call(function, arguments...);
        const uint64_t id = keel::get(keel_last_request);
        serve();
        return id;
    }

    /// Runs one phase, from KEEL_STEP_BEFORE_FIXED to KEEL_STEP_AFTER_UPDATE.
    void run_phase(uint32_t phase, std::chrono::nanoseconds elapsed) {
        call(keel_runtime_begin_phase, handle_, phase,
             static_cast<uint64_t>(elapsed.count() < 0 ? 0 : elapsed.count()));
        serve();
    }

    /// Runs the three fixed phases.
    void fixed_update(std::chrono::nanoseconds elapsed) {
        for (const uint32_t phase : {KEEL_STEP_BEFORE_FIXED, KEEL_STEP_ON_FIXED, KEEL_STEP_AFTER_FIXED})
            run_phase(phase, elapsed);
    }

    /// Runs the three update phases, and with them the ticks that are due.
    void update(std::chrono::nanoseconds elapsed) {
        for (const uint32_t phase : {KEEL_STEP_BEFORE_UPDATE, KEEL_STEP_ON_UPDATE, KEEL_STEP_AFTER_UPDATE})
            run_phase(phase, elapsed);
    }

private:
    struct Kind {
        std::string name;
        const void *identity = nullptr;
        std::function<std::unique_ptr<Subsystem>()> create;
    };
    struct World {
        std::unique_ptr<GameMode> mode;
        std::deque<std::unique_ptr<GameMode>> coming_modes;
    };
    using Method = void (Subsystem::*)(const Step &);

    // Its address tells types apart without RTTI, which many games switch off.
    template <class T> static inline char identity = 0;

    template <class T> static constexpr uint32_t wanted_by() {
        const auto want = [](auto method, uint32_t bit) { return std::is_same_v<decltype(method), Method> ? 0U : bit; };
        return want(&T::before_fixed, KEEL_WANT_BEFORE_FIXED) | want(&T::on_fixed, KEEL_WANT_ON_FIXED) |
               want(&T::after_fixed, KEEL_WANT_AFTER_FIXED) | want(&T::before_update, KEEL_WANT_BEFORE_UPDATE) |
               want(&T::on_update, KEEL_WANT_ON_UPDATE) | want(&T::after_update, KEEL_WANT_AFTER_UPDATE) |
               want(&T::on_command, KEEL_WANT_COMMAND) | want(&T::on_hour, KEEL_WANT_HOUR) |
               want(&T::on_day, KEEL_WANT_DAY) | want(&T::on_week, KEEL_WANT_WEEK) |
               want(&T::on_month, KEEL_WANT_MONTH) | want(&T::on_year, KEEL_WANT_YEAR) |
               want(&T::on_tick, KEEL_WANT_TICK) | want(&T::hash, KEEL_WANT_HASH) | want(&T::save, KEEL_WANT_SAVE) |
               want(&T::load, KEEL_WANT_SAVE);
    }

    static Method method_of(uint32_t kind) {
        switch (kind) {
        case KEEL_STEP_BEFORE_FIXED: return &Subsystem::before_fixed;
        case KEEL_STEP_ON_FIXED: return &Subsystem::on_fixed;
        case KEEL_STEP_AFTER_FIXED: return &Subsystem::after_fixed;
        case KEEL_STEP_BEFORE_UPDATE: return &Subsystem::before_update;
        case KEEL_STEP_ON_UPDATE: return &Subsystem::on_update;
        case KEEL_STEP_AFTER_UPDATE: return &Subsystem::after_update;
        case KEEL_STEP_COMMAND: return &Subsystem::on_command;
        case KEEL_STEP_HOUR: return &Subsystem::on_hour;
        case KEEL_STEP_DAY: return &Subsystem::on_day;
        case KEEL_STEP_WEEK: return &Subsystem::on_week;
        case KEEL_STEP_MONTH: return &Subsystem::on_month;
        case KEEL_STEP_YEAR: return &Subsystem::on_year;
        case KEEL_STEP_TICK: return &Subsystem::on_tick;
        case KEEL_STEP_EVENT: return &Subsystem::on_event;
        case KEEL_STEP_HASH: return &Subsystem::hash;
        case KEEL_STEP_SAVE: return &Subsystem::save;
        case KEEL_STEP_LOAD: return &Subsystem::load;
        default: return nullptr;
        }
    }

    /// Runs `work`, and returns what it threw as text, or nothing.
    template <class Work> static std::string guarded(Work work) noexcept {
#if KEEL_HAS_EXCEPTIONS
        try {
            work();
        } catch (const std::exception &thrown) {
            return *thrown.what() != '\0' ? thrown.what() : "an exception with no message";
        } catch (...) {
            return "an exception of an unknown type";
        }
#else
        work();
#endif
        return {};
    }

    /// Pulls steps until there are none. Within a step, that is left to the loop that is running.
    void serve() {
        if (std::exchange(pulling_, true)) return;
        Step step{make<KeelStep>(), *this};
        KeelStatus status = KEEL_OK;
        while ((status = keel_runtime_next(handle_, &step)) == KEEL_OK && step.kind != KEEL_STEP_NONE) {
            repeating_ = (step.flags & KEEL_STEP_FLAG_REPEAT) != 0 && step.kind < KEEL_STEP_FAILED;
            const std::string failure = guarded([&] { run(step); });
            if (failure.empty()) continue;
            if (step.kind >= KEEL_STEP_FAILED && step.kind != KEEL_STEP_SAVED) {
                guarded([&] { tell(true, failure); });
            } else if (attempt(keel_step_fail, handle_, failure) == KEEL_ERROR_INVALID_UTF8) {
                keel_step_fail(handle_, KEEL_TEXT("an exception whose message is not UTF-8"));
            }
        }
        pulling_ = repeating_ = false;
        check(status);
    }

    void run(const Step &step) {
        if (step.kind >= KEEL_STEP_FAILED) return notice(step);
        if (step.subsystem == 0) return run_mode(step, worlds_[step.world]);
        const std::pair key(step.subsystem, step.world);
        const auto found = running_.find(key);
        if (found == running_.end()) {
            const auto kind = kinds_.find(step.subsystem);
            if (step.kind != KEEL_STEP_INITIALIZE || kind == kinds_.end()) return;
            std::unique_ptr<Subsystem> subsystem = kind->second.create();
            subsystem->initialize(step);
            running_[key] = std::move(subsystem);
            tell(false, kind->second.name + " started");
        } else if (step.kind == KEEL_STEP_DEINITIALIZE) {
            running_.extract(found).mapped()->deinitialize(step);
            tell(false, kinds_[step.subsystem].name + " stopped");
        } else if (const Method method = method_of(step.kind)) {
            (*found->second.*method)(step);
        }
    }

    static void run_mode(const Step &step, World &world) {
        if (step.kind == KEEL_STEP_MODE_START && !world.coming_modes.empty()) {
            std::unique_ptr<GameMode> mode = std::move(world.coming_modes.front());
            world.coming_modes.pop_front();
            mode->start(step);
            world.mode = std::move(mode);
        } else if (world.mode && step.kind == KEEL_STEP_MODE_STOP) {
            std::exchange(world.mode, nullptr)->stop(step);
        } else if (world.mode && step.kind == KEEL_STEP_PLAYER_JOIN) {
            world.mode->on_join(step);
        } else if (world.mode && step.kind == KEEL_STEP_PLAYER_LEAVE) {
            world.mode->on_leave(step);
        }
    }

    void notice(const Step &step) {
        const bool failed = step.kind == KEEL_STEP_FAILED;
        if (failed || (step.kind == KEEL_STEP_LOG && step.id == 1)) tell(true, step.text());
        if (step.kind == KEEL_STEP_LOG && step.id == 0 && on_print) on_print(step.text());
        // One that failed by keel_step_fail has returned as if all were well.
        if (failed && step.id == KEEL_STEP_INITIALIZE) running_.erase({step.subsystem, step.world});
        if (step.kind == KEEL_STEP_WORLD_DESTROYED) worlds_.erase(step.world);
        if (on_notice) on_notice(step);
    }

    void tell(bool is_failure, const std::string &line) const {
        if (log) log(is_failure, line);
    }

    Owner<keel_runtime_destroy> handle_;
    std::map<uint32_t, Kind> kinds_;
    std::map<std::pair<uint32_t, KeelWorld>, std::unique_ptr<Subsystem>> running_;
    std::map<KeelWorld, World> worlds_;
    bool pulling_ = false;
    /// In a tick that runs again, whose saves and modes its first run has asked for.
    bool repeating_ = false;
};

inline std::vector<uint8_t> Step::bytes() const { return list(keel_step_read, runtime); }

inline std::string Step::text() const {
    const std::vector<uint8_t> attached = bytes();
    return {attached.begin(), attached.end()};
}

template <class T> T Step::read() const {
    static_assert(std::is_trivially_copyable_v<T>, "only a plain value can be read from bytes");
    if (size != 0 && size != sizeof(T)) {
        detail::raise(KEEL_ERROR_WRONG_TYPE, std::to_string(size) +
                                                 " bytes are attached to the step, and the value has " +
                                                 std::to_string(sizeof(T)));
    }
    T value{};
    check(keel_step_read(runtime, &value, sizeof value, nullptr));
    return value;
}

template <class T> void Step::write(const T &value) const {
    static_assert(std::is_trivially_copyable_v<T>, "only a plain value can be written as bytes");
    write(&value, sizeof value);
}

inline void Step::write(const void *data, size_t size) const { check(keel_step_write(runtime, data, size)); }

} // namespace keel

#endif
