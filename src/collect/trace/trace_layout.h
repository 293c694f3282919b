/* What hotasm and its BPF program (bpf/trace.bpf.c) share. */
#pragma once

#include <linux/types.h>

enum { TRACE_ARGUMENT_LIMIT = 12, TRACE_STRING_LIMIT = 2048, TRACE_SITE_LIMIT = 16384 };

#define TRACE_NO_STRING (~0ULL)

enum trace_read { READ_NOTHING, READ_NUMBER, READ_STRING, READ_COUNTED_STRING };

/* Tells the BPF program how to read one argument. struct usdt_argument explains the fields. */
struct trace_argument {
    __s64 offset;
    __s16 base, index;
    __u8 read, in_memory, size, scale;
};

/* A probe's cookie is the traced pid, shifted up by 32 bits, and its site's number. */
struct trace_site {
    __u64 count;
    struct trace_argument arguments[TRACE_ARGUMENT_LIMIT];
};

/*
 * A record is followed by a __u64 for each argument, and then by the strings. A string's __u64 is its length, or
 * TRACE_NO_STRING.
 */
struct trace_record {
    __u64 time;
    __u32 pid, tid, site;
    __u32 dropped;    /* This counts the hits that have been dropped so far. */
    __u32 unreadable; /* Bit n is set if argument n could not be read. */
    __u32 size;       /* This is the size of what follows the record. */
};

struct trace_state {
    __u64 pid_namespace; /* This is the inode number of hotasm's pid namespace, in which pids are given. */
    __u64 wake_level;    /* hotasm is woken when the ring holds this many bytes. */
    __u64 dropped;
};
