/*
 * What an agent appends to its spool file for the collector. Both come from one build and run on one machine, so
 * this is not a stable format. Agents include this header, so it depends on nothing.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* What JAVA_TOOL_OPTIONS should be for the JVMs that a JVM starts. The name must end in that one. */
#define CHILD_JVM_OPTIONS_VARIABLE "HOTASM_CHILD_JAVA_TOOL_OPTIONS"
#define SPOOL_SUFFIX ".spool"
/* If the inbox has a file of this name, the collector takes the stacks of waits. */
#define WAITS_WANTED_FILE "waits-wanted"
/* With this one, it reads the JVMs' compilation logs. HotSpot puts "pid" and the pid in place of %p. */
#define JIT_LOG_WANTED_FILE "jit-log-wanted"
#define JIT_LOG_SUFFIX ".jitlog"
#define JIT_LOG_PATTERN "%p" JIT_LOG_SUFFIX
/* Each of HotSpot's compiler threads logs to a file in /tmp whose name starts like this. */
#define THREAD_LOG_PREFIX "hs_c"

enum { SPOOL_VERSION = 1, SPOOL_RECORD_LIMIT = 32 << 20 };

/* An agent that stops says why by giving its spool one of these modes, which takes no disk space. */
enum { SPOOL_MODE_GAVE_UP = 0400, SPOOL_MODE_FELL_BEHIND = 0500 };

/* On an attach, this option ends an agent's work, and an agent returns one of these results. */
#define AGENT_STOP "stop"
enum agent_result { AGENT_STARTED, AGENT_BUSY, AGENT_FAILED, AGENT_TOO_EARLY, AGENT_UNSUPPORTED };

enum spool_type {
    SPOOL_HELLO = 1,
    SPOOL_LOAD,
    SPOOL_UNLOAD,
    SPOOL_DIAGNOSTIC,
    SPOOL_ACTIVITY,
    SPOOL_THREAD_NAME,
    SPOOL_FACT,
    SPOOL_CLASS_LAYOUT,
    SPOOL_METHOD_LAYOUT,
    SPOOL_MONITOR,
    SPOOL_DISCARD,
    SPOOL_JIT_LOG,
    SPOOL_EXAMPLE_METHOD,
};

struct spool_header {
    uint32_t size; /* This is the size of the body. */
    uint32_t type;
    uint32_t sequence;
    uint32_t checksum; /* This covers the body, and is seeded with the fields above. */
    uint64_t time;
};

/* This is followed by the runtime's name and version, as a string. */
struct spool_hello {
    uint64_t version, pid;
    uint64_t pid_namespace; /* This is the namespace's inode number, or 0. */
};

enum spool_load_flag {
    SPOOL_OSR = 1 << 0,
    SPOOL_NATIVE_WRAPPER = 1 << 1,
    SPOOL_HAS_TIER = 1 << 2,
    SPOOL_COARSE_LINES = 1 << 3,
};

/* What HotSpot knows of the frame of one of its methods or stubs. */
struct spool_frame {
    uint32_t size;                    /* This is 0 if the code has no frame of a fixed size. */
    uint32_t complete_offset;         /* A method's prologue ends here. */
    uint32_t original_address_offset; /* A deoptimised frame keeps its return address this far up. */
    uint32_t is_hotspots;
};

/* This is followed by three strings (name, signature, producer), `size` bytes of code, and a recording's line table. */
struct spool_load {
    uint64_t address, size, lateness, flags, tier, compile_id, osr_bci, entry_offset, stub_offset, bytecode_size;
    struct spool_frame frame;
};

struct spool_unload {
    uint64_t address;
};

enum spool_activity_kind { SPOOL_GC_PAUSE, SPOOL_COMPILATION };

/* The activity ended at the header's time. */
struct spool_activity {
    uint64_t kind, duration;
};

/* This is followed by the name. */
struct spool_thread_name {
    uint64_t tid;
};

/* This is followed by two strings: the name, and a text. */
struct spool_fact {
    uint64_t value;
};

/*
 * A compilation was thrown away, some time before the header's. The numbers are as in a recording. Six strings follow:
 * the method, its signature and its file, the trap's reason, and the method and the file that the trap is in.
 */
struct spool_discard {
    uint64_t compile_id, tier, entry, cause, site_line, site_bytecode;
};

/* SPOOL_JIT_LOG is the name of the JVM's compilation log in the inbox, as a string. */

/* How HotSpot gets from an object to its class. All zeros is not known. */
struct spool_heap_layout {
    uint64_t class_base, object_base;
    uint32_t class_shift, object_shift;
    uint32_t has_narrow_classes, has_narrow_objects, has_compact_headers;
    uint32_t mirrored_class;           /* This is in a java.lang.Class. */
    uint32_t check_offset, last_super; /* These are in a Klass. */
};

/* The offsets and sizes that lead from one of HotSpot's Method objects to its names and lines. */
struct spool_method_layout {
    uint32_t method_constants; /* This is in a Method. */
    uint32_t pool, constants_words, flags, bytecodes_size, name_index,
        signature_index;     /* These are in a ConstMethod. */
    uint32_t constants_size; /* Its bytecodes follow. */
    uint32_t pool_tags, pool_class, pool_length, pool_size;
    uint32_t file_index, is_file_index_in_pool; /* Before JDK 15, it is in the class. */
    uint32_t class_name, symbol_length, symbol_text;
    uint32_t java_version;         /* This is that of the JVM's JNI, which may be some releases older. */
    uint64_t unload_count_address; /* The JVM counts the classes that it has unloaded there, unless this is 0. */
    struct spool_heap_layout heap;
    uint64_t lines_need_proof; /* The JDK is untested, so its packed lines are read only once an example reads right. */
};

/* The address of a Method, and the last entry of its table of lines as JVMTI gives it. */
struct spool_example_method {
    uint64_t address;
    uint32_t last_line, last_line_bytecode;
};

/* SPOOL_MONITOR is a struct spool_thread_name, with the name of the class whose monitors the thread now waits for. */

/*
 * SPOOL_CLASS_LAYOUT is two strings, a class and its superclass; the size of its instance fields as a varint; those
 * fields, as a recording has them; and its static fields.
 */

/* SPOOL_DIAGNOSTIC is two strings: a diagnostic's code and its message. */

/* Catches torn and stray writes at memory speed. */
static inline uint32_t spool_checksum(const struct spool_header *header, const uint8_t *body)
{
    uint64_t sum = header->time + ((uint64_t)header->size << 32) + ((uint64_t)header->type << 24) + header->sequence;
    uint64_t sum_of_sums = sum;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= header->size; at += sizeof word) {
        memcpy(&word, body + at, sizeof word);
        sum += word ^ word >> 29;
        sum_of_sums += sum;
    }
    for (; at < header->size; at++)
        sum = sum * 257 + body[at];
    return (uint32_t)(((sum ^ sum_of_sums * 0x9e3779b97f4a7c15U) * 0xff51afd7ed558ccdU) >> 32);
}
