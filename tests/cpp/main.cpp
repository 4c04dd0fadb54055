/* The tests of C++. They are one file, since each file takes seconds to compile. */
#include "check.hpp"

#include "kernels.hpp"
#include "owners.hpp"
#include "templates.hpp"

#include "hidden.hpp"

/* With an argument, it runs only the kernels that `kiln build` can build. */
int main(int argc, char **) try {
    const kiln::queue queue;
    kernels(queue);
    if (argc > 1) return failures != 0;
    with_a_using(queue);
    templates(queue);
    owners(queue);
    hidden(queue);
    REFUSED("\"limit\"", RUN(host_only::in_namespace));
    host_only::defined_outside(queue);
    return failures != 0;
} catch (const kiln::error &error) {
    std::puts(error.what());
    return 3;
}
