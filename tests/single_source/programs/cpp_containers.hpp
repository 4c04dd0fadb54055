#pragma once
#include <array>
#include <complex>
#include <tuple>
struct sample { std::tuple<char, double, short> parts; std::array<float, 3> at; std::complex<double> z; };
