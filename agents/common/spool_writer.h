/*
 * The agent's end of the spool. It switches itself off, silently and for good, on a write error, when the collector
 * has gone, or when the collector has fallen too far behind. Any thread may call it.
 */
#pragma once

#include "common/collector.h"
#include "common/scratch.h"
#include "formats/spool_layout.h"
#include "recording/code_producer_layout.h"

/* Creates the spool. Returns false if no collector waits at `folder`, or if this process has a spool open already. */
bool spool_open(const char *folder, const char *runtime);

bool spool_is_open(void);

/* Checks for the collector now, and closes the spool if the collector has gone. */
bool spool_has_collector(void);

void spool_close(void);

uint64_t spool_now(void);

/* Starts the body of a load. The caller may add a line table, and then sends it as SPOOL_LOAD. */
void spool_begin_load(struct scratch *body, const struct spool_load *load, const char *name, const char *signature,
                      enum code_producer producer);

/* Sends a record, and leaves `body` to the caller. */
void spool_send_copy(enum spool_type type, uint64_t time, const struct scratch *body);

/* Sends a record, and frees `body`. */
void spool_send(enum spool_type type, uint64_t time, struct scratch *body);

/* Between these two calls, what this thread sends is kept back, and then goes in one write. */
void spool_begin_batch(void);
void spool_end_batch(void);

void spool_send_unload(const void *address);

/* Sends a span of the runtime's own work that ends now. */
void spool_send_activity(enum spool_activity_kind kind, uint64_t duration);

/* Names the calling thread. */
void spool_send_thread_name(const char *name);

/* Sends a diagnostic for the report. */
void spool_send_diagnostic(const char *code, const char *message);

/* Leaves a notice for the collector that the spool goes to. */
void spool_leave_notice(enum notice notice);
