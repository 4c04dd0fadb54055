/* Refuses extensions that Kiln cannot give NVRTC, since a kernel that runs here should also compile
 * there. */
#pragma once

#pragma clang diagnostic ignored "-Wc++20-designator"
#pragma clang diagnostic error "-Wc11-extensions"
#pragma clang diagnostic error "-Wgnu-case-range"
#pragma clang diagnostic error "-Wgnu-conditional-omitted-operand"
#pragma clang diagnostic error "-Wgnu-folding-constant"

#define _Complex _Pragma("GCC error \"_Complex is C only; use std::complex or cuComplex.h\"")
