__kernel void copy(__global int* keys) {
  keys[get_global_size(0) + get_global_id(0)] = keys[get_global_id(0)];
}
