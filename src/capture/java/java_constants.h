/* Names the classes and objects that a compiled Java method has as constants. No value of theirs is read. */
#pragma once

#include "capture/java/java_memory.h"
#include "isa/isa.h"
#include "recording/writer.h"

/* Reads the stored code again from the JVM, since a collector patches it, and records remarks on it. */
void java_constants_store(const struct java_memory *memory, const struct isa *isa, const struct code_record *code,
                          struct writer *writer);
