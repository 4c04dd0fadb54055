/* A step of the build: parses the prelude once, so that no cold start has to. */
#include "bridge.h"

__asm__(".section .rodata\n"
        ".globl precompiled_prelude, precompiled_prelude_end\n"
        "precompiled_prelude: precompiled_prelude_end:\n"
        ".previous");

int main(int argc, char **argv) { return argc != 2 || !bridge_precompile(argv[1]); }
