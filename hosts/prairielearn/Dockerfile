# For CUDA, `install` adds NVIDIA's toolkit unless BASE has it.
ARG BASE=ubuntu:24.04
FROM $BASE
COPY install /tmp/install
RUN sh /tmp/install
