/* A library that does nothing: what LD_PRELOAD itself costs. */
__attribute__((constructor)) static void start(void)
{
}
