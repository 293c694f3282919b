/*
 * Gathers what one JVM's compilers decided, from its agent and from its log. Only in the end is it known which methods
 * were sampled, so all is held until then.
 */
#pragma once

#include "formats/code_load.h"
#include "formats/compile_log.h"
#include "recording/writer.h"

struct jvm_decisions;

/* The caller frees the result. */
NEVER_NULL struct jvm_decisions *jvm_decisions_new(uint32_t pid);

/* Takes a compilation, and how long it took. Its names and lines are kept only if there is a log to refer to it. */
void jvm_decisions_add_load(struct jvm_decisions *jvm, const struct code_load *load, uint64_t duration, bool has_log);

/* Takes some code that went into the recording. */
void jvm_decisions_add_stored(struct jvm_decisions *jvm, const struct code_record *code);

/* Takes what the agent inferred. The log's word on the same compilation counts for more. */
void jvm_decisions_add_discard(struct jvm_decisions *jvm, const struct deoptimisation_record *discard);

/* This is a log_listener, whose context is a struct jvm_decisions. */
void jvm_decisions_add_logged(void *context, const struct log_event *event);

/* Writes what concerns the methods that are in the recording. */
void jvm_decisions_write(struct jvm_decisions *jvm, struct writer *writer);

void jvm_decisions_free(struct jvm_decisions *jvm);
