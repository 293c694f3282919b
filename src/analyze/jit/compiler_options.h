/* What a JVM's options told its compilers. All of these take a NULL runtime too. */
#pragma once

#include "profile/model/runtime.h"

/* Returns a flag's value, or `fallback` if the recording lacks it. */
uint64_t compiler_flag(const struct runtime *runtime, const char *name, uint64_t fallback);

/* What holds back all of a JVM's methods. */
enum jit_restraint { JIT_IS_FREE, JIT_IS_OFF, JIT_HAS_STOPPED, JIT_LACKS_C2, JIT_RESTRAINT_COUNT };

enum jit_restraint compiler_restraint(const struct runtime *runtime);

enum command_match { COMMAND_IS_ABSENT, COMMAND_IS_FOR_OTHERS, COMMAND_MATCHES };

/*
 * Looks through -XX:CompileCommand and its file for a command such as "dontinline". `signature` may be NULL, and then
 * a pattern that has one does not match.
 */
enum command_match compiler_command(const struct runtime *runtime, const char *command, const char *method,
                                    const char *signature);

/* Tells whether the commands forbid compiling a method. */
bool compiler_excludes(const struct runtime *runtime, const char *method, const char *signature);

/* Tells whether JMH wrote the commands, which its annotation CompilerControl adds to. */
bool compiler_is_run_by_jmh(const struct runtime *runtime);
