/* What the C clients share. They print values, and nothing that Keel has worded, since wording may change.
 * Each runs in `formats`. Its first argument is an empty folder, and with `store` after it, it writes its files. */
#ifndef CLIENT_H
#define CLIENT_H

#include "keel.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 256 };

/* Where calls put a text or a list of ids. */
static struct {
    char text[1 << 16];
    uint32_t ids[ROOM];
    size_t count;
} out;

typedef struct File {
    char data[1 << 16];
    size_t size;
} File;

#define OK(call) require((call) == KEEL_OK, #call)
#define CHECK(claim) require((claim), #claim)
/* The last arguments of a call that gives a text, or a list of ids. */
#define TO_TEXT out.text, sizeof out.text, &out.count
#define TO_IDS out.ids, ROOM, &out.count
/* Print such a call's result, or some numbers, on a line. */
#define TEXT(label, call) (OK(call), printf("%s: %.*s\n", (label), (int)out.count, out.text))
#define IDS(label, call) (OK(call), say_ids((label), out.ids, out.count))
#define SAY(label, ...) say((label), (const int64_t[]){__VA_ARGS__, INT64_MIN})

static inline void require(int holds, const char *claim) {
    char cause[1024] = "";
    if (holds) return;
    keel_last_error(cause, sizeof cause, NULL);
    fprintf(stderr, "%s fails; the last refusal was: %s\n", claim, cause);
    exit(1);
}

static inline void say_numbers(const char *label, const int64_t *numbers, size_t count) {
    printf("%s:", label);
    for (size_t i = 0; i < count; i++)
        printf(" %" PRId64, numbers[i]);
    printf("\n");
}

static inline void say(const char *label, const int64_t *numbers) {
    size_t count = 0;
    while (numbers[count] != INT64_MIN)
        count++;
    say_numbers(label, numbers, count);
}

static inline void say_ids(const char *label, const uint32_t *ids, size_t count) {
    printf("%s:", label);
    for (size_t i = 0; i < count; i++)
        printf(" %" PRIu32, ids[i]);
    printf("\n");
}

static inline void say_column(KeelTable table, const char *name, KeelType type) {
    int64_t cells[ROOM];
    const KeelArray array = keel_array(type, cells, ROOM);
    uint32_t column = 0;
    OK(keel_table_find_column(table, KEEL_TEXT(name), &column));
    OK(keel_table_read(table, column, KEEL_ALL_ROWS, &array, &out.count));
    say_numbers(name, cells, out.count);
}

static inline int is_storing(int count, char **arguments) { return count > 2 && strcmp(arguments[2], "store") == 0; }

static inline void read_file(const char *path, File *file) {
    FILE *stream = fopen(path, "rb");
    CHECK(stream != NULL);
    file->size = fread(file->data, 1, sizeof file->data, stream);
    CHECK(file->size < sizeof file->data && fclose(stream) == 0);
}

static inline void write_file(const char *path, const File *file) {
    FILE *stream = fopen(path, "wb");
    CHECK(stream != NULL && fwrite(file->data, 1, file->size, stream) == file->size && fclose(stream) == 0);
}

/* The game's data and its mod, and then the JSON of one more source unless that is null. */
static inline KeelKnowledge build_knowledge(const char *patch) {
    KeelPipeline pipeline = 0;
    KeelKnowledge knowledge = 0;
    OK(keel_pipeline_create(NULL, &pipeline));
    OK(keel_pipeline_add_path(pipeline, KEEL_TEXT("data")));
    OK(keel_pipeline_add_path(pipeline, KEEL_TEXT("mod")));
    if (patch) OK(keel_pipeline_add_bytes(pipeline, KEEL_TEXT("Patch"), KEEL_TEXT("patch.json"), patch, strlen(patch)));
    OK(keel_pipeline_build(pipeline, 0, &knowledge));
    OK(keel_pipeline_destroy(pipeline));
    return knowledge;
}

static inline uint32_t being(KeelKnowledge knowledge, const char *name) {
    uint32_t id = 0;
    OK(keel_knowledge_find_being(knowledge, KEEL_TEXT(name), &id));
    return id;
}

