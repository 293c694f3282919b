/* What JVMTI does not tell about HotSpot's code, read from the VM's own structures. */
#pragma once

#include "formats/spool_layout.h"
#include "recording/line_table_layout.h"

#include <stdbool.h>

/* Call once, after vm_structs_open. Where a field is missing, the functions below say less. */
void code_cache_prepare(void);

/* Adds tier, compile id, OSR, the entry points and the frame for the compiled method that starts at load->address. */
bool code_cache_describe(struct spool_load *load);

struct spool_frame code_cache_stub_frame(const void *code);

typedef void codelet_visitor(const char *name, const void *start, size_t size);

/* Visits the interpreter's code for each bytecode and entry. Returns false if it cannot be found. */
bool code_cache_visit_interpreter(codelet_visitor *visit);

/* Adds the instructions that check for null by faulting, for a load that has been described. */
void code_cache_add_faults(const struct spool_load *load, struct line_encoder *lines);

/* These are also for a load that has been described. Retired code may no longer be entered. */
const void *code_cache_method(const struct spool_load *load);
bool code_cache_is_retired(const struct spool_load *load);
bool code_cache_uses_call_site(const struct spool_load *load, int java_version);
