// Tensor cores, asynchronous copies, textures and graphs. It is built for sm_80.
#include <nvtx3/nvToolsExt.h>

#include "../support.cuh"

int main(int argc, char** argv) {
  nvtxRangePushA("all scenarios");
  const int status = run_scenarios(argc, argv);
  nvtxRangePop();
  return status;
}
