// One step (k, j) of the network, with one work-item for each pair.
__kernel void run_step(__global int* keys, uint k, uint j) {
  // TODO 1: find this work-item's pair and its direction, and swap the two keys if they are out of
  // order.
}
