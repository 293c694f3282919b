/* Writes what look-ahead saw, as docs/look-ahead.md specifies it. Each function writes one member. */
#pragma once

#include "analyze/model/loop.h"
#include "profile/model/profile.h"
#include "view/common/json_writer.h"

/* This and the next two write null for what is not known. */
void json_write_observed(struct json *json, const struct observed *observed);
void json_write_observed_loop(struct json *json, const struct hot_loop *loop);
void json_write_work(struct json *json, const struct profile *profile);

void json_write_walks(struct json *json, const struct profile *profile);
