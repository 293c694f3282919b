/* The tables in which HotSpot describes its own structures to debuggers. Names and widths vary by JDK. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct vm_field {
    bool exists;
    size_t offset, width;
    const void *address; /* Only a static field has an address. */
};

/* Finds the tables, given any address in libjvm. Returns false if it has none. */
bool vm_structs_open(const void *inside_jvm);

/* Tells whether the JDK is newer than any tested. What its tables do not say must then be checked, or left alone. */
bool vm_is_untested(void);

struct vm_field vm_field(const char *type, const char *name);

/* Returns 0 if there is no such type. */
size_t vm_type_size(const char *type);

/* Reads a signed integer field of `object`. */
int64_t vm_read(const void *object, struct vm_field field);

/* Reads a pointer field of `object`, or a static one. */
const char *vm_read_pointer(const void *object, struct vm_field field);

/* Visits the integer constants whose names start with `prefix`. */
void vm_visit_constants(const char *prefix, void (*visit)(const char *name, int64_t value));

/* Returns where the value of an -XX flag is, or NULL. */
const void *vm_flag(const char *name);

/* Finds one of the counters that jstat reads. There are none under -XX:-UsePerfData. */
const int64_t *vm_counter(const char *name);
