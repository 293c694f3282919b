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

/* Receives a record from the ring. It returns false to make trace_kernel_consume return early. */
typedef bool trace_record_handler(void *context, struct bytes record);

struct trace_kernel;

/* Loads the BPF program. `ring_size` must be a power of two. The caller frees *opened, even after an error. */
struct error *trace_kernel_open(size_t ring_size, trace_record_handler *handle, void *context,
                                struct trace_kernel **opened);

/* Tells the BPF program how to read the site with this number. Returns 0 or an errno. */
int trace_kernel_define(struct trace_kernel *kernel, uint32_t number, const struct trace_site *site);

/*
 * Attaches probes in all threads of a process, whether or not it has mapped the file yet. Returns 0 or an errno.
 * Closing the descriptors that it appends to `links` detaches them.
 */
int trace_kernel_attach(struct trace_kernel *kernel, uint32_t pid, int file, const struct trace_uprobe *uprobes,
                        size_t count, descriptors *links);

/* Returns a descriptor that becomes readable when the ring is filling up. */
int trace_kernel_wakeup_fd(const struct trace_kernel *kernel);

/* Passes the ring's records to the handler. Returns true if that emptied the ring. */
bool trace_kernel_consume(struct trace_kernel *kernel);

uint64_t trace_kernel_dropped(const struct trace_kernel *kernel);

void trace_kernel_free(struct trace_kernel *kernel);
