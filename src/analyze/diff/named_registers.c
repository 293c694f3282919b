#include "analyze/diff/named_registers.h"

#include "base/text.h"

#include <ctype.h>

const char *register_class(const char *word, size_t length)
{
    static const struct {
        const char *names, *class;
    } classes[] = {
        {.names = " rax rbx rcx rdx rsi rdi rbp r# x# ", .class = "r64"},
        {.names = " eax ebx ecx edx esi edi ebp r#d w# ", .class = "r32"},
        {.names = " ax bx cx dx si di bp r#w ", .class = "r16"},
        {.names = " al bl cl dl sil dil bpl r#b ", .class = "r8"},
        {.names = " xmm# v# q# ", .class = "v128"},
        {.names = " d# ", .class = "v64"},
        {.names = " s# ", .class = "v32"},
        {.names = " h# ", .class = "v16"},
        {.names = " b# ", .class = "v8"},
        {.names = " ymm# ", .class = "ymm"},
        {.names = " zmm# z# ", .class = "zmm"},
        {.names = " k# p# ", .class = "mask"},
    };
    char general[12] = " ";
    size_t used = 1;
    for (size_t i = 0; i < length && used < sizeof general - 2; i++)
        if (!isdigit((unsigned char)word[i]) || general[used - 1] != '#')
            general[used++] = isdigit((unsigned char)word[i]) ? '#' : word[i];
    general[used] = ' ';
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (strstr(classes[i].names, general))
            return classes[i].class;
    return NULL;
}

static uint8_t number_of(const char *word, size_t length, const char *class)
{
    /* These are x86's first registers in the order of their encodings, as words and as bytes. */
    static const char *const old_names[][2] = {{"ax", "al"}, {"cx", "cl"}, {"dx", "dl"}, {"bx", "bl"},
                                               {"sp", "sp"}, {"bp", "bp"}, {"si", "si"}, {"di", "di"}};
    size_t letters = strcspn(word, "0123456789");
    if (letters < length) {
        unsigned first = *class == 'r' ? 0 : text_equal(class, "mask") ? REGISTER_MASK : REGISTER_VECTOR;
        return (uint8_t)(first + strtoul(word + letters, NULL, 10) % REGISTER_VECTOR);
    }
    const char *stem = word + (*word == 'r' || *word == 'e');
    for (size_t i = 0; i < COUNT_OF(old_names); i++)
        if (text_starts_with(stem, old_names[i][0]) || text_starts_with(stem, old_names[i][1]))
            return (uint8_t)i;
    return NO_REGISTER;
}

/* These AArch64 instructions add to their destination, or keep a part of it. An operation tells that for x86. */
static bool reads_destination(const char *mnemonic)
{
    static const char *const globs[] = {"*mla*", "*mls*", "*dot", "bsl", "bit", "bif", "bfi",
                                        "bfxil", "ssra",  "usra", "sli", "sri", "tbx"};
    for (size_t i = 0; mnemonic && i < COUNT_OF(globs); i++)
        if (text_matches(globs[i], mnemonic))
            return true;
    return false;
}

/* AT&T's syntax has the destination last, and the others have it first. */
static void drop_destination(struct named_registers *named, uint8_t destination, bool is_last)
{
    for (size_t i = 0; i < named->source_count; i++) {
        size_t at = is_last ? named->source_count - 1 - i : i;
        if (named->sources[at] == destination) {
            memmove(&named->sources[at], &named->sources[at + 1], --named->source_count - at);
            return;
        }
    }
}

struct named_registers named_registers_find(const struct listed_instruction *listed, const struct operation *operation)
{
    struct named_registers named = {0};
    const char *operands = listed->operands ? listed->operands : "";
    uint32_t wide = 0;
    bool is_in_address = false;
    for (const char *at = operands; *at;) {
        size_t length = MAX(strspn(at, WORD_LETTERS), 1);
        const char *class = register_class(at, length);
        uint8_t number = class ? number_of(at, length, class) : NO_REGISTER;
        is_in_address = strchr("([", *at) || (is_in_address && !strchr(")]", *at));
        if (number < REGISTER_VECTOR)
            *(text_equal(class, "r64") ? &wide : &named.narrow) |= UINT32_C(1) << number;
        bool is_clobbered = number < REGISTER_FLAGS && operation->clobbers >> number & 1;
        if (number != NO_REGISTER && !is_in_address && !is_clobbered && named.source_count < SOURCE_LIMIT)
            named.sources[named.source_count++] = number;
        at += length;
    }
    named.narrow &= ~wide;
    if (!reads_destination(listed->mnemonic))
        drop_destination(&named, operation->result, strchr(operands, '%'));
    return named;
}
