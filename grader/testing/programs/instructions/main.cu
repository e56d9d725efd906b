// Single PTX instructions on edge values, each against the host's own arithmetic.
#include "../support.cuh"

int main(int argc, char** argv) { return run_scenarios(argc, argv); }
