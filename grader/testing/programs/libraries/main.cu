// Thrust, CUB, cuRAND and cooperative groups. Every scenario checks its own results.
#include "../support.cuh"

int main(int argc, char** argv) { return run_scenarios(argc, argv); }
