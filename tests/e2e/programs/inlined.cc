// A template's method, inlined into a function in a namespace.
namespace shapes {

volatile long state;

template <typename T> struct Box {
    __attribute__((always_inline)) static void grow(T step) { state = state * 31 + step; }
};

__attribute__((noinline)) void measure(long steps)
{
    for (long step = 0; step < steps; step++)
        Box<long>::grow(step);
}

} // namespace shapes

int main(int argc, char **)
{
    shapes::measure(argc);
}
