<?xml version="1.0" encoding="UTF-8"?>
<!-- The GPU whose times the simulator estimates. `gpulab calibrate` fits such a file to another. -->
<gpu format="1" name="NVIDIA H100 80GB HBM3" peak-flops="6.691e+13"
     multiprocessors="132"
     warps-to-fill-one="16"
     instructions-per-second="6.732e+11"
     requests-per-second="2.244e+11"
     memory-bytes-per-second="2.8e+12"
     colliding-atomics-per-second="1e+09"
     bus-bytes-per-second="5.4e+10"
     launch-seconds="2e-06"
     copy-seconds="1e-05"
     allocation-seconds="0.0008"
     call-seconds="0.0005"/>
