/* Carries the output of precompile.c in the worker. */
__asm__(".section .rodata\n"
        ".globl precompiled_prelude, precompiled_prelude_end\n"
        ".balign 16\n"
        "precompiled_prelude: .incbin \"prelude.pch\"\n"
        "precompiled_prelude_end: .byte 0\n"
        ".previous");