static inline uint32_t field(KeelKnowledge knowledge, const char *path) {
    uint32_t id = 0;
    OK(keel_knowledge_find_field(knowledge, 0, KEEL_TEXT(path), &id));
    return id;
}

static inline uint32_t add_column(KeelTable table, const char *name, uint32_t type) {
    uint32_t id = 0;
    OK(keel_table_add_column(table, KEEL_TEXT(name), type, &id));
    return id;
}

static inline void set_cell(KeelTable table, uint32_t column, uint32_t row, int64_t value) {
    const KeelArray cell = keel_array(KEEL_TYPE_I64, &value, 1);
    OK(keel_table_write(table, column, &row, 1, &cell));
}

static inline KeelMap load_bmp_map(KeelKnowledge knowledge) {
    KeelMap map = 0;
    KEEL_STRUCT(KeelMapOptions, options);
    options.knowledge = knowledge;
    OK(keel_map_load_path(KEEL_TEXT("bmp"), &options, 0, &map));
    return map;
}

static inline KeelWorldInfo world_info(KeelWorld world) {
    KEEL_STRUCT(KeelWorldInfo, info);
    OK(keel_world_get_info(world, &info));
    return info;
}

static inline KeelClockInfo clock_info(KeelClock clock) {
    KEEL_STRUCT(KeelClockInfo, info);
    OK(keel_clock_get_info(clock, &info));
    return info;
}

/* The game of `realm`, on the 12 provinces of `map`. With `patch`, its next version. */
static inline KeelKnowledge build_realm(const char *patch) {
    KeelPipeline pipeline = 0;
    KeelKnowledge knowledge = 0;
    OK(keel_pipeline_create(NULL, &pipeline));
    OK(keel_pipeline_add_path(pipeline, KEEL_TEXT("data")));
    OK(keel_pipeline_add_path(pipeline, KEEL_TEXT("realm")));
    if (patch) OK(keel_pipeline_add_mods(pipeline, KEEL_TEXT(patch)));
    OK(keel_pipeline_build(pipeline, 0, &knowledge));
    OK(keel_pipeline_destroy(pipeline));
    return knowledge;
}

typedef struct Peer {
    KeelRuntime runtime;
    KeelWorld world;
} Peer;

/* Ends a pass. A failed step, such as a replay's desync, ends the program. */
static inline void finish_pass(Peer peer) {
    KEEL_STRUCT(KeelStep, step);
    do {
        OK(keel_runtime_next(peer.runtime, &step));
        if (step.kind == KEEL_STEP_FAILED) {
            char cause[1024] = "";
            keel_step_read(peer.runtime, cause, sizeof cause - 1, NULL);
            require(0, cause);
        }
    } while (step.kind != KEEL_STEP_NONE);
}

static inline void tick(Peer peer, uint64_t count) {
    OK(keel_world_begin_ticks(peer.world, count));
    finish_pass(peer);
}

/* A world with no subsystem, and with the map if it has a knowledge. */
static inline Peer open_peer(KeelKnowledge knowledge) {
    Peer peer = {0, 0};
    KeelMap map = 0;
    KEEL_STRUCT(KeelWorldOptions, options);
    KEEL_STRUCT(KeelMapOptions, map_options);
    options.knowledge = map_options.knowledge = knowledge;
    options.seed = 1066;
    OK(keel_runtime_create(&peer.runtime));
    OK(keel_runtime_start(peer.runtime));
    OK(keel_world_create(peer.runtime, KEEL_TEXT("Realm"), &options, NULL, &peer.world));
    if (knowledge) {
        OK(keel_map_load_path(KEEL_TEXT("map"), &map_options, 0, &map));
        OK(keel_world_adopt(peer.world, KEEL_TEXT("map"), map));
    }
    finish_pass(peer);
    return peer;
}

static inline void say_hash(const char *label, Peer peer) {
    const KeelWorldInfo info = world_info(peer.world);
    printf("%s: tick %" PRIu64 ", hash %016" PRIx64 "\n", label, info.hashed_tick, info.hash);
}

#endif
