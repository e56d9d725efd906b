# gpulab with NVIDIA's toolkit, for a machine that does not run Linux. From the checkout:
#   docker build -t gpulab -f packaging/Dockerfile .
#   docker run --rm -it -v "${PWD}:/labs" gpulab
# With --build-arg BASE=debian:12 it is far smaller, and has no CUDA.
ARG BASE=nvidia/cuda:13.0.0-devel-ubuntu24.04
FROM $BASE
COPY . /usr/src/gpulab
RUN cd /usr/src/gpulab && ./bootstrap build && cmake --install build --strip && rm -r /usr/src/gpulab
WORKDIR /labs
CMD ["bash"]
