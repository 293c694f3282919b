/* The kernel's side of a trace: the BPF program, the probes that run it, and the ring that its records come through. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/vector.h"
#include "collect/trace/trace_layout.h"

#include <stdbool.h>

typedef VECTOR(int) descriptors;

struct trace_uprobe {
    uint64_t offset, semaphore_offset;
    uint32_t site;
};

/* Returns false to end the round. */
typedef bool trace_record_handler(void *context, struct bytes record);

struct trace_kernel;

/* `ring_size` is a power of two. */
struct error *trace_kernel_open(size_t ring_size, trace_record_handler *handle, void *context,
                                struct trace_kernel **opened);

/* Returns 0 or an errno, as does the next. */
int trace_kernel_define(struct trace_kernel *kernel, uint32_t number, const struct trace_site *site);

/* For all threads of one process, whether or not it has mapped the file yet. Closing `links` detaches. */
int trace_kernel_attach(struct trace_kernel *kernel, uint32_t pid, int file, const struct trace_uprobe *uprobes,
                        size_t count, descriptors *links);

/* Becomes readable when the ring is filling up. */
int trace_kernel_wakeup_fd(const struct trace_kernel *kernel);

/* True if it emptied the ring. */
bool trace_kernel_consume(struct trace_kernel *kernel);

uint64_t trace_kernel_dropped(const struct trace_kernel *kernel);

void trace_kernel_free(struct trace_kernel *kernel);
