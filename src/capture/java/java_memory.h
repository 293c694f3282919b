/* Reads HotSpot's descriptions of methods out of a running JVM. Any address may be wrong, and then a read fails. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "formats/spool_layout.h"

#include <stdbool.h>

struct java_memory {
    bool (*read)(uint32_t pid, uint64_t address, void *bytes, size_t size);
    uint32_t pid;
    struct spool_method_layout layout;
};

struct java_method {
    uint64_t pool, owner, pool_length;
    uint64_t bytecodes, bytecodes_size;
    uint64_t tables_size; /* These follow the bytecodes, and begin with that of the lines. It is 0 if that is absent. */
    const char *name, *signature; /* An example of a name is "java.lang.String::hashCode". */
};

/* Takes the address of a Method. The strings go in `arena`. */
bool java_memory_read_method(const struct java_memory *memory, uint64_t address, struct arena *arena,
                             struct java_method *method);

/* Returns "" if the class does not tell. */
NEVER_NULL const char *java_memory_source_file(const struct java_memory *memory, const struct java_method *method,
                                               struct arena *arena);

/* Returns the first text in the class's constant pool that has this start, or NULL. This reads all of the pool. */
const char *java_memory_find_text(const struct java_memory *memory, const struct java_method *method, const char *start,
                                  struct arena *arena);

/* Takes the address of a Klass. Returns its name as Class.getName has it, or NULL. */
const char *java_memory_class_name(const struct java_memory *memory, uint64_t owner, struct arena *arena);
