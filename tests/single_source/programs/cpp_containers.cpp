// The standard's plain containers have the host's layout on the device.
#include "case.h"
#include "cpp_containers.hpp"
KILN_INCLUDE("cpp_containers.hpp")
KILN_FOR(add_up, (i), (double *y, sample s), {
    y[i] = std::get<0>(s.parts) + 10 * std::get<1>(s.parts) + 100 * std::get<2>(s.parts) + s.at[2] + (s.z * s.z).imag();
})
int main() {
    double *y;
    sample s = {{1, 2, 3}, {0, 0, 4000}, {0.25, 0.5}};
    START; NEW(y, 1);
    RUN(add_up, 1, y, s);
    return AGREE(*y, 4321.25);
}
