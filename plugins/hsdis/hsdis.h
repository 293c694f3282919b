/* The disassembler plug-in that HotSpot loads for -XX:+PrintAssembly. HotSpot fixes these names and signatures. */
#pragma once

#include <stdint.h>

/* `event` is like an XML tag, with a printf conversion for `argument`. For "addr/", NULL means "print it yourself". */
typedef void *hsdis_event_callback(void *stream, const char *event, void *argument);
typedef int hsdis_print_callback(void *stream, const char *format, ...);

/*
 * Prints the code from `start` to `end`, whose bytes are in `buffer`, and returns where it stopped. Without a
 * callback, its stream is a FILE: text then goes to standard output by default, and events, as XML, nowhere.
 */
void *decode_instructions_virtual(uintptr_t start, uintptr_t end, unsigned char *buffer, uintptr_t length,
                                  hsdis_event_callback *on_event, void *event_stream, hsdis_print_callback *print,
                                  void *print_stream, const char *options, int ends_lines);

/* Does the same for code that is at its own address. JDK 7 and older call this. */
void *decode_instructions(void *start, void *end, hsdis_event_callback *on_event, void *event_stream,
                          hsdis_print_callback *print, void *print_stream, const char *options);
