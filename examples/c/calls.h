/* Short forms of the calls that the sample makes all the time. A refusal ends the program. */
#ifndef EIGHT_CROWNS_CALLS_H
#define EIGHT_CROWNS_CALLS_H

#include <keel.h>
#include <stdio.h>
#include <stdlib.h>

static inline void must(KeelStatus status) {
    if (status != KEEL_OK) {
        char cause[1024] = "";
        keel_last_error(cause, sizeof cause, NULL);
        fprintf(stderr, "Keel refused with status %d: %s\n", status, cause);
        exit(1);
    }
}

static inline int64_t get_cell(KeelTable table, uint32_t column, uint32_t row, KeelType type) {
    int64_t value = 0;
    KeelArray cell = keel_array(type, &value, 1);
    must(keel_table_read(table, column, &row, 1, &cell, NULL));
    return value;
}

static inline void set_cell(KeelTable table, uint32_t column, uint32_t row, KeelType type, int64_t value) {
    KeelArray cell = keel_array(type, &value, 1);
    must(keel_table_write(table, column, &row, 1, &cell));
}

static inline void read_column(KeelTable table, uint32_t column, KeelType type, void *cells, size_t capacity) {
    KeelArray array = keel_array(type, cells, capacity);
    must(keel_table_read(table, column, KEEL_ALL_ROWS, &array, NULL));
}

static inline void write_column(KeelTable table, uint32_t column, KeelType type, const void *cells, size_t count) {
    KeelArray array = keel_array(type, cells, count);
    must(keel_table_write(table, column, KEEL_ALL_ROWS, &array));
}

#define COLUMN(id) (&(KeelOperand){sizeof(KeelOperand), KEEL_OPERAND_COLUMN, (id)})
#define WHOLE(number) (&(KeelOperand){sizeof(KeelOperand), KEEL_OPERAND_INT, (number)})

static inline uint32_t field(KeelKnowledge knowledge, const char *path) {
    uint32_t id = 0;
    must(keel_knowledge_find_field(knowledge, 0, KEEL_TEXT(path), &id));
    return id;
}

static inline KeelFixed fixed_of(KeelKnowledge knowledge, uint32_t being, const char *path) {
    KeelFixed value = 0;
    must(keel_knowledge_get_fixed(knowledge, being, field(knowledge, path), &value));
    return value;
}

static inline KeelProvinceInfo province_info(KeelMap map, uint32_t province) {
    KEEL_STRUCT(KeelProvinceInfo, info);
    must(keel_map_get_province_info(map, province, &info));
    return info;
}

static inline KeelCountryInfo country_info(KeelMap map, uint32_t country) {
    KEEL_STRUCT(KeelCountryInfo, info);
    must(keel_map_get_country_info(map, country, &info));
    return info;
}

static inline KeelMapInfo map_info(KeelMap map) {
    KEEL_STRUCT(KeelMapInfo, info);
    must(keel_map_get_info(map, &info));
    return info;
}

#endif
