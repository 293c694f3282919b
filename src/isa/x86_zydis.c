#include "isa/x86_zydis.h"

static ZydisDecoder decoder_for_64_bits(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

/* Zydis also decodes Knights Corner, whose encodings are invalid on every other processor. */
static bool is_knights_corner(const ZydisDecodedInstruction *info)
{
    return info->encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX || info->meta.isa_ext == ZYDIS_ISA_EXT_KNC ||
           info->meta.isa_ext == ZYDIS_ISA_EXT_KNCE || info->meta.isa_ext == ZYDIS_ISA_EXT_KNCV;
}

bool x86_decode_fully(struct bytes code, struct x86_instruction *instruction)
{
    ZydisDecoder decoder = decoder_for_64_bits();
    return code.size &&
           ZYAN_SUCCESS(
               ZydisDecoderDecodeFull(&decoder, code.data, code.size, &instruction->info, instruction->operands)) &&
           !is_knights_corner(&instruction->info);
}

bool x86_decode_minimally(struct bytes code, ZydisDecodedInstruction *info)
{
    ZydisDecoder decoder = decoder_for_64_bits();
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size, info)) &&
           !is_knights_corner(info);
}
