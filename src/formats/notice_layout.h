/*
 * A notice says why something was left alone. It is an empty file in the inbox, so it needs no room on the disk, and
 * any number of processes make only one. Agents include this header, so it depends on nothing.
 */
#pragma once

enum notice {
    NOTICE_JVM_WRITES_ARCHIVE,
    NOTICE_JVM_IS_FOREIGN,
    NOTICE_JVM_LACKS_JVMTI,
    NOTICE_JVM_HAS_VIRTUAL_THREADS,
    NOTICE_AGENTS_UNLOADABLE,
    NOTICE_INBOX_UNWRITABLE,
    NOTICE_NODE_USES_SNAPSHOT,
    NOTICE_NODE_NAMES_LOG,
    NOTICE_NODE_IS_CONFINED,
    NOTICE_NODE_IS_WRAPPED,
    NOTICE_PYTHON_RECURSES,
    NOTICE_DUMP_UNWRITABLE,
    NOTICE_NESTED_RUN,
    NOTICE_SANDBOXED,
    NOTICE_JVM_HAS_OWN_LOG,
    NOTICE_JVM_CANNOT_LOG,
    NOTICE_RUNTIME_IS_TRANSLATED,
    NOTICE_NODE_LACKS_PERF_MAP,
    NOTICE_COUNT
};

struct notice_file {
    char name[sizeof "notice-a"];
};

static inline struct notice_file notice_file_of(enum notice notice)
{
    struct notice_file file = {.name = "notice-a"};
    file.name[sizeof "notice-" - 1] = (char)('a' + notice);
    return file;
}
