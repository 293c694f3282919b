/* The JSON objects and fields that a report and a diff share. */
#pragma once

#include "analyze/model/region.h"
#include "view/common/json_writer.h"

/* Writes an array with the samples, or else the weight, of each event. */
void json_write_counts(struct json *json, const char *key, const struct tally *tally, size_t count, bool weights);

/* Writes both, as "samples" and "weight". */
void json_write_tally(struct json *json, const struct tally *tally, size_t count);

void json_write_address(struct json *json, const char *key, uint64_t address);

/* Writes the fields that tell one compilation of a method from another. They are null if `code` is NULL. */
void json_write_compilation(struct json *json, const struct code *code);

/* Writes the code's names, and then the fields of its compilation. */
void json_write_code(struct json *json, const struct code *code);

void json_write_notes(struct json *json, const struct note *notes);
void json_write_instruction(struct json *json, const char *key, const struct listed_instruction *listed,
                            size_t event_count);
void json_write_loop(struct json *json, const char *key, const struct hot_loop *loop);
