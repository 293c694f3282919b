/* Answers the unwinder's questions about one process, from the code map and from the process's memory. */
#pragma once

#include "capture/os/system.h"
#include "capture/process/code_map.h"

struct process_space {
    struct process_code *process;
    const struct call_convention *convention;
    uint64_t time;            /* This is the time of the sample. */
    bool has_met_undescribed; /* The walk came to generated code that no runtime has described. */
    bool has_met_unknown;     /* It came to an address that may be code, in no known mapping. */
    /* Nothing announces macOS's own libraries, so this takes each as a walk first meets it. It may be NULL. */
    mapping_visitor *add_mapping;
    void *context;
};

/* The result points to `space`, and is valid until the code map next changes. */
struct address_space process_space_open(struct process_space *space);
