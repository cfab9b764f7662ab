/* A Godot extension that starts Keel's in the way of Godot on Android, where Java's thread loads the library and
 * initialises the core level, and the game then runs on the render thread. Here a passing thread plays Java's. */

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { LEVEL_CORE = 0 };

typedef void (*LevelCallback)(void *userdata, int32_t level);

/* GDExtensionInitialization. */
typedef struct {
    int32_t minimum_level;
    void *userdata;
    LevelCallback initialize;
    LevelCallback deinitialize;
} Initialization;

typedef struct {
    void *get_proc_address;
    void *library;
    uint8_t succeeded;
} Loading;

uint8_t keel_godot_init(void *get_proc_address, void *library, Initialization *initialization);

static Initialization keel;

static void *be_java_thread(void *argument) {
    Loading *loading = argument;
    loading->succeeded = keel_godot_init(loading->get_proc_address, loading->library, &keel);
    if (loading->succeeded) {
        keel.initialize(keel.userdata, LEVEL_CORE);
        puts("Loaded on another thread");
    }
    return NULL;
}

static void initialize_the_rest(void *userdata, int32_t level) {
    if (level != LEVEL_CORE) {
        keel.initialize(userdata, level);
    }
}

uint8_t android_start(void *get_proc_address, void *library, Initialization *initialization) {
    Loading loading = {get_proc_address, library, 0};
    pthread_t java;
    if (pthread_create(&java, NULL, be_java_thread, &loading) != 0 || pthread_join(java, NULL) != 0) {
        return 0;
    }
    *initialization = keel;
    initialization->initialize = initialize_the_rest;
    return loading.succeeded;
}
