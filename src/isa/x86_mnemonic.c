#include "isa/x86_mnemonic.h"

#include "base/memory.h"

#include <stdio.h>

struct spelling {
    const char *from, *to;
};

static const struct spelling conditions[] = {{.from = "z", .to = "e"},
                                             {.from = "nz", .to = "ne"},
                                             {.from = "nb", .to = "ae"},
                                             {.from = "nbe", .to = "a"},
                                             {.from = "nl", .to = "ge"},
                                             {.from = "nle", .to = "g"},
                                             {0}};

static const struct spelling att_names[] = {{.from = "cbw", .to = "cbtw"},
                                            {.from = "cwde", .to = "cwtl"},
                                            {.from = "cdqe", .to = "cltq"},
                                            {.from = "cwd", .to = "cwtd"},
                                            {.from = "cdq", .to = "cltd"},
                                            {.from = "cqo", .to = "cqto"},
                                            {.from = "pushfq", .to = "pushf"},
                                            {.from = "popfq", .to = "popf"},
                                            {.from = "iretd", .to = "iret"},
                                            {.from = "xlat", .to = "xlatb"},
                                            {0}};

/* AT&T assemblers have always had these backwards when the destination is not %st. */
static const struct spelling reversed_x87[] = {
    {.from = "fsub", .to = "fsubr"},   {.from = "fsubr", .to = "fsub"},   {.from = "fsubp", .to = "fsubrp"},
    {.from = "fsubrp", .to = "fsubp"}, {.from = "fdiv", .to = "fdivr"},   {.from = "fdivr", .to = "fdiv"},
    {.from = "fdivp", .to = "fdivrp"}, {.from = "fdivrp", .to = "fdivp"}, {0}};

static const char *const float_predicates[] = {
    "eq",     "lt",     "le",    "unord",  "neq",    "nlt",      "nle",    "ord",   "eq_uq",   "nge",    "ngt",
    "false",  "neq_oq", "ge",    "gt",     "true",   "eq_os",    "lt_oq",  "le_oq", "unord_s", "neq_us", "nlt_uq",
    "nle_uq", "ord_s",  "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq",   "true_us"};
static const char *const integer_predicates[] = {"eq", "lt", "le", NULL, "neq", "nlt", "nle"};

static const char *respell(const struct spelling *table, const char *name)
{
    for (; table->from; table++)
        if (strcmp(table->from, name) == 0)
            return table->to;
    return name;
}

