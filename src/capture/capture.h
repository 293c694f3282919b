/*
 * Takes what a run does, in order of time, and writes it with the code that its samples fell in. Loads of generated
 * code may come after the samples that they explain, but not before samples that are older.
 */
#pragma once

#include "capture/native/module_set.h"
#include "capture/process/code_map.h"
#include "formats/code_load.h"
#include "formats/mapping_event.h"
#include "recording/writer.h"

struct capture;

/* Returns a capture for a live run, which the caller frees. The writer must outlive it. */
NEVER_NULL struct capture *capture_new(struct writer *writer);

/* Describes a run that is over, perhaps on another machine. Capture then stores only the code of mapped files. */
struct past_run {
    struct file_finder finder;
    const char *root; /* If this is not NULL, debug files are also looked for under it. */
    /* Receives each sample, or call on a stack, that lies in no file, but in the kernel or in generated code. */
    void (*store_other_code)(void *finder_context, const struct sample *sample, bool is_caller);
};

/* Works like capture_new, but never looks at this machine's processes or kernel. */
NEVER_NULL struct capture *capture_new_for_past(struct writer *writer, struct past_run past);

/* Lets capture_finish ask these servers for debug data. They must outlive the capture. Call it before any mapping. */
void capture_use_debug_servers(struct capture *capture, struct debug_servers *servers);

/* Returns what is known so far of the code in a process, for asking code_map_find. Capture owns it. */
NEVER_NULL struct process_code *capture_process_code(struct capture *capture, uint32_t pid);

/* Hears of what may lead to descriptions of generated code. It must not call back into capture. */
struct capture_observer {
    void *context;
    void (*mapped)(void *context, const struct mapping_event *mapping);
    /* This is called at a process's first sample outside native code, and at the first after each exec. */
    void (*runs_generated_code)(void *context, uint32_t pid);
};

void capture_set_observer(struct capture *capture, struct capture_observer observer);

/* Writes a sample, and the code at its address and its callers if that has not been stored yet. */
void capture_sample(struct capture *capture, const struct sample *sample);

/* Stores that code alone, for a sample that is written later or not at all. */
void capture_code_of(struct capture *capture, const struct sample *sample);
void capture_code_of_callers(struct capture *capture, const struct sample *sample);

/* These follow the life of a process, and write the records that a report needs of it. */
void capture_fork(struct capture *capture, const struct fork_record *fork);
void capture_exec(struct capture *capture, uint32_t pid, uint64_t time);
void capture_exit(struct capture *capture, uint32_t pid, uint32_t tid);
void capture_mapping(struct capture *capture, const struct mapping_event *mapping);

/* Records a mapping unless the process has that very mapping already. Returns true if it was new. */
bool capture_mapping_if_new(struct capture *capture, const struct mapping_event *mapping);

/* Takes the mappings that a running process has now, as if it had made them at `time`. */
void capture_read_mappings(struct capture *capture, uint32_t pid, uint64_t time);

/* Takes only those of its mappings that lie where none is known. Returns true if there were any. */
bool capture_find_mappings(struct capture *capture, uint32_t pid, uint64_t time);

/* Lets the interpreted methods of a JVM be read from its memory. */
void capture_method_layout(struct capture *capture, uint32_t pid, const struct spool_method_layout *layout);

/* These follow a process's generated code. jit_code_load explains `gets_patched`. */
void capture_load(struct capture *capture, uint32_t pid, const struct code_load *load, bool gets_patched);
void capture_unload(struct capture *capture, uint32_t pid, uint64_t address, uint64_t time);

/* Frees what ended processes held, and closes the program's files. All events up to `time` must have been given. */
void capture_forget_ended(struct capture *capture, uint64_t time);

/* Stores the line tables of native code. */
void capture_finish(struct capture *capture);

void capture_free(struct capture *capture);
