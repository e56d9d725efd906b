// What the language and the runtime offer. Every scenario checks its own results.
#include "../support.cuh"

int main(int argc, char** argv) { return run_scenarios(argc, argv); }
