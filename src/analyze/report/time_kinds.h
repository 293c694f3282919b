/* "Where the time goes": every sample, by what its instruction is for. */
#pragma once

#include "analyze/idioms/insight.h"
#include "analyze/report/report.h"

/* `insight` is NULL for code that was not examined. */
enum time_kind time_kind_of(const struct code *code, const struct insight *insight, uint32_t instruction);
void time_kinds_add(struct report *report, const struct study *study, const struct insight *insight);
