#include "capture/java/java_memory.h"

#include "base/cursor.h"
#include "base/text.h"
#include "formats/java_text_layout.h"

enum { POINTER = 8, INDEX = 2, INTEGER = 4, HEAD_LIMIT = 256, USUAL_SYMBOL_SIZE = 96, HAS_LINES = 1, TAG_TEXT = 1 };
enum { TABLES_SIZE_LIMIT = 1 << 20, POOL_LENGTH_LIMIT = 1 << 16 };

/* The start of an object, read in one go. */
struct head {
    uint8_t bytes[HEAD_LIMIT];
    size_t size;
};

static bool read_head(const struct java_memory *memory, uint64_t address, size_t size, struct head *head)
{
    head->size = size;
    return address && address % POINTER == 0 && size <= HEAD_LIMIT &&
           memory->read(memory->pid, address, head->bytes, size);
}

static uint64_t field_of(const struct head *head, uint32_t offset, size_t width)
{
    struct cursor cursor = cursor_over((struct bytes){.data = head->bytes, .size = head->size});
    cursor_take(&cursor, offset);
    return cursor_uint(&cursor, width);
}

/* Returns 0 if it cannot be read. */
static uint64_t read_number(const struct java_memory *memory, uint64_t address, size_t width)
{
    uint64_t value = 0;
    return memory->read(memory->pid, address, &value, width) ? value : 0;
}

/* Returns the text as the JVM has it, or NULL. Most symbols are short, and take one read. */
static char *read_symbol(const struct java_memory *memory, uint64_t address, struct arena *arena)
{
    uint32_t start = memory->layout.symbol_text;
    struct head head;
    if (!read_head(memory, address, USUAL_SYMBOL_SIZE, &head) && !read_head(memory, address, start, &head))
        return NULL;
    size_t length = field_of(&head, memory->layout.symbol_length, INDEX);
    char *text = arena_zeroed(arena, length + 1, 1);
    if (start + length <= head.size)
        return memcpy(text, head.bytes + start, length);
    return memory->read(memory->pid, address + start, text, length) ? text : NULL;
}

static const char *converted(char *text, bool is_class)
{
    if (text)
        text[java_text_convert((uint8_t *)text, strlen(text), is_class)] = 0;
    return text;
}

static char *read_pool_text(const struct java_memory *memory, const struct java_method *method, uint64_t index,
                            struct arena *arena)
{
    uint64_t slot = method->pool + memory->layout.pool_size + index * POINTER;
    return index && index < method->pool_length ? read_symbol(memory, read_number(memory, slot, POINTER), arena) : NULL;
}

const char *java_memory_class_name(const struct java_memory *memory, uint64_t owner, struct arena *arena)
{
    char *name = read_symbol(memory, read_number(memory, owner + memory->layout.class_name, POINTER), arena);
    /* JVMTI has a dot before the suffix of a hidden class, and the class itself has a plus. */
    char *suffix = name ? strrchr(name, '+') : NULL;
    if (suffix && text_starts_with(suffix, "+0x"))
        *suffix = '.';
    return converted(name, true);
}

bool java_memory_read_method(const struct java_memory *memory, uint64_t address, struct arena *arena,
                             struct java_method *method)
{
    const struct spool_method_layout *layout = &memory->layout;
    uint64_t constants = address % POINTER ? 0 : read_number(memory, address + layout->method_constants, POINTER);
    struct head head, pool;
    if (!read_head(memory, constants, layout->constants_size, &head) ||
        !read_head(memory, field_of(&head, layout->pool, POINTER), layout->pool_size, &pool))
        return false;
    *method = (struct java_method){.pool = field_of(&head, layout->pool, POINTER),
                                   .owner = field_of(&pool, layout->pool_class, POINTER),
                                   .pool_length = field_of(&pool, layout->pool_length, INTEGER),
                                   .bytecodes = constants + layout->constants_size,
                                   .bytecodes_size = field_of(&head, layout->bytecodes_size, INDEX)};
    uint64_t tables_size =
        field_of(&head, layout->constants_words, INTEGER) * POINTER - layout->constants_size - method->bytecodes_size;
    if (tables_size > TABLES_SIZE_LIMIT || method->pool_length > POOL_LENGTH_LIMIT)
        return false;
    method->tables_size = field_of(&head, layout->flags, INDEX) & HAS_LINES ? tables_size : 0;
    method->signature =
        converted(read_pool_text(memory, method, field_of(&head, layout->signature_index, INDEX), arena), false);
    if (!method->signature || *method->signature != '(')
        return false;
    const char *owner = java_memory_class_name(memory, method->owner, arena);
    const char *name =
        converted(read_pool_text(memory, method, field_of(&head, layout->name_index, INDEX), arena), false);
    method->name = owner && name ? arena_format(arena, "%s::%s", owner, name) : NULL;
    return method->name;
}

const char *java_memory_source_file(const struct java_memory *memory, const struct java_method *method,
                                    struct arena *arena)
{
    uint64_t holder = memory->layout.is_file_index_in_pool ? method->pool : method->owner;
    char *file = read_pool_text(memory, method, read_number(memory, holder + memory->layout.file_index, INDEX), arena);
    return file ? converted(file, false) : "";
}

const char *java_memory_find_text(const struct java_memory *memory, const struct java_method *method, const char *start,
                                  struct arena *arena)
{
    /* The array of tags begins with its length. */
    uint64_t tags_at = read_number(memory, method->pool + memory->layout.pool_tags, POINTER) + INTEGER;
    AUTO_FREE uint8_t *tags = memory_zeroed(method->pool_length + 1, 1);
    if (!memory->read(memory->pid, tags_at, tags, method->pool_length))
        return NULL;
    for (uint64_t index = 1; index < method->pool_length; index++) {
        const char *text = tags[index] == TAG_TEXT ? read_pool_text(memory, method, index, arena) : NULL;
        if (text && text_starts_with(text, start))
            return text;
    }
    return NULL;
}
