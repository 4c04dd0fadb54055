// row: Templates, classes
struct Shape { virtual int sides() const { return 0; } };
struct Square : Shape { int sides() const override { return 4; } };
template <class T> T fibonacci(T n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void k(int *p) {
    Shape shape;
    Square square;
    int (*twice)(int) = [](int n) { return 2 * n; };
    *p = twice(fibonacci((*p ? shape : square).sides()));
}
