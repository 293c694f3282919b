/*
 * One line of HotSpot's compilation log. That looks like XML, but is read while it grows, may be torn, and has names
 * that are not UTF-8, at any of which an XML parser would stop for good. Each element starts a line of its own.
 */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Tells whether the line starts with this tag, such as "task" or "/task". */
bool log_element_is(const char *line, const char *tag);

/* Returns an attribute's value in `arena`, or "" if there is none. */
NEVER_NULL char *log_element_text(const char *line, const char *key, struct arena *arena);

uint64_t log_element_number(const char *line, const char *key, uint64_t fallback);

/* Returns the element's stamp, in nanoseconds since the JVM began, or 0. */
uint64_t log_element_time(const char *line);

/* Gives a class the name that Class.getName has for it, in place. The name may be followed by a space and more. */
void log_element_mend_class(char *name);

struct logged_method {
    const char *name, *signature; /* An example of a name is "java.lang.String::hashCode". Both may be "". */
};

/* Reads an attribute "method" that has a class, a name and a signature. */
struct logged_method log_element_method(const char *line, struct arena *arena);
