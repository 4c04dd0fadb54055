/* The class of a kernel that stands in another file. */
#pragma once

#include <kiln/kiln.hpp>

struct tuned {
    static constexpr int limit = 5;
};

struct solver : tuned {
    typedef float real;
    kiln::queue queue;
    real plain(real x);
    void inherits();
};
