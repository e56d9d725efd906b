// Each scenario here has a bug and a correct twin. In its source, a comment names the scenario and
// the finding on the line that must be blamed; "other" marks the second line of a pair.
#include "../support.cuh"

int main(int argc, char** argv) { return run_scenarios(argc, argv); }
