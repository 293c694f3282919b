#include "analyze/findings/made_up_methods.h"

#include "base/text.h"

#include <strings.h>

/* The second half of a key says what it is of. A method's is a hash of its signature instead. */
enum { KEY_OF_FILE, KEY_OF_INDEX };
#define SEVERAL_LINES UINT64_MAX

static uint64_t key_of(const char *text)
{
    return hash_text(text ? text : "");
}

static void index_lines(struct map *index, const struct code *code)
{
    AUTO(line_table_free) struct line_table table = {0};
    if (!code->lines.size || !line_table_decode(code->lines, &table) || !table.methods.count)
        return;
    AUTO_FREE uint64_t *lines = memory_zeroed(table.methods.count, sizeof *lines);
    vector_each (frame, &table.frames) {
        uint64_t *known = &lines[frame->method];
        if (frame->line)
            *known = !*known || *known == frame->line ? frame->line : SEVERAL_LINES;
    }
    for (size_t i = 0; i < table.methods.count; i++) {
        if (!lines[i])
            continue;
        const struct line_method *method = &table.methods.items[i];
        uint64_t name = key_of(method->name), signature = key_of(method->signature),
                 known = map_get(index, name, signature);
        map_set(index, name, signature, !known || known == lines[i] ? lines[i] : SEVERAL_LINES);
        map_set(index, key_of(method->file), KEY_OF_FILE, 1);
    }
}

static const struct map *known_lines(const struct finding_search *search)
{
    if (!search->known_lines->count) {
        map_set(search->known_lines, 0, KEY_OF_INDEX, 1);
        vector_each (code, &search->report->profile->codes)
            index_lines(search->known_lines, *code);
    }
    return search->known_lines;
}

/* Returns the one line that a method has in all the recorded code, 0 for none, or SEVERAL_LINES. */
static uint64_t line_of_method(const struct finding_search *search, const struct frame *frame)
{
    return map_get(known_lines(search), key_of(frame->method), key_of(frame->signature));
}

/* Tells whether a method has this name, and a signature in which its own class follows `start`. */
static bool gives_own_class(const struct frame *frame, const char *name, const char *start)
{
    if (!text_ends_with(frame->method, name) || !frame->signature)
        return false;
    AUTO_FREE char *signature = string_format("%sL%.*s;", start, (int)strcspn(frame->method, ":"), frame->method);
    for (char *dot = signature; (dot = strchr(dot, '.'));)
        *dot = '/';
    return text_equal(frame->signature, signature);
}

static bool is_accessor_of(const char *name, const char *field, bool is_kotlin)
{
    if (!is_kotlin)
        return text_equal(name, field);
    bool has_prefix = text_starts_with(name, "get") || text_starts_with(name, "set");
    return text_equal(name, field) || (has_prefix && strcasecmp(name + strlen("get"), field) == 0);
}

/* The declaration of a record, or of Kotlin's properties, stands for a constructor and for accessors. */
static bool is_declared_by_header(struct code_line line)
{
    const struct frame *frame = line.frame;
    size_t length = strcspn(frame->method, ":");
    const struct class_layout *class = runtime_class(line.code->runtime, frame->method, length);
    bool is_kotlin = frame->file && text_ends_with(frame->file, ".kt");
    if (!class || !frame->method[length] || (!is_kotlin && !text_equal(class->super, "java.lang.Record")))
        return false;
    const char *name = frame->method + length + strspn(frame->method + length, ":");
    for (size_t i = 0; i < class->field_count; i++)
        if (is_accessor_of(name, class->fields[i].name, is_kotlin))
            return true;
    return text_equal(name, "<init>") && !(frame->bytecode && strstr(frame->bytecode, "new"));
}

/* javac and kotlinc file these under one line, which declares their class, their property or their function. */
static bool may_have_declarations_line(struct code_line line)
{
    enum { CALL_OF_SUPER = 1, CALL_OF_OBJECT_METHODS = 2, END_OF_ENUMS_METHOD = 10 };
    const struct frame *frame = line.frame;
    if (text_matches_any(TEXT_LIST("*::access$*", "*::$values", "*::$deserializeLambda$", "*$default"), frame->method))
        return true;
    if (text_ends_with(frame->method, "::<init>") && text_equal(frame->signature, "()V") && frame->bci == CALL_OF_SUPER)
        return true;
    if (text_matches_any(TEXT_LIST("*::toString", "*::hashCode", "*::equals"), frame->method))
        return frame->bci <= CALL_OF_OBJECT_METHODS &&
               (!frame->bytecode || text_equal(frame->bytecode, "invokedynamic"));
    if (gives_own_class(frame, "::valueOf", "(Ljava/lang/String;)") || gives_own_class(frame, "::values", "()["))
        return frame->bci < END_OF_ENUMS_METHOD;
    return is_declared_by_header(line);
}

/* Bridges and the like have no lines, though others of their source file do. A lambda's class has no file either. */
static bool is_made_up_for_jvm(const struct finding_search *search, struct code_line line)
{
    const struct frame *frame = line.frame;
    if (may_have_declarations_line(line) && line_of_method(search, frame) == frame->line)
        return true;
    if (frame->line)
        return false;
    if (!frame->file || !*frame->file)
        return strstr(frame->method, "$$Lambda");
    return !(line.code->flags & CODE_NATIVE_WRAPPER) &&
           map_get(known_lines(search), key_of(frame->file), KEY_OF_FILE) &&
           (frame->bci >= 0 || !line_of_method(search, frame));
}

/* Returns a copy without whatever stands in angle brackets. */
static char *without_templates(const char *text)
{
    char *plain = string_copy(text), *end = plain;
    for (int depth = 0; *text; text++) {
        depth += *text == '<';
        if (!depth)
            *end++ = *text;
        depth -= *text == '>' && depth;
    }
    *end = '\0';
    return plain;
}

/* Cuts the last part off a qualified name, and returns that part. */
static const char *take_last_part(char *name)
{
    char *colon = strrchr(name, ':');
    if (!colon || colon == name)
        return name;
    colon[-1] = '\0';
    return colon + 1;
}

/* These are the destructor, and the constructors and assignments that take nothing or another of their class. */
static bool is_special_member(const struct frame *frame)
{
    if (!strstr(frame->method, "::"))
        return false;
    AUTO_FREE char *scope = without_templates(frame->method);
    const char *member = take_last_part(scope), *class = take_last_part(scope);
    if (*member == '~')
        return true;
    if (!text_equal(member, class) && !text_equal(member, "operator="))
        return false;
    /* gcc gives no signature to the inlined members of a class that is local to its file. */
    if (!frame->signature || !*frame->signature)
        return true;
    AUTO_FREE char *signature = without_templates(frame->signature);
    return text_starts_with(signature, "()") ||
           (strstr(signature, class) && strstr(signature, "&)") && !strchr(signature, ','));
}

/*
 * A C++ compiler files the members that it makes under the line of their class. One that is written on a single line
 * looks the same, and its caller is as good a place. Rust files a derived clone under the fields' declarations.
 */
static bool is_made_up_natively(const struct finding_search *search, const struct frame *frame)
{
    return text_equal(frame->file, "<autogenerated>") ||
           text_matches("<* as core::clone::Clone>::clone", frame->method) ||
           (frame->line && is_special_member(frame) && line_of_method(search, frame) == frame->line);
}

bool method_is_made_up(const struct finding_search *search, struct code_line line)
{
    return line.code->kind == KIND_NATIVE ? is_made_up_natively(search, line.frame)
                                          : search->family == FAMILY_JVM && is_made_up_for_jvm(search, line);
}
