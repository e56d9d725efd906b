# For CUDA, give BASE an image that has NVIDIA's toolkit.
ARG BASE=ubuntu:24.04
FROM $BASE
COPY install /tmp/install
RUN sh /tmp/install
