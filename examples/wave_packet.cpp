/* A free quantum particle on a ring, in single and in double precision.
 *
 * Each step of Schrödinger's equation mixes the even pairs of cells, then the odd pairs, then the
 * even ones again. That conserves probability exactly. The kernels stand in the member functions
 * that launch them, and are compiled for each `Real`.
 *
 *   c++ -std=c++17 wave_packet.cpp $(pkg-config --cflags --libs kiln) */
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <kiln/kiln.hpp>

template <class Real> class particle {
  public:
    using complex = std::complex<Real>;

    /* A Gaussian packet. Lengths are in cells. */
    particle(const kiln::queue &queue, int cells, Real centre, Real width, Real momentum)
        : queue_(queue), psi_(queue, cells), cells_(cells) {
        KILN_FOR(start, (i), (complex * psi, Real centre, Real width, Real momentum), {
            const Real x = (i - centre) / width,
                       scale = std::sqrt(width * std::sqrt(2 * Real(M_PI)));
            psi[i] = std::polar(std::exp(-x * x / 4) / scale, momentum * i);
        })
        KILN_LAUNCH(queue_, start, kiln_over(cells), psi_, centre, width, momentum);
    }

    void advance(Real dt) {
        KILN_FOR(mix, (pair), (complex * psi, int cells, int first, complex stay, complex hop), {
            const int64_t left = 2 * pair + first, right = (left + 1) % cells;
            const std::array<complex, 2> old = {psi[left], psi[right]};
            psi[left] = stay * old[0] + hop * old[1];
            psi[right] = stay * old[1] + hop * old[0];
        })
        for (const int part : {0, 1, 2}) {
            const Real angle = part == 1 ? dt : dt / 2;
            KILN_LAUNCH(queue_, mix, kiln_over(cells_ / 2), psi_, cells_, part % 2, std::cos(angle),
                        complex(0, std::sin(angle)));
        }
    }

    /* The mean of position to that power: 0 gives the total probability. */
    template <int Power> double moment() const {
        KILN_REDUCE(weigh, (i), double, KILN_SUM, (const complex *psi),
                    { return std::norm(psi[i]) * std::pow(double(i), Power); })
        double sum = 0;
        KILN_LAUNCH(queue_, weigh, kiln_over(cells_), &sum, psi_);
        return sum;
    }

  private:
    kiln::queue queue_;
    kiln::buffer<complex> psi_;
    int cells_;
};

template <class Real> static bool moves_as_expected(const kiln::queue &queue, const char *name) {
    const double centre = 200, momentum = 0.5, time = 20;
    const int steps = 200;
    particle<Real> packet(queue, 512, centre, 20, momentum);
    for (int step = 0; step < steps; step++) packet.advance(time / steps);

    const double total = packet.template moment<0>(), moved = packet.template moment<1>() - centre;
    const double expected = 2 * std::sin(momentum) * time;
    std::printf("%s: probability %.7f, moved %.2f cells of an expected %.2f\n", name, total, moved,
                expected);
    return std::abs(total - 1) < 1e-3 && std::abs(moved - expected) < 0.1;
}

int main() try {
    const kiln::queue queue;
    std::printf("on %s\n", queue.context().device().name);
    if (!moves_as_expected<float>(queue, "float") || !moves_as_expected<double>(queue, "double"))
        return 1;
    std::puts("the packet moves as theory says");
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