/* `list` has a space before and after each name. */
static bool is_one_of(const char *name, const char *list)
{
    size_t length = strlen(name);
    for (const char *at = list; length && (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static const char *integer_suffix(unsigned bits)
{
    static const char *const by_bytes[] = {[1] = "b", [2] = "w", [4] = "l", [8] = "q"};
    return bits / 8 < COUNT_OF(by_bytes) && by_bytes[bits / 8] ? by_bytes[bits / 8] : "";
}

static const char *x87_suffix(const char *name, unsigned bits)
{
    bool integer = is_one_of(name, " fild fist fistp fisttp fiadd fisub fisubr fimul fidiv fidivr ficom ficomp ");
    if (!integer && !is_one_of(name, " fld fst fstp fadd fsub fsubr fmul fdiv fdivr fcom fcomp "))
        return "";
    unsigned short_bits = integer ? 16 : 32;
    if (bits <= 2 * short_bits)
        return bits == short_bits ? "s" : "l";
    return integer ? "ll" : "t";
}

/* A conversion to a narrower type has the same destination for several sizes of source. */
static const char *vector_suffix(const struct x86_instruction *instruction, const char *name, unsigned bits)
{
    bool halves = is_one_of(name, " vcvtpd2ps vcvtpd2dq vcvttpd2dq vcvtpd2udq vcvttpd2udq vcvtqq2ps vcvtuqq2ps"
                                  " vcvtneps2bf16 vcvtdq2ph vcvtudq2ph vcvtps2phx ");
    bool any = is_one_of(name, " vfpclassps vfpclasspd vfpclassph vcvtpd2ph vcvtqq2ph vcvtuqq2ph ");
    if (instruction->info.avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID || !(any || (halves && bits < 512)))
        return "";
    if (bits == 512)
        return "z";
    return bits == 256 ? "y" : "x";
}

/* A suffix is needed only where no register shows the size of the memory operand. */
static const char *att_suffix(const struct x86_instruction *instruction, const char *name)
{
    unsigned bits = 0;
    bool has_register = false;
    for (int i = 0; i < instruction->info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        bits = operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? operand->size : bits;
        has_register |= operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
    }
    if (!bits)
        return "";
    if (is_one_of(name, " shl shr sar rol ror rcl rcr nop crc32 cvtsi2ss cvtsi2sd vcvtsi2ss vcvtsi2sd vcvtusi2ss"
                        " vcvtusi2sd vcvtsi2sh vcvtusi2sh ptwrite "))
        return integer_suffix(bits);
    if (is_one_of(name, " mov add adc sub sbb and or xor cmp test inc dec neg not mul imul div idiv bt bts btr btc "))
        return has_register ? "" : integer_suffix(bits);
    if (is_one_of(name, " push pop ") && bits == 16)
        return "w";
    return name[0] == 'f' ? x87_suffix(name, bits) : vector_suffix(instruction, name, bits);
}

static const char *predicate_of(const struct x86_instruction *instruction, const char *name, size_t *stem)
{
    uint64_t number = instruction->info.raw.imm[0].value.u;
    if (!instruction->info.raw.imm[0].size)
        return NULL;
    *stem = strcspn(name, "m") + 2;
    if (is_one_of(name, " cmpps cmppd cmpss cmpsd vcmpps vcmppd vcmpss vcmpsd vcmpph vcmpsh "))
        return number < (name[0] == 'v' ? COUNT_OF(float_predicates) : 8) ? float_predicates[number] : NULL;
    if (is_one_of(name, " vpcmpb vpcmpw vpcmpd vpcmpq vpcmpub vpcmpuw vpcmpud vpcmpuq "))
        return number < COUNT_OF(integer_predicates) ? integer_predicates[number] : NULL;
    return NULL;
}

static size_t condition_stem(ZydisInstructionCategory category)
{
    switch (category) {
    case ZYDIS_CATEGORY_COND_BR:
        return strlen("j");
    case ZYDIS_CATEGORY_SETCC:
        return strlen("set");
    case ZYDIS_CATEGORY_CMOV:
        return strlen("cmov");
    default:
        return 0;
    }
}

static void att_mnemonic(const struct x86_instruction *instruction, const char *plain, char *name, size_t size)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    bool string = info->meta.category == ZYDIS_CATEGORY_STRINGOP || info->meta.category == ZYDIS_CATEGORY_IOSTRINGOP;
    if (is_one_of(plain, " movzx movsx movsxd "))
        snprintf(name, size, "%.4s%s%s", plain, integer_suffix(instruction->operands[1].size),
                 integer_suffix(instruction->operands[0].size));
    else if (string && plain[strlen(plain) - 1] == 'd')
        snprintf(name, size, "%.*sl", (int)strlen(plain) - 1, plain);
    else if (info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR && is_one_of(plain, " call jmp ret "))
        snprintf(name, size, "l%s", plain);
    else if ((info->opcode == 0xdc || info->opcode == 0xde) && info->raw.modrm.mod == 3)
        snprintf(name, size, "%s", respell(reversed_x87, plain));
    else
        snprintf(name, size, "%s%s", respell(att_names, plain), att_suffix(instruction, plain));
}

bool x86_mnemonic(const struct x86_instruction *instruction, enum syntax syntax, char *name, size_t size)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    const char *plain = ZydisMnemonicGetString(info->mnemonic);
    size_t stem = 0;
    const char *predicate = predicate_of(instruction, plain, &stem);
    if (predicate) {
        snprintf(name, size, "%.*s%s%s", (int)stem, plain, predicate, plain + stem);
        return true;
    }
    stem = condition_stem(info->meta.category);
    if (stem)
        snprintf(name, size, "%.*s%s", (int)stem, plain, respell(conditions, plain + stem));
    else if (info->mnemonic == ZYDIS_MNEMONIC_MOV && (info->raw.imm[0].size == 64 || info->raw.disp.size == 64))
        snprintf(name, size, "movabs");
    else if (syntax == SYNTAX_ATT)
        att_mnemonic(instruction, plain, name, size);
    else
        snprintf(name, size, "%s", plain);
    return false;
}
