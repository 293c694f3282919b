/* What the files of the JSON view share. */
#pragma once

#include "analyze/report/report.h"
#include "view/json/json_writer.h"

void json_write_counts(struct json *json, const char *key, const struct tally *tally, size_t count, bool weights);

/* As "samples" and "weight". */
void json_write_tally(struct json *json, const struct tally *tally, size_t count);

void json_write_address(struct json *json, const char *key, uint64_t address);

/* The fields that tell one compilation from another, from "method" on. */
void json_write_code(struct json *json, const struct code *code);

void json_write_instruction(struct json *json, const char *key, const struct listed_instruction *listed,
                            size_t event_count);
void json_write_loop(struct json *json, const char *key, const struct hot_loop *loop);
void json_write_block(struct json *json, const struct hot_block *block, bool with_code);
void json_write_explanations(struct json *json, const struct report *report);
