/* Reads the list of what a compilation assumes of the world outside it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Tells whether the list has the target of a call site. A list that makes no sense has none. */
bool dependencies_have_call_site(const uint8_t *list, size_t size, int java_version);
