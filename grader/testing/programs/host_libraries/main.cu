// cuBLAS, cuFFT and cuRAND's host API. The inputs are small whole numbers, so that most results are
// exact. A scenario that has a bug names it in a comment, as those in ../twins do.
#include "../support.cuh"

int main(int argc, char** argv) { return run_scenarios(argc, argv); }
